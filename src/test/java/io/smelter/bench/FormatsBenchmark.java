package io.smelter.bench;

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

    private static void load(Service service, String table, int rows) {
        assertThat(Bench.load(service, "{\"select\": [\"bronze." + table + "\"]}")
                        .getInt("steps[0].rows.read"))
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
                for (int round = 0; round <= 3; round++) {
                    for (String format : OWN_READS.keySet()) {
                        Stopwatch watch = watches.computeIfAbsent(format, key -> new Stopwatch());
                        String read = OWN_READS.get(format).formatted(data.resolve(format + "." + format));
                        watch.time(
                                "DuckDB", () -> Bench.execute(bare, "create or replace table loaded as from " + read));
                        for (String table :
                                format.equals("csv") ? List.of(format, "european", "dirty") : List.of(format)) {
                            watch.time(table, () -> load(service, table, ROWS));
                        }
                        if (round == 0) {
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
