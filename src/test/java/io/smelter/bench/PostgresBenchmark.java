package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import io.smelter.testing.TestEngine.Feature;
import io.smelter.warehouse.Address;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** PostgreSQL as a source: incremental loads against the full one, and the full one against a copy by JDBC batches. */
class PostgresBenchmark {
    private static final String URL = System.getenv("SMELTER_TEST_POSTGRES_URL");
    private static final String DEFINITION =
            "source: {connection: pg, table: smelter_bench}\nextract: {cursor: modified_at}\nwrite: merge\nkey: [id]";

    @TempDir
    Path folder;

    private Connection source;

    @BeforeEach
    void connect() throws SQLException {
        assumeTrue(URL != null, "Set SMELTER_TEST_POSTGRES_URL to measure loads from PostgreSQL");
        source = DriverManager.getConnection(URL);
    }

    @AfterEach
    void dropTable() throws SQLException {
        if (source != null) {
            Bench.execute(source, "drop table if exists smelter_bench");
            source.close();
        }
    }

    private Sandbox sandbox(TestEngine engine, int rows) throws SQLException {
        Sandbox sandbox = Bench.sandbox(engine, folder);
        Bench.execute(source, """
                drop table if exists smelter_bench;
                create unlogged table smelter_bench as
                select id, ('Customer ' || id %% 9973)::varchar(50) as name, (id %% 500000 / 100.0)::numeric(12,2) as amount,
                       timestamp '2024-01-01' + id * interval '1 second' as modified_at
                from generate_series(1, %d) id;
                create index on smelter_bench (modified_at);
                analyze smelter_bench""".formatted(rows));
        return sandbox.variable("PG", URL)
                .project("smelter.yaml", "connections: {pg: {url: \"${PG}\"}}")
                .project("bronze/t.yaml", DEFINITION);
    }

    @Test
    void onePercentOfTenMillionRows() throws Exception {
        Stopwatch watch = new Stopwatch();
        try (Sandbox sandbox = sandbox(TestEngine.DUCKDB, 10_000_000)) {
            try (Service service = new Service(sandbox)) {
                watch.time("full load", () -> Bench.load(service, "{}"));
                for (int round = 0; round < 3; round++) {
                    // Spread over the table, and over a day.
                    Bench.execute(
                            source,
                            "update smelter_bench set amount = amount + 1, modified_at = timestamp '2025-0%d-01' + id / 100 * interval '1 second' where id %% 100 = %1$d"
                                    .formatted(round + 1));
                    watch.time(
                            "1% changed",
                            () -> assertThat(Bench.rows(Bench.load(service, "{}"), "updated"))
                                    .isEqualTo(100_000));
                    watch.time(
                            "nothing changed",
                            () -> assertThat(Bench.rows(Bench.load(service, "{}"), "updated"))
                                    .isZero());
                    // A hundred rows all over the table, which the cursor cannot see.
                    Bench.execute(
                            source,
                            "update smelter_bench set amount = amount + 1, modified_at = modified_at - interval '1 second' where id %% 100000 = %d"
                                    .formatted(50 + round));
                    watch.time(
                            "reconciling",
                            () -> assertThat(Bench.rows(Bench.load(service, "{\"reconcile\": true}"), "updated"))
                                    .isEqualTo(100));
                }
            }
            assertThat(sandbox.value("select cast(sum(amount) * 100 as bigint) from bronze.t"))
                    .isEqualTo("" + Bench.number(source, "select sum(amount) * 100 from smelter_bench"));
        }
        watch.report("Ten million rows from PostgreSQL into DuckDB", "full load");
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void againstJdbcBatches(TestEngine engine) throws Exception {
        // DuckDB takes JDBC batches so slowly that more rows would only prolong the wait.
        int rows = engine.has(Feature.EMBEDDED) ? 50_000 : 300_000;
        Stopwatch watch = new Stopwatch();
        try (Sandbox sandbox = sandbox(engine, rows);
                Service service = new Service(sandbox);
                Connection bare = sandbox.options().warehouse() instanceof Address.Server server
                        ? DriverManager.getConnection(server.url())
                        : Bench.duckDb(folder.resolve("bare.duckdb"))) {
            for (int round = 0; round < 3; round++) {
                watch.time(
                        "request",
                        () -> assertThat(Bench.rows(
                                        Bench.load(service, "{\"select\": [\"bronze.t\"], \"rebuild\": true}"),
                                        "inserted"))
                                .isEqualTo(rows));
            }
            Bench.execute(
                    bare,
                    "create table bare (id int, name nvarchar(50), amount decimal(12,2), modified_at "
                            + (!engine.has(Feature.T_SQL) ? "timestamp)" : "datetime2)"));
            watch.time("JDBC batches", () -> copyInBatches(bare));
            assertThat(Bench.number(bare, "select count(*) from bare")).isEqualTo(rows);
        }
        watch.report(rows + " rows from PostgreSQL into " + engine, "JDBC batches");
    }

    private void copyInBatches(Connection target) throws SQLException {
        source.setAutoCommit(false);
        target.setAutoCommit(false);
        try (Statement select = source.createStatement();
                PreparedStatement insert = target.prepareStatement("insert into bare values (?, ?, ?, ?)")) {
            select.setFetchSize(10_000);
            ResultSet rows = select.executeQuery("select * from smelter_bench");
            while (rows.next()) {
                for (int column = 1; column <= 4; column++) {
                    insert.setObject(column, rows.getObject(column));
                }
                insert.addBatch();
                if (rows.getRow() % 10_000 == 0) {
                    insert.executeBatch();
                }
            }
        }
        target.setAutoCommit(true);
        source.setAutoCommit(true);
    }
}
