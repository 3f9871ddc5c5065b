package io.smelter.bench;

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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table's rows as a download, against DuckDB's own copy to a file. */
class ExportBenchmark {
    @Test
    void aMillionRows(@TempDir Path folder) throws Exception {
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
