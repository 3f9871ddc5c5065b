package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.FailedCheck;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Checks, and the guard against a source that was cut short. */
class SafeguardsTest extends EngineSuite {
    private static final RunRequest FORCED =
            RunRequest.EVERYTHING.with().force(true).build();

    private Sandbox numbers(int count) {
        return sandbox.data(
                "n.csv",
                IntStream.rangeClosed(1, count).mapToObj(n -> n + ",x\n").collect(joining("", "n,word\n", "")));
    }

    private Sandbox defined(String more) {
        return sandbox.project("bronze/n.yaml", "source: {file: n.csv}\ncolumns: {n: int}\n" + more);
    }

    private String count() {
        return sandbox.value("select count(*) from bronze.n");
    }

    @Test
    void failedChecksRollBackAndShowSamples() {
        defined("""
                checks:
                  - expect: n < 3
                  - unique: [word]
                  - rows: {min: 1, max: 2}
                  - query: with big as (select n from bronze.n where n > 8) select n from big
                  - unique: [n]
                """);
        numbers(1).load();
        numbers(10);

        Step step = step(sandbox.run(), "bronze.n");

        assertThat(step.error())
                .startsWith("bronze/n.yaml:4: The check 'expect: n < 3' failed on 8 rows, such as {\"n\":");
        assertThat(step.failedChecks()).map(FailedCheck::rows).containsExactly(8L, 1L, 1L, 2L);
        assertThat(step.failedChecks().get(0).samples()).hasSize(5);
        assertThat(step.failedChecks().get(1).samples()).containsExactly(Map.of("word", "x", "occurrences", 10));
        assertThat(count()).isEqualTo("1");
    }

    @Test
    void anExpectationThatIsUnknownIsNotMet() {
        defined("checks: [{expect: n > 0}]").data("n.csv", "n,word\n1,a\n,b\n");

        assertThat(sandbox.failure()).contains("failed on 1 row,");
        assertThat(sandbox.rows("select 1 from information_schema.tables where table_name = 'n'"))
                .isEmpty();
    }

    @Test
    void aWarningCheckOnlyReports() {
        defined("checks: [{expect: n < 2, severity: warn}]");

        Step step = step(numbers(3).load(), "bronze.n");

        assertThat(step.warnings()).singleElement().asString().contains("failed on 2 rows");
        assertThat(count()).isEqualTo("3");
    }

    @Test
    void aFileWithOnlyAHeaderDoesNotEmptyATableUnlessForced() {
        defined("");
        numbers(0).load();
        numbers(3).load();
        numbers(0);

        assertThat(sandbox.failure()).contains("would empty a table of 3 rows", "force");
        assertThat(count()).isEqualTo("3");
        sandbox.load(FORCED);
        assertThat(count()).isEqualTo("0");
    }

    @Test
    void aTableOfAHundredRowsShrinksByHalfAtMost() {
        defined("");
        numbers(99).load();
        numbers(1).load();
        numbers(200).load();
        numbers(100).load();
        numbers(49);
        assertThat(sandbox.failure()).contains("from 100 to 49 rows", "max_shrink (50%)");
        assertThat(count()).isEqualTo("100");

        defined("max_shrink: 60%").load();
        assertThat(count()).isEqualTo("49");
    }

    @Test
    void aLargeTableSurvivesAFailedReplacement() {
        defined("checks: [{rows: {max: 30000}}]");
        numbers(30_000).load();
        numbers(30_001).failure();
        assertThat(count()).isEqualTo("30000");

        numbers(20_000).load();
        assertThat(count()).isEqualTo("20000");
    }

    @Test
    void aMissingFileKeepsTheRows() {
        defined("");
        numbers(2).load();

        assertThat(sandbox.delete("data/n.csv").failure()).contains("bronze/n.yaml:1: No file matches 'n.csv'");
        assertThat(count()).isEqualTo("2");
    }
}
