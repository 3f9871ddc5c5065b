package io.smelter.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.concurrent.ThreadLocalRandom;

/** A database of a test's own, on the MariaDB or MySQL server that the environment names. */
public final class TestMySql implements AutoCloseable {
    private static final String URL_VARIABLE = "SMELTER_TEST_MARIADB_URL";

    private final String name =
            "smelter_test_" + Long.toHexString(ThreadLocalRandom.current().nextLong() >>> 24);
    private final SourceDatabase server;

    /**
     * Skips the test if there is no server.
     *
     * @param scheme picks the driver: mariadb, or mysql for Connector/J
     */
    public TestMySql(String scheme) {
        String url = System.getenv(URL_VARIABLE);
        assumeTrue(url != null, "Set " + URL_VARIABLE + " to test MySQL and MariaDB sources, as .ci/run does");
        server = new SourceDatabase(url.replaceFirst("^jdbc:\\w+", "jdbc:" + scheme));
        server.execute("create database " + name + " character set utf8mb4");
    }

    public SourceDatabase server() {
        return server;
    }

    public SourceDatabase database() {
        return new SourceDatabase(server.url().replaceFirst("(//[^/]*/)[^?]*", "$1" + name));
    }

    public boolean isMariaDb() {
        return server.value("select version()").contains("MariaDB");
    }

    @Override
    public void close() {
        server.execute("drop database " + name);
    }
}
