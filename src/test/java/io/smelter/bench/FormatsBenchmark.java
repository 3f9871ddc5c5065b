package io.smelter.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import io.smelter.testing.Xlsx;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A million rows in each format, against DuckDB's own typed read into a table; and a large workbook on a small heap. */
class FormatsBenchmark {
    private static final int ROWS = 1_000_000;
    private static final int WORKBOOK_ROWS = 500_000;
    private static final String SALES = """
            create table sales as
            select range::int as id, 'Customer ' || hash(range) %% 50000 as name, (hash(range, 1) %% 1000000 / 100)::decimal(12,2) as amount,
                   date '2020-01-01' + (range %% 2000)::int as day, (range %% 20)::int as quantity
            from range(%d)""".formatted(ROWS);
    private static final String COLUMNS =
            "{id: 'int', name: 'text', amount: 'decimal(12,2)', day: 'date', quantity: 'int'}";
    private static final Map<String, String> OWN_READS = Map.of(
            "csv", "read_csv('%s', header = true, auto_detect = false, columns = " + COLUMNS + ")",
            "jsonl", "read_json('%s', format = 'newline_delimited', columns = " + COLUMNS + ")",
            "parquet", "read_parquet('%s')");
    private static final Map<String, String> EXPORTS = Map.of(
            "csv.csv", "sales to '%s'",
            "jsonl.jsonl", "sales to '%s' (format json)",
            "parquet.parquet", "sales to '%s'",
            "european.csv",
                    "(select * replace (replace(amount::text, '.', ',') as amount, strftime(day, '%%d.%%m.%%Y') as day) from sales) to '%s' (delimiter ';')",
            "dirty.csv",
                    "(select * replace (if(id %% 1000 = 0, 'n/a', quantity::text) as quantity) from sales) to '%s' (prefix 'Sales\n\nid,name,amount,day,quantity\n', suffix '\n', header false)");

    private static void load(Service service, String table, int rows) throws Exception {
        assertThat(Bench.rows(Bench.load(service, "{\"select\": [\"bronze." + table + "\"]}"), "read"))
                .isEqualTo(rows);
    }

    private static void define(Sandbox sandbox, String file) {
        sandbox.project(
                "bronze/" + file.substring(0, file.indexOf('.')) + ".yaml",
                "source: {file: " + file + "}\ncolumns: " + COLUMNS
                        + (file.startsWith("dirty") ? "\nmax_rejects: 1%" : ""));
    }

    @Test
    void aMillionRows(@TempDir Path folder) throws Exception {
        Map<String, Stopwatch> watches = new TreeMap<>();
        try (Connection bare = Bench.duckDb(folder.resolve("bare.duckdb"));
                Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder)) {
            Path data = sandbox.options().data();
            Bench.execute(bare, SALES);
            for (Map.Entry<String, String> export : EXPORTS.entrySet()) {
                Bench.execute(bare, "copy " + export.getValue().formatted(data.resolve(export.getKey())));
                define(sandbox, export.getKey());
            }
            try (Service service = new Service(sandbox)) {
                for (int round = 0; round <= 7; round++) {
                    for (String format : OWN_READS.keySet()) {
                        Stopwatch watch = watches.computeIfAbsent(format, key -> new Stopwatch());
                        String read = OWN_READS.get(format).formatted(data.resolve(format + "." + format));
                        watch.time(
                                "DuckDB", () -> Bench.execute(bare, "create or replace table loaded as from " + read));
                        for (String table :
                                format.equals("csv") ? List.of(format, "european", "dirty") : List.of(format)) {
                            watch.time(table, () -> load(service, table, ROWS));
                        }
                        if (round < 3) {
                            watch.reset();
                        }
                    }
                }
            }
            for (String table : List.of("csv", "jsonl", "parquet", "european")) {
                assertThat(sandbox.value("select (sum(amount) * 100)::bigint from bronze." + table))
                        .isEqualTo("" + Bench.number(bare, "select sum(amount) * 100 from sales"));
            }
        }
        watches.forEach((format, watch) -> watch.report("A million rows of " + format, "DuckDB"));
    }

    /**
     * Files of an awkward shape, made from the million rows.
     *
     * @param export what follows {@code copy}, with a place for the path
     * @param options for DuckDB's own read
     */
    private record Shape(String file, String export, String columns, String options, long soundRows) {
        String name() {
            return file.replaceFirst("[./].*", "");
        }
    }

    private static String hundredTimes(String template) {
        return IntStream.range(0, 100).mapToObj(template::formatted).collect(joining(", "));
    }

    private static List<Shape> shapes() {
        return List.of(
                new Shape(
                        "wide.csv",
                        "(select " + hundredTimes("id i%1$d, name n%1$d, amount a%1$d, day d%1$d, quantity q%1$d")
                                + " from sales limit 10000) to '%s'",
                        "{"
                                + hundredTimes(
                                        "i%1$d: 'int', n%1$d: 'text', a%1$d: 'decimal(12,2)', d%1$d: 'date', q%1$d: 'int'")
                                + "}",
                        "",
                        10_000),
                new Shape(
                        "long_text.csv",
                        "(select id, repeat(name || ', ', 300) as body from sales limit 10000) to '%s'",
                        "{id: 'int', body: 'text'}",
                        "",
                        10_000),
                new Shape(
                        "thousand_files/*/*.csv",
                        "(select *, id // 200 as part from sales limit 200000) to '%s' (partition_by part)",
                        COLUMNS,
                        ", hive_partitioning = false",
                        200_000),
                new Shape(
                        "half_rejects.csv",
                        "(select * replace (quantity || if(id %% 2 = 0, 'x', '') as quantity) from sales) to '%s'",
                        COLUMNS,
                        ", store_rejects = true",
                        500_000),
                new Shape(
                        "ragged.csv",
                        "(select * replace (quantity || if(id %% 1000 = 999, ',x', '') as quantity) from sales) to '%s' (quote '')",
                        COLUMNS,
                        ", store_rejects = true",
                        999_000));
    }

    @Test
    void awkwardShapes(@TempDir Path folder) throws Exception {
        try (Connection bare = Bench.duckDb(folder.resolve("bare.duckdb"));
                Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder);
                Service service = new Service(sandbox)) {
            Path data = sandbox.options().data();
            Bench.execute(bare, SALES);
            for (Shape shape : shapes()) {
                Bench.execute(
                        bare,
                        "copy "
                                + shape.export()
                                        .formatted(data.resolve(shape.file().replaceFirst("/.*", ""))));
                sandbox.project(
                        "bronze/" + shape.name() + ".yaml",
                        "source: {file: '" + shape.file() + "'}\ncolumns: " + shape.columns()
                                + (shape.options().contains("rejects") ? "\nmax_rejects: 50%" : ""));
                String own =
                        "create or replace table loaded as from read_csv('%s', header = true, auto_detect = false, columns = %s%s)"
                                .formatted(data.resolve(shape.file()), shape.columns(), shape.options());
                Stopwatch watch = new Stopwatch();
                for (int round = 0; round <= 3; round++) {
                    watch.time("DuckDB", () -> Bench.execute(bare, own));
                    watch.time("request", () -> Bench.load(service, "{\"select\": [\"bronze." + shape.name() + "\"]}"));
                    if (round == 0) {
                        watch.reset();
                    }
                }
                assertThat(service.get("/api/tables/bronze." + shape.name()).getLong("rowCount"))
                        .isEqualTo(shape.soundRows());
                watch.report(shape.name(), "DuckDB");
            }
        }
    }

    @Test
    void aLargeWorkbook(@TempDir Path folder) throws Exception {
        Stream<List<?>> rows = Stream.concat(
                Stream.of(List.of("id", "name", "amount", "day", "quantity")),
                IntStream.range(0, WORKBOOK_ROWS)
                        .mapToObj(i -> List.of(i, "Customer " + i, BigDecimal.valueOf(i, 2), Xlsx.date("46023"), 2)));
        Stopwatch watch = new Stopwatch();
        try (Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder)) {
            define(
                    sandbox.data(
                            "book.xlsx",
                            new Xlsx().sheet("Sales", "visible", rows.toList()).bytes()),
                    "book.xlsx");
            try (Service service = new Service(sandbox)) {
                watch.time("request", () -> load(service, "book", WORKBOOK_ROWS));
            }
            assertThat(sandbox.value("select sum(amount) from bronze.book")).isEqualTo("1249997500.00");
        }
        watch.report("A workbook of 500,000 rows, with a heap of 512 MB", "request");
    }
}
