package io.smelter.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import io.smelter.testing.WebServer;
import io.smelter.testing.Xlsx;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ten times the rows from each source and in each write mode, against the smaller load. */
class ScalingBenchmark {
    private static final int ROWS = 200_000;
    private static final List<Integer> FACTORS = List.of(1, 10);
    private static final String POSTGRES = System.getenv("SMELTER_TEST_POSTGRES_URL");

    /** Each load renames another 1% of the customers. */
    private static final String CHANGING = """
            select * replace (if(id %% 100 = @n, name || '+', name) as name), timestamp '2024-01-01' + to_days(@n) as changed
            from (%s)""";

    private static final String MERGE = "write: merge\nkey: id\n";
    private static final String KEPT = "columns: {changed: {store: false}}\n";

    private static final Map<String, String> MODES = new TreeMap<>(Map.ofEntries(
            Map.entry("replace", ""),
            Map.entry("recreate", "write: recreate"),
            Map.entry("append", "write: append"),
            Map.entry("keyed_append", "write: append\nkey: id"),
            Map.entry("window", "write: window\nextract: {cursor: day, lookback: 3000d}"),
            Map.entry("merge", MERGE + KEPT + "missing: delete"),
            Map.entry("latest_by", MERGE + "latest_by: changed"),
            Map.entry("scd2", MERGE + "surrogate_key: k\ncolumns: {name: {scd: 2}, changed: {store: false}}"),
            Map.entry("scd2_changed_at", MERGE + "changed_at: changed\ncolumns: {name: {scd: 2}}"),
            Map.entry("scd0_and_3", MERGE + "columns: {name: {scd: 3}, day: {scd: 0}, changed: {store: false}}"),
            Map.entry("lookup", "lookups: {member: {table: bronze.scd2_{size}, match: {id: id}, as_of: day}}"),
            Map.entry("mask", "columns: {id: int, amount: 'decimal(12,2)', name: {type: text, mask: hash}}"),
            Map.entry("checks", """
                    checks:
                      - expect: amount >= 0
                      - unique: [id, name]
                      - references: {table: bronze.append_{size}, match: {id: id}}
                      - rows: {min: 1}
                      - fresh: {column: changed, within: 36500d}
                      - outliers: {column: amount, sigmas: 9}""")));

    /** Writes a source of so many rows under a name, and returns what its definition says of it. */
    private interface Maker {
        String source(String name, int rows) throws Exception;
    }

    @TempDir
    Path folder;

    private final Map<String, Integer> rowsByCase = new LinkedHashMap<>();
    private int loads;

    @Test
    void eachWriteMode() throws Exception {
        try (Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder)) {
            sandbox.variable("SMELTER_MASK_KEY", "a key for the benchmark alone, and no secret")
                    .project("smelter.yaml", "params: {n: {type: int, default: 0}}");
            MODES.forEach((mode, header) -> {
                rowsByCase.put(mode, ROWS);
                FACTORS.forEach(factor -> sandbox.project(
                        "bronze/" + mode + "_" + factor + ".sql",
                        "/*---\n" + header.replace("{size}", "" + factor) + "\n---*/ "
                                + CHANGING.formatted(Sales.select(factor * ROWS))));
            });
            compare(sandbox);
        }
    }

    @Test
    void eachSource() throws Exception {
        try (Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder);
                WebServer web = new WebServer()) {
            Path data = sandbox.options().data();
            Path erp = folder.resolve("erp.duckdb");
            Map<String, String> pages = new HashMap<>();
            web.answers(request -> WebServer.Answer.csv(pages.get(request.uri().getPath())));
            try (Connection engine = Bench.duckDb(erp)) {
                for (String type : List.of("csv", "csv.gz", "jsonl", "json", "parquet")) {
                    String options = Map.of("jsonl", "(format json)", "json", "(array true)")
                            .getOrDefault(type, "");
                    add(sandbox, type.replace('.', '_'), ROWS, (name, rows) -> {
                        Path file = data.resolve(name + "." + type);
                        Bench.execute(engine, "copy (%s) to '%s' %s".formatted(Sales.select(rows), file, options));
                        return "{file: " + file.getFileName() + "}";
                    });
                }
                add(sandbox, "xlsx", ROWS / 10, (name, rows) -> {
                    sandbox.data(
                            name + ".xlsx",
                            new Xlsx()
                                    .sheet("Sales", "visible", cells(engine, rows))
                                    .bytes());
                    return "{file: " + name + ".xlsx}";
                });
                add(sandbox, "html", ROWS / 20, (name, rows) -> {
                    sandbox.data(name + ".html", "<table>" + lines(engine, rows, "<tr><td>", "<td>") + "</table>");
                    return "{file: " + name + ".html}";
                });
                add(sandbox, "url", ROWS, (name, rows) -> {
                    pages.put("/" + name, Files.readString(data.resolve(name.replace("url", "csv") + ".csv")));
                    return "{url: '" + web.url("/" + name) + "'}";
                });
                add(sandbox, "push", ROWS / 2, (name, rows) -> {
                    sandbox.data(name, lines(engine, rows, "", ","));
                    return "push\nwrite: replace";
                });
                add(sandbox, "duckdb", ROWS, (name, rows) -> {
                    Bench.execute(engine, "create table " + name + " as " + Sales.select(rows));
                    return "{connection: erp, table: " + name + "}";
                });
            }
            String connections = "connections:\n  erp: {url: 'jdbc:duckdb:" + erp + "'}\n";
            if (POSTGRES != null) {
                connections += "  pg: {url: '${SMELTER_PG}'}";
                add(
                        sandbox.variable("SMELTER_PG", POSTGRES),
                        "postgres",
                        ROWS,
                        (name, rows) -> "{connection: pg, query: \""
                                + Sales.select(rows).replace('\n', ' ') + "\"}");
            }
            compare(sandbox.project("smelter.yaml", connections + "\nparams: {n: {type: int, default: 0}}"));
        }
    }

    private void add(Sandbox sandbox, String kind, int rows, Maker maker) throws Exception {
        rowsByCase.put(kind, rows);
        for (int factor : FACTORS) {
            String name = kind + "_" + factor;
            sandbox.project("bronze/" + name + ".yaml", Sales.definition(maker.source(name, factor * rows)));
        }
    }

    /** With a header. */
    private static List<List<String>> cells(Connection engine, int rows) throws SQLException {
        List<String> names = List.of("id", "name", "amount", "day", "quantity");
        List<List<String>> cells = new ArrayList<>(List.of(names));
        try (Statement statement = engine.createStatement();
                ResultSet results = statement.executeQuery(Sales.select(rows))) {
            while (results.next()) {
                List<String> row = new ArrayList<>();
                for (String name : names) {
                    row.add(results.getString(name));
                }
                cells.add(row);
            }
        }
        return cells;
    }

    private static String lines(Connection engine, int rows, String start, String separator) throws SQLException {
        return cells(engine, rows).stream()
                .map(row -> start + String.join(separator, row) + "\n")
                .collect(joining());
    }

    private void compare(Sandbox sandbox) throws Exception {
        try (Service service = new Service(sandbox)) {
            Bench.load(service, "{}");
            for (Map.Entry<String, Integer> each : rowsByCase.entrySet()) {
                Stopwatch watch = new Stopwatch();
                watch.rounds(1, 3, () -> {
                    for (int factor : FACTORS) {
                        int rows = factor * each.getValue();
                        watch.time(
                                rows + " rows",
                                () -> assertThat(load(sandbox, service, each.getKey() + "_" + factor))
                                        .isEqualTo(rows));
                    }
                });
                watch.report("Ten times the rows: " + each.getKey(), each.getValue() + " rows");
            }
        }
        rowsByCase.forEach((kind, rows) -> assertThat(sandbox.value(
                        "select sum(amount) from (select distinct id, amount from bronze." + kind + "_10)"))
                .as(kind)
                .isEqualTo(sandbox.value("select sum(amount) from (" + Sales.select(10 * rows) + ")")));
    }

    /** Returns how many rows were read. */
    private int load(Sandbox sandbox, Service service, String table) throws Exception {
        return Bench.rows(
                table.startsWith("push")
                        ? Bench.post(
                                service,
                                "/api/tables/bronze." + table + "/data",
                                "text/csv",
                                BodyPublishers.ofFile(sandbox.options().data().resolve(table)))
                        : Bench.load(
                                service,
                                "{\"select\": [\"bronze.%s\"], \"params\": {\"n\": %d}}".formatted(table, ++loads)),
                "read");
    }
}
