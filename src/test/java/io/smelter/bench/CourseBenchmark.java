package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Launcher;
import io.smelter.testing.PublicData;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The project in {@code sql/} against the same warehouse as bare DuckDB statements. */
class CourseBenchmark {
    private static final Path TOOLS = Path.of("../shared/tools");
    private static final String TOTAL = "select sum(sales_amount) from gold.fact_sales";
    private static final long SALES = 29_356_250;

    @TempDir
    Path folder;

    private Path copies(int times) throws Exception {
        Path data = folder.resolve("copies");
        Process scale = new ProcessBuilder(
                        "python3",
                        TOOLS.resolve("scale_course.py").toString(),
                        PublicData.folder("course").toString(),
                        data.toString(),
                        "" + times)
                .inheritIO()
                .start();
        assertThat(scale.waitFor()).isZero();
        return data;
    }

    private static String floor(Path data) throws IOException {
        return Files.readString(TOOLS.resolve("floor.sql")).replace("{data}", data.toString());
    }

    @Test
    void aRequestToTheWarmService() throws Exception {
        Path data = copies(1);
        Stopwatch watch = new Stopwatch();
        try (Connection bare = Bench.duckDb(folder.resolve("floor.duckdb"));
                Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder).using(Path.of("sql"), data)) {
            try (Service service = new Service(sandbox)) {
                for (int round = -5; round < 11; round++) {
                    watch.time("bare DuckDB", () -> Bench.execute(bare, floor(data)));
                    watch.time("request", () -> Bench.load(service, "{}"));
                    watch.time("request, onlyChanged", () -> Bench.load(service, "{\"onlyChanged\": true}"));
                    if (round < 0) {
                        watch.reset();
                    }
                }
            }
            for (int round = 0; round < 3; round++) {
                watch.time(
                        "whole command",
                        () -> assertThat(Launcher.run(sandbox, "run").exit()).isZero());
            }
            assertThat(sandbox.value(TOTAL)).isEqualTo("" + SALES);
        }
        watch.report("The course files", "bare DuckDB");
    }

    @Test
    void theWholeCommandOnAHundredCopies() throws Exception {
        Path data = copies(100);
        Stopwatch watch = new Stopwatch();
        for (int round = 0; round < 3; round++) {
            try (Connection bare = Bench.duckDb(folder.resolve("floor.duckdb"))) {
                watch.time("bare DuckDB", () -> Bench.execute(bare, floor(data)));
                assertThat(Bench.number(bare, TOTAL)).isEqualTo(100 * SALES);
            }
            try (Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder.resolve("round" + round))
                    .using(Path.of("sql"), data)) {
                for (String load : List.of("first load", "reload")) {
                    watch.time(
                            "whole command, " + load,
                            () -> assertThat(Launcher.run(sandbox, "run").exit())
                                    .isZero());
                }
                assertThat(sandbox.value(TOTAL)).isEqualTo("" + 100 * SALES);
            }
        }
        watch.report("The course files, 100 times over", "bare DuckDB");
    }
}
