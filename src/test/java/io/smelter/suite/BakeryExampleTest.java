package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The steps of {@code examples/bakery/README.md}. */
class BakeryExampleTest extends EngineSuite {
    private static final Path EXAMPLE = Path.of("examples/bakery");
    private static final String LINES = "silver/order_lines.sql";

    private String figures(String title, Run run) {
        return "| %s | %s | %d | %s |"
                .formatted(
                        title,
                        sandbox.value("select count(*) from silver.order_lines"),
                        step(run, "silver.order_lines").rows().rejected(),
                        String.join(" | ", sandbox.rows("select revenue from gold.revenue_by_city order by city")));
    }

    @Test
    void aNewRuleIsReplayedFromTheRawRows() throws IOException {
        try (Stream<Path> files = Files.walk(EXAMPLE)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                sandbox.project(EXAMPLE.relativize(file).toString(), Files.readString(file));
            }
        }
        sandbox.using(sandbox.options().project(), EXAMPLE.resolve("data"));
        List<String> readme = Files.readAllLines(EXAMPLE.resolve("README.md"));
        assertThat(figures("First", sandbox.load())).isIn(readme);

        String rule = readme.stream()
                .filter(line -> line.contains("map:"))
                .findFirst()
                .orElseThrow();
        Run replay = sandbox.project(
                        LINES, Files.readString(EXAMPLE.resolve(LINES)).replaceFirst("  quantity: .*", rule))
                .load();

        assertThat(figures("With the rule", replay)).isIn(readme);
        assertThat(step(replay, "bronze.orders").rows().read()).isZero();
        assertThat(sandbox.value("select count(*) from bronze.orders")).isEqualTo("4");
    }
}
