package io.smelter.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.concurrent.ThreadLocalRandom;

/** A database of a test's own, on the PostgreSQL server that the environment names. */
public final class TestPostgres implements AutoCloseable {
    private static final String URL_VARIABLE = "SMELTER_TEST_POSTGRES_URL";

    private final String name =
            "smelter_test_" + Long.toHexString(ThreadLocalRandom.current().nextLong() >>> 24);
    private final SourceDatabase server = new SourceDatabase(System.getenv(URL_VARIABLE));

    /** Skips the test if there is no server. */
    public TestPostgres() {
        assumeTrue(
                System.getenv(URL_VARIABLE) != null,
                "Set " + URL_VARIABLE + " to test with PostgreSQL, as .ci/run does");
        server.execute("create database " + name);
    }

    public SourceDatabase database() {
        return new SourceDatabase(server.url().replaceFirst("(//[^/]*/)[^?]*", "$1" + name));
    }

    /** Makes a login that may read all tables, and whose name is also its password. */
    public String createReader() {
        server.execute("create role %1$s login password '%1$s' in role pg_read_all_data".formatted(name));
        return name;
    }

    public void backUp() {
        server.execute("create database %1$s_backup template %1$s".formatted(name));
    }

    public void restore() {
        server.execute(
                "drop database " + name + " with (force)", "alter database %1$s_backup rename to %1$s".formatted(name));
    }

    @Override
    public void close() {
        drop(database().url());
    }

    /** Drops a test's database, its backup, and the roles that are named after it. */
    static void drop(String url) {
        String name = url.replaceFirst(".*/(smelter_test_\\w+).*", "$1");
        new SourceDatabase(System.getenv(URL_VARIABLE))
                .execute(
                        "drop database " + name + " with (force)",
                        "drop database if exists " + name + "_backup",
                        "drop role if exists %1$s, %1$s_login, %1$s_reader".formatted(name));
    }
}
