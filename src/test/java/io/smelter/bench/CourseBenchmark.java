package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The project in {@code sql/} against the same warehouse as bare DuckDB statements. */
class CourseBenchmark {
    static final String TOTALS = """
            select count(*) || ' ' || sum(sales_amount) || ' ' || count(distinct customer_key) || ' ' || sum(quantity)
            from gold.fact_sales""";

    @TempDir
    Path folder;

    private Sandbox sandbox(String name, Path data) {
        return Bench.sandbox(TestEngine.DUCKDB, folder.resolve(name)).using(Path.of("sql"), data);
    }

    private static String floor(Path data) throws IOException {
        return Bench.script("floor.sql").replace("{data}", data.toString());
    }

    @Test
    void atItsOwnSize() throws Exception {
        Path data = CourseFiles.copies(1, folder.resolve("copies"));
        String floor = floor(data);
        Stopwatch watch = new Stopwatch();
        try (Connection bare = Bench.duckDb(folder.resolve("floor.duckdb"));
                Sandbox sandbox = sandbox("smelter", data)) {
            try (Service service = new Service(sandbox)) {
                watch.rounds(15, 15, () -> {
                    watch.time("bare DuckDB", () -> Bench.execute(bare, floor));
                    watch.time("request", () -> Bench.load(service, "{}"));
                    watch.time(
                            "request, onlyChanged",
                            () -> assertThat(Bench.load(service, "{\"onlyChanged\": true}")
                                            .get("steps")
                                            .findValuesAsText("status"))
                                    .containsOnly("unchanged"));
                });
            }
            for (int round = 0; round < 5; round++) {
                watch.time("whole command", () -> Bench.command(sandbox, "run"));
            }
            assertThat(sandbox.value(TOTALS)).isEqualTo(Bench.text(bare, TOTALS));
        }
        watch.report("The course files", "bare DuckDB");
    }

    @Test
    void aHundredTimesOver() throws Exception {
        Path data = CourseFiles.copies(100, folder.resolve("copies"));
        String floor = floor(data);
        Stopwatch watch = new Stopwatch();
        String totals = "";
        for (int round = 0; round < Integer.getInteger("rounds", 3); round++) {
            try (Connection bare = Bench.duckDb(folder.resolve("floor.duckdb"))) {
                watch.time("bare DuckDB", () -> Bench.execute(bare, floor));
                totals = Bench.text(bare, TOTALS);
            }
            loadTwice(watch, "whole command", sandbox("round" + round, data), totals);
        }
        loadTwice(watch, "with 1 GB", sandbox("small", data).variable("SMELTER_DUCKDB_MEMORY", "1GB"), totals);
        watch.report("The course files, 100 times over", "bare DuckDB");
    }

    private static void loadTwice(Stopwatch watch, String name, Sandbox sandbox, String totals) throws Exception {
        try (sandbox) {
            for (String load : List.of("first load", "reload")) {
                watch.time(name + ", " + load, () -> Bench.command(sandbox, "run"));
            }
            assertThat(sandbox.value(TOTALS)).isEqualTo(totals);
        }
    }
}
