package io.smelter.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A database of a test's own, on every node of the Citus cluster whose coordinator the environment names. */
public final class TestCitus implements AutoCloseable {
    private static final String URL_VARIABLE = "SMELTER_TEST_CITUS_URL";

    private final String name =
            "smelter_test_" + Long.toHexString(ThreadLocalRandom.current().nextLong() >>> 24);
    private final List<SourceDatabase> servers = new ArrayList<>();

    /** Skips the test if there is no cluster. */
    public TestCitus() {
        String url = System.getenv(URL_VARIABLE);
        assumeTrue(url != null, "Set " + URL_VARIABLE + " to a coordinator of Citus with two workers");
        SourceDatabase coordinator = new SourceDatabase(url);
        servers.add(coordinator);
        List<String> workers = List.of(coordinator
                .value(
                        "select string_agg(nodename || ':' || nodeport, ',' order by nodeid) from pg_dist_node where groupid > 0")
                .split(",", -1));
        workers.forEach(worker -> servers.add(new SourceDatabase(url.replaceFirst("//[^/]*/", "//" + worker + "/"))));
        for (SourceDatabase server : servers) {
            // The workers' zone is not UTC, so that a load which relied on it would show.
            server.execute(
                    "create database " + name,
                    "alter database " + name + " set citus.shard_count = 4",
                    "alter database " + name + " set TimeZone = 'Asia/Tokyo'");
            on(server).execute("create extension citus");
        }
        coordinator()
                .execute(
                        coordinator.value(
                                "select coalesce(min(format('select citus_set_coordinator_host(%L, %s)', nodename, nodeport)), 'select') from pg_dist_node where groupid = 0"));
        workers.forEach(worker -> coordinator().execute("select citus_add_node('" + worker.replace(":", "', ") + ")"));
    }

    private SourceDatabase on(SourceDatabase server) {
        return new SourceDatabase(server.url().replaceFirst("(//[^/]*/)[^?]*", "$1" + name));
    }

    public SourceDatabase coordinator() {
        return on(servers.get(0));
    }

    public List<SourceDatabase> workers() {
        return servers.stream().skip(1).map(this::on).toList();
    }

    @Override
    public void close() {
        servers.forEach(server -> server.execute("drop database " + name + " with (force)"));
    }
}
