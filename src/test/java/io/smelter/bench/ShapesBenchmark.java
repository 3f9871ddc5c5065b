package io.smelter.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files of awkward shapes, and exports, each against DuckDB's own read or write of the same. */
class ShapesBenchmark {
    private static final int WIDE_COLUMNS = 300;

    /**
     * @param types the columns, as both Smelter and DuckDB spell them
     * @param copyOptions how DuckDB is to write the files
     * @param more the rest of the definition
     */
    private record Shape(String name, String select, String types, String copyOptions, String more) {
        boolean isFolder() {
            return copyOptions.contains("partition_by");
        }

        String glob() {
            return name + (isFolder() ? "/*/*.csv" : ".csv");
        }
    }

    private static final String WIDE = IntStream.range(0, WIDE_COLUMNS)
            .mapToObj(i -> ", " + List.of("quantity", "name", "amount", "day").get(i % 4) + " as c" + i)
            .collect(joining("", "select id, amount", " from (" + Sales.select(20_000) + ")"));

    private static final String WIDE_TYPES = IntStream.range(0, WIDE_COLUMNS)
            .mapToObj(i -> ", c" + i + ": '"
                    + List.of("int", "text", "decimal(12,2)", "date").get(i % 4) + "'")
            .collect(joining("", "{id: 'int', amount: 'decimal(12,2)'", "}"));

    private static final String MERGE = "write: merge\nkey: id";

    private static final List<Shape> SHAPES = List.of(
            new Shape("wide", WIDE, WIDE_TYPES, "", ""),
            new Shape("wide_merge", WIDE, WIDE_TYPES, "", MERGE),
            new Shape(
                    "long_text",
                    changed("repeat(md5(name) || ', \"x\"' || chr(10), 250) as name", 10_000),
                    Sales.COLUMNS,
                    "",
                    ""),
            new Shape(
                    "small_files",
                    "select *, day as part from (" + Sales.select(200_000) + ")",
                    Sales.COLUMNS,
                    "(format csv, partition_by part)",
                    ""),
            new Shape(
                    "many_rejects",
                    changed("if(id % 5 = 0, 'n/a', quantity::text) as quantity", 1_000_000),
                    Sales.COLUMNS,
                    "",
                    "max_rejects: 25%"),
            new Shape("merge", Sales.select(1_000_000), Sales.COLUMNS, "", MERGE));

    private static String changed(String column, int rows) {
        return "select * replace (" + column + ") from (" + Sales.select(rows) + ")";
    }

    @Test
    void awkwardFiles(@TempDir Path folder) throws Exception {
        try (Connection bare = Bench.duckDb(folder.resolve("bare.duckdb"));
                Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder)) {
            Path data = sandbox.options().data();
            for (Shape shape : SHAPES) {
                Path to = data.resolve(shape.isFolder() ? shape.name() : shape.glob());
                Bench.execute(bare, "copy (%s) to '%s' %s".formatted(shape.select(), to, shape.copyOptions()));
                sandbox.project(
                        "bronze/" + shape.name() + ".yaml",
                        "source: {file: '%s'}\ncolumns: %s\n%s".formatted(shape.glob(), shape.types(), shape.more()));
            }
            try (Service service = new Service(sandbox)) {
                for (Shape shape : SHAPES) {
                    String read =
                            ("create or replace table %s as from read_csv('%s', header = true, auto_detect = false,"
                                            + " hive_partitioning = false, ignore_errors = true, columns = %s)")
                                    .formatted(shape.name(), data.resolve(shape.glob()), shape.types());
                    Stopwatch watch = new Stopwatch();
                    watch.rounds(1, 3, () -> {
                        watch.time("DuckDB", () -> Bench.execute(bare, read));
                        watch.time(
                                "request",
                                () -> Bench.load(service, "{\"select\": [\"bronze." + shape.name() + "\"]}"));
                    });
                    watch.report("CSV: " + shape.name(), "DuckDB");
                }
            }
            for (Shape shape : SHAPES) {
                assertThat(sandbox.value("select sum(amount) from bronze." + shape.name()))
                        .isEqualTo(Bench.text(bare, "select sum(amount) from " + shape.name()));
            }
        }
    }

    @Test
    void exports(@TempDir Path folder) throws Exception {
        String rows = Sales.select(1_000_000);
        try (Connection bare = Bench.duckDb(folder.resolve("bare.duckdb"));
                Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder).project("bronze/sales.sql", rows);
                Service service = new Service(sandbox)) {
            Bench.execute(
                    bare,
                    "create table sales as select *, now()::timestamp as loaded_at, 1::bigint as load_id from (" + rows
                            + ")");
            Bench.load(service, "{}");
            for (String format : List.of("csv", "parquet")) {
                Path file = folder.resolve("export." + format);
                URI uri = URI.create(
                        "http://127.0.0.1:" + service.port() + "/api/tables/bronze.sales/rows?format=" + format);
                Stopwatch watch = new Stopwatch();
                watch.rounds(1, 3, () -> {
                    watch.time("DuckDB", () -> Bench.execute(bare, "copy sales to '" + file + "'"));
                    watch.time("request", () -> {
                        try (InputStream body = uri.toURL().openStream()) {
                            Files.copy(body, file, StandardCopyOption.REPLACE_EXISTING);
                        }
                    });
                });
                assertThat(Bench.number(bare, "select sum(id) from '" + file + "'"))
                        .isEqualTo(Bench.number(bare, "select sum(id) from sales"));
                watch.report("A million rows exported as " + format, "DuckDB");
            }
        }
    }
}
