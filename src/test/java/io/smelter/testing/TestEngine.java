package io.smelter.testing;

import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.Set;

/** The engines that the behaviour suite runs on, what each can do, and how a test gets an empty warehouse of it. */
public enum TestEngine {
    DUCKDB(
            Feature.EMBEDDED,
            Feature.DUCKDB_SQL,
            Feature.NON_FINITE_NUMBERS,
            Feature.LINES_OF_VALUE_ERRORS,
            Feature.MANY_ROWS),
    SQLSERVER(Feature.SERVER, Feature.T_SQL, Feature.SEVEN_DIGITS),
    POSTGRES(Feature.SERVER, Feature.NON_FINITE_NUMBERS, Feature.MANY_ROWS);

    /** What a test may need of an engine. A test that needs what its engine lacks is skipped, with these words. */
    public enum Feature {
        EMBEDDED("a warehouse in a file of this process"),
        SERVER("a server that several processes share, with locks to wait for"),
        DUCKDB_SQL("DuckDB's own SQL"),
        T_SQL("T-SQL"),
        SEVEN_DIGITS("times with seven digits of a second"),
        NON_FINITE_NUMBERS("NaN and the infinities"),
        LINES_OF_VALUE_ERRORS("errors that name the line at which a value failed"),
        MANY_ROWS("loads of many rows in a moment");

        private final String words;

        Feature(String words) {
            this.words = words;
        }
    }

    public static final String URL_VARIABLE = "SMELTER_TEST_SQLSERVER_URL";

    @SuppressWarnings("ImmutableEnumChecker") // Set.of gives an immutable set.
    private final Set<Feature> features;

    TestEngine(Feature... features) {
        this.features = Set.of(features);
    }

    public boolean has(Feature feature) {
        return features.contains(feature);
    }

    public void assume(Feature feature) {
        assumeTrue(has(feature), "The test needs " + feature.words);
    }

    public void assumeNo(Feature feature) {
        assumeFalse(has(feature), "The test is of engines without " + feature.words);
    }

    /** Stand-ins speak the protocol, but lack features; a test that needs one names it and is skipped. */
    public void assumeRealServerFor(String gap) {
        assumeFalse(this == SQLSERVER && TestServer.isStandIn(), "The stand-in for SQL Server lacks " + gap);
    }

    /** Picks the user's own SQL, which is the one thing that differs between engines. */
    public String pick(String duckDb, String sqlServer, String postgres) {
        return switch (this) {
            case DUCKDB -> duckDb;
            case SQLSERVER -> sqlServer;
            case POSTGRES -> postgres;
        };
    }

    /** Gives what to pass as {@code --warehouse}. On a server it is a new database, which {@link #drop} removes. */
    public String create(Path folder) {
        return switch (this) {
            case DUCKDB -> folder.resolve("warehouse.duckdb").toString();
            case POSTGRES -> new TestPostgres().database().url();
            case SQLSERVER -> {
                assumeTrue(
                        System.getenv(URL_VARIABLE) != null, "Set " + URL_VARIABLE + " to run the suite on SQL Server");
                yield TestServer.createDatabase();
            }
        };
    }

    public void drop(String warehouse) {
        if (this == SQLSERVER) {
            TestServer.dropDatabase(warehouse);
        } else if (this == POSTGRES) {
            TestPostgres.drop(warehouse);
        }
    }
}
