package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Loads that would destroy, or repeat, what a rerun cannot put right. */
class IrreplaceableRowsTest extends EngineSuite {
    private static final String FILE = "source: {file: s.csv}\ncolumns: {id: int, day: date}\n";
    private static final String WINDOW = "extract: {cursor: day}\nwrite: window\n";

    /** So many rows for each of these days in January. */
    private Sandbox days(int rows, int... days) {
        return sandbox.data(
                "s.csv",
                IntStream.of(days)
                        .boxed()
                        .flatMap(day -> IntStream.range(0, rows)
                                .mapToObj(i -> "%d,2026-01-%02d".formatted(day * 1000 + i, day)))
                        .collect(joining("\n", "id,day\n", "\n")));
    }

    private List<String> perDay(String table) {
        return sandbox.rows("select " + dayOfMonth() + ", count(*) from " + table + " group by day order by day");
    }

    @Test
    void aWindowAsksAboutStoredDaysThatItsBatchLacks() {
        sandbox.project("bronze/s.yaml", FILE + WINDOW);
        days(2, 1, 2).load();

        assertThat(days(3, 3).failure())
                .contains("no longer has 2 of the stored rows", "missing: keep", "missing: delete");

        sandbox.project("bronze/s.yaml", FILE + WINDOW + "missing: keep").load();
        days(1, 3, 4).load();
        assertThat(perDay("bronze.s")).containsExactly("1|2", "2|2", "3|1", "4|1");
        sandbox.project("bronze/s.yaml", FILE + WINDOW + "missing: delete");
        days(1, 5).load();
        assertThat(perDay("bronze.s")).containsExactly("1|2", "2|2", "3|1", "5|1");
    }

    @Test
    void aBackfillReplacesItsWholeRange() {
        sandbox.project("bronze/s.yaml", FILE + WINDOW);
        days(2, 1, 2, 3, 4).load();

        days(1, 3)
                .load(RunRequest.EVERYTHING
                        .with()
                        .range("2026-01-02", "2026-01-04")
                        .build());

        assertThat(perDay("bronze.s")).containsExactly("1|2", "3|1", "4|2");
    }

    @Test
    void aFullReadAfterAnEditKeepsTheDaysThatTheSourceHasForgotten() {
        String model = "/*---\n" + WINDOW + "%s---*/\nselect id, day from bronze.s";
        sandbox.project("bronze/s.yaml", FILE + "max_shrink: 100%").project("gold/s.sql", model.formatted(""));
        days(50, 1, 2, 3, 4, 5).load();
        days(50, 5, 6).load();
        sandbox.project("bronze/s.yaml", FILE.replace("int", "bigint"));

        assertThat(sandbox.failure()).contains("no longer has 200 of the stored rows");
        assertThat(sandbox.project("gold/s.sql", model.formatted("missing: delete\n"))
                        .failure())
                .contains("from 300 to 100 rows");
        sandbox.project("gold/s.sql", model.formatted("missing: keep\n")).load();

        assertThat(perDay("gold.s")).hasSize(6).allMatch(day -> day.endsWith("|50"));
    }

    @Test
    void maxShrinkGuardsAModelWithHistoryAndNotOneThatMirrorsItsInput() {
        String model = "/*---\nwrite: merge\nkey: [id]\nmissing: delete\n%s---*/\nselect id, day from bronze.s where "
                + dayOfMonth() + " = 1";
        sandbox.project("bronze/s.yaml", FILE)
                .project("gold/versions.sql", model.formatted("scd: 2\n"))
                .project("gold/first.sql", model.formatted("scd: 0\n"))
                .project("gold/mirror.sql", model.formatted(""));
        days(100, 1).load();

        Run run = days(100, 2).run();

        assertThat(List.of("gold.versions", "gold.first"))
                .allSatisfy(table -> assertThat(step(run, table).error()).contains("would empty a table of 100 rows"));
        assertThat(sandbox.value("select count(*) from gold.mirror")).isEqualTo("0");
        sandbox.load(RunRequest.EVERYTHING.with().force(true).build());
        assertThat(sandbox.value("select count(*) from gold.first")).isEqualTo("0");
    }

    @Test
    void aFullRefreshAddsNothingToAKeylessAppend() {
        sandbox.project("bronze/s.yaml", FILE)
                .project("silver/snapshots.sql", "/*---\nwrite: append\n---*/\nselect id, day from bronze.s");
        RunRequest refresh = RunRequest.EVERYTHING.with().fullRefresh(true).build();
        days(2, 1).load(refresh);

        Step step = step(sandbox.load(refresh), "silver.snapshots");

        assertThat(perDay("silver.snapshots")).containsExactly("1|2");
        assertThat(step.warnings()).singleElement().asString().contains("nothing was read");
        sandbox.load();
        assertThat(perDay("silver.snapshots")).containsExactly("1|4");
    }

    private String dayOfMonth() {
        return sql("extract(day from day)", "day(day)");
    }
}
