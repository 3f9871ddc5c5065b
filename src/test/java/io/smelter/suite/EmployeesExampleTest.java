package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.LookupCounts;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The steps of {@code examples/employees/README.md}. */
class EmployeesExampleTest extends EngineSuite {
    private static final Path EXAMPLE = Path.of("examples/employees");

    private Run load(String month) {
        return sandbox.using(EXAMPLE, EXAMPLE.resolve(month)).load();
    }

    @Test
    void itGivesTheReadmesFigures() throws IOException {
        assertThat(step(load("january"), "gold.fact_sales").lookups())
                .containsExactly(new LookupCounts("employee_key", 1, 0, 0));
        sandbox.stop();

        Run february = load("february");

        assertThat(step(february, "gold.dim_employees").rows()).isEqualTo(new RowCounts(5, 1, 2, 1, 1, 0, 0, 0, 0));
        assertThat(step(february, "gold.fact_sales").lookups())
                .containsExactly(new LookupCounts("employee_key", 0, 0, 2));
        assertThat(Files.readAllLines(EXAMPLE.resolve("README.md")))
                .filteredOn(line -> line.matches("\\| \\w+ \\| [\\d.]+ \\| [\\d.]+ \\|"))
                .isEqualTo(
                        sandbox
                                .rows(
                                        "select region, revenue_then, revenue_now from gold.revenue_by_region order by region")
                                .stream()
                                .map(row -> "| " + row.replace("|", " | ") + " |")
                                .toList());
    }
}
