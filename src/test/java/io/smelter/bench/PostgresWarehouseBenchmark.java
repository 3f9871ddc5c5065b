package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import io.smelter.warehouse.Address;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;

/** PostgreSQL as the warehouse, against bare statements in another database of the same server. */
class PostgresWarehouseBenchmark {
    private static final int ROWS = 2_000_000;
    private static final String EMPTY_TABLE =
            "drop table if exists sales; create table sales (id int, name text, amount decimal(12,2), day date, quantity int)";
    private static final String SALES = "select count(*) || ' ' || sum(amount) || ' ' || sum(quantity) from ";
    private static final Pattern COPY = Pattern.compile("copy (\\S+) from (\\S+)");

    @TempDir
    Path folder;

    private Sandbox sandbox(String name) {
        return Bench.sandbox(TestEngine.POSTGRES, folder.resolve(name));
    }

    private static String url(Sandbox sandbox) {
        return ((Address.Server) sandbox.options().warehouse()).url();
    }

    @Test
    void twoMillionCsvRows() throws Exception {
        Stopwatch watch = new Stopwatch();
        try (Sandbox sandbox = sandbox("smelter");
                Sandbox other = sandbox("bare");
                Connection bare = DriverManager.getConnection(url(other))) {
            Path file = sandbox.options().data().resolve("sales.csv");
            try (Connection engine = Bench.duckDb(folder.resolve("files.duckdb"))) {
                Bench.execute(engine, "copy (%s) to '%s'".formatted(Sales.select(ROWS), file));
            }
            sandbox.project("bronze/sales.yaml", Sales.definition("{file: sales.csv}"));
            compare(watch, sandbox, bare, () -> copyIn(bare, "sales", file));
        }
        watch.report("Two million CSV rows into PostgreSQL", "bare copy");
    }

    @Test
    void aTableOfTwoMillionRows() throws Exception {
        Stopwatch watch = new Stopwatch();
        try (Sandbox sandbox = sandbox("smelter");
                Sandbox other = sandbox("bare");
                Connection bare = DriverManager.getConnection(url(other))) {
            Bench.execute(bare, "create table source as " + Sales.select(ROWS));
            Bench.execute(bare, "vacuum analyze source");
            sandbox.variable("PG", url(other))
                    .project("smelter.yaml", "connections: {pg: {url: \"${PG}\"}}")
                    .project("bronze/sales.yaml", "source: {connection: pg, table: source}");
            Path file = folder.resolve("sales.csv");
            compare(watch, sandbox, bare, () -> {
                try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
                    bare.unwrap(PGConnection.class)
                            .getCopyAPI()
                            .copyOut("copy source to stdout (format csv, header)", out);
                }
                copyIn(bare, "sales", file);
            });
        }
        watch.report("A table of two million rows from PostgreSQL into PostgreSQL", "bare copy");
    }

    private static void compare(Stopwatch watch, Sandbox sandbox, Connection bare, Stopwatch.Work copy)
            throws Exception {
        try (Service service = new Service(sandbox)) {
            watch.rounds(1, 3, () -> {
                watch.time("bare copy", () -> {
                    Bench.execute(bare, EMPTY_TABLE);
                    copy.run();
                });
                sandbox.execute("drop table if exists bronze.sales");
                watch.time("request, first load", () -> Bench.load(service, "{}"));
                watch.time("request, reload", () -> Bench.load(service, "{}"));
            });
        }
        assertThat(sandbox.value(SALES + "bronze.sales")).isEqualTo(Bench.text(bare, SALES + "sales"));
    }

    @Test
    void theCourseTenTimesOver() throws Exception {
        Path data = CourseFiles.copies(10, folder.resolve("copies"));
        String floor = Bench.script("floor.postgres.sql");
        Stopwatch watch = new Stopwatch();
        try (Sandbox sandbox = sandbox("smelter").using(Path.of("sql"), data);
                Sandbox other = sandbox("bare");
                Connection bare = DriverManager.getConnection(url(other))) {
            try (Service service = new Service(sandbox)) {
                watch.rounds(1, 3, () -> {
                    watch.time("bare statements", () -> run(bare, floor, data));
                    watch.time("request", () -> Bench.load(service, "{}"));
                });
            }
            assertThat(sandbox.value(CourseBenchmark.TOTALS)).isEqualTo(Bench.text(bare, CourseBenchmark.TOTALS));
        }
        watch.report("The course files, ten times over, on PostgreSQL", "bare statements");
    }

    private static void run(Connection server, String script, Path data) throws SQLException, IOException {
        for (String statement : script.split(";\n", -1)) {
            Matcher copy = COPY.matcher(statement);
            if (copy.matches()) {
                copyIn(server, copy.group(1), data.resolve(copy.group(2)));
            } else {
                Bench.execute(server, statement);
            }
        }
    }

    /** Sends a file as psql's {@code \copy} does. */
    private static void copyIn(Connection server, String table, Path file) throws SQLException, IOException {
        try (InputStream in = Files.newInputStream(file)) {
            server.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn("copy " + table + " from stdin (format csv, header)", in);
        }
    }
}
