package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.RowCounts;
import io.smelter.testing.EngineSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The steps of {@code examples/incremental/README.md}. */
class IncrementalExampleTest extends EngineSuite {
    private static final Path EXAMPLE = Path.of("examples/incremental");

    private RowCounts load(String day) throws IOException {
        return step(
                        sandbox.data(
                                        day,
                                        Files.readAllBytes(
                                                EXAMPLE.resolve("days").resolve(day)))
                                .load(),
                        "bronze.orders")
                .rows();
    }

    @Test
    void itGivesTheReadmesFigures() throws IOException {
        sandbox.using(EXAMPLE, sandbox.options().data());

        assertThat(load("2026-03-01.csv").inserted()).isEqualTo(3);
        assertThat(load("2026-03-02.csv")).isEqualTo(new RowCounts(4, 2, 1, 0, 1, 0, 0, 0, 0));
        assertThat(load("2026-03-02.csv")).isEqualTo(RowCounts.NONE);

        assertThat(Files.readAllLines(EXAMPLE.resolve("README.md")))
                .filteredOn(line -> line.startsWith("| 2026"))
                .isEqualTo(sandbox.rows("select day, orders, revenue from gold.revenue_by_day order by day").stream()
                        .map(row -> "| " + row.replace("|", " | ") + " |")
                        .toList());
    }
}
