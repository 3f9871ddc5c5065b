package io.smelter.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;

/** The engines that the behaviour suite runs on, and how a test gets an empty warehouse of each. */
public enum TestEngine {
    DUCKDB,
    SQLSERVER;

    public static final String URL_VARIABLE = "SMELTER_TEST_SQLSERVER_URL";

    /** Stand-ins speak the protocol, but lack features; a test that needs one names it and is skipped. */
    public void assumeRealServerFor(String gap) {
        assumeFalse(this == SQLSERVER && TestServer.isStandIn(), "The stand-in for SQL Server lacks " + gap);
    }

    /** What to give as {@code --warehouse}. On SQL Server it is a new database, which {@link #drop} removes. */
    public String create(Path folder) {
        if (this == DUCKDB) {
            return folder.resolve("warehouse.duckdb").toString();
        }
        assumeTrue(System.getenv(URL_VARIABLE) != null, "Set " + URL_VARIABLE + " to run the suite on SQL Server");
        return TestServer.createDatabase();
    }

    public void drop(String warehouse) {
        if (this == SQLSERVER) {
            TestServer.dropDatabase(warehouse);
        }
    }
}
