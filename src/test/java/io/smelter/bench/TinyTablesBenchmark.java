package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a table costs apart from its rows: 250 files of ten rows and a model on each, against creating each bare. */
class TinyTablesBenchmark {
    private static final int FILES = 250;

    @Test
    void fiveHundredTables(@TempDir Path folder) throws Exception {
        Stopwatch watch = new Stopwatch();
        List<String> statements =
                new ArrayList<>(List.of("create schema if not exists bronze", "create schema if not exists silver"));
        try (Connection bare = Bench.duckDb(folder.resolve("bare.duckdb"));
                Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder)) {
            for (int i = 0; i < FILES; i++) {
                Path file = sandbox.options().data().resolve("t" + i + ".csv");
                String model = "select id, upper(name) as name, amount + " + i + " as amount from bronze.t" + i;
                Bench.execute(bare, "copy (%s) to '%s'".formatted(Sales.select(10), file));
                sandbox.project("bronze/t" + i + ".yaml", Sales.definition("{file: t" + i + ".csv}"))
                        .project("silver/t" + i + ".sql", model);
                statements.add("create or replace table bronze.t" + i + " as from " + Sales.readCsv(file));
                statements.add("create or replace table silver.t" + i + " as " + model);
            }
            try (Service service = new Service(sandbox)) {
                watch.rounds(3, 5, () -> {
                    watch.time("bare DuckDB", () -> {
                        for (String statement : statements) {
                            Bench.execute(bare, statement);
                        }
                    });
                    watch.time("request", () -> Bench.load(service, "{}"));
                    watch.time("request, onlyChanged", () -> Bench.load(service, "{\"onlyChanged\": true}"));
                });
            }
            watch.time("whole command", () -> Bench.command(sandbox, "run"));
            for (int i = 0; i < FILES; i++) {
                String total = "select sum(amount) from silver.t" + i;
                assertThat(sandbox.value(total)).isEqualTo(Bench.text(bare, total));
            }
        }
        watch.report(2 * FILES + " tiny tables", "bare DuckDB");
    }
}
