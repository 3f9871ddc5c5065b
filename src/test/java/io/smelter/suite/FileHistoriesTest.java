package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Random inserts, updates, deletes, failures and reruns, through each way of loading files, against a simple model. */
class FileHistoriesTest extends EngineSuite {
    private static final String HEADER = "id,amount,day,version,gone\n";
    private static final String COMMON = """
            columns: {id: int, amount: int, day: date, version: int, gone: boolean}
            max_shrink: 100%
            checks: [{query: select 1 as one from fault}]
            """;

    private record Row(int id, @Nullable Integer amount, LocalDate day, int version, boolean gone) {
        String line() {
            return id + "," + Objects.toString(amount, "") + "," + day + "," + version + "," + gone + "\n";
        }

        String shown() {
            return id + "|" + amount;
        }
    }

    private final Random random = new Random(4);
    private final Map<Integer, Row> source = new TreeMap<>();
    private final List<Row> log = new ArrayList<>();

    private void define(String name, String file, String keys) {
        sandbox.project(
                "bronze/" + name + ".yaml", "source: {file: " + file + "}\n" + COMMON + keys.replace("; ", "\n"));
    }

    private static String csv(Stream<Row> rows) {
        return rows.map(Row::line).collect(joining("", HEADER, ""));
    }

    private Stream<Row> live() {
        return source.values().stream().filter(row -> !row.gone());
    }

    /** Each key changes at most once in a round. */
    private List<Row> change(LocalDate day) {
        List<Row> changes = random.ints(1 + random.nextInt(6), 0, 12)
                .distinct()
                .mapToObj(id -> new Row(
                        id,
                        random.nextInt(5) == 0 ? null : random.nextInt(3),
                        day,
                        log.size() + 1,
                        random.nextInt(4) == 0))
                .toList();
        changes.forEach(row -> source.put(row.id(), row));
        log.addAll(changes);
        return changes;
    }

    private void assertHolds(String from, Stream<Row> expected) {
        assertThat(sandbox.rows("select id, amount from " + from))
                .as(from)
                .containsExactlyInAnyOrderElementsOf(expected.map(Row::shown).toList());
    }

    @Test
    void everyTableEqualsWhatAFullLoadWouldGive() {
        sandbox.execute("create table fault (n int)");
        define("replaced", "live.csv", "");
        define("compared", "live.csv", "write: merge; key: id; missing: delete");
        define(
                "by_cursor",
                "all.csv",
                "write: merge; key: id; extract: {cursor: version}; deleted_when: gone = 'true'; deletes: flag");
        define("by_files", "log/*.csv", "write: merge; key: id; extract: new_files; deleted_when: gone = 'true'");
        define("appended", "log/*.csv", "write: append");
        define("keyed", "log/*.csv", "write: append; key: [id, version]; extract: {cursor: day}");
        define("windowed", "log/*.csv", "write: window; extract: {cursor: day, lookback: 1d}");
        sandbox.project(
                "silver/by_load.sql",
                "/*---\nwrite: merge\nkey: id\nmissing: delete\nextract: {cursor: _load_id}\n---*/ select * from bronze.compared");

        LocalDate day = LocalDate.of(2026, 1, 1);
        for (int round = 0; round < (engine.has(Feature.EMBEDDED) ? 16 : 8); round++) {
            day = day.plusDays(random.nextInt(2));
            sandbox.data("log/%03d.csv".formatted(round), csv(change(day).stream()))
                    .data("live.csv", csv(live()))
                    .data("all.csv", csv(source.values().stream()));
            int fate = random.nextInt(6);
            if (fate == 0) {
                sandbox.execute("insert into fault values (1)");
                assertThat(sandbox.run("bronze").steps()).map(Step::status).containsOnly(Status.FAILED);
                sandbox.execute("delete from fault");
                continue;
            }
            sandbox.load(RunRequest.EVERYTHING
                    .with()
                    .fullRefresh(fate == 1)
                    .dryRun(fate == 2)
                    .build());
            if (fate <= 3) {
                sandbox.load();
            }

            List.of(
                            "bronze.replaced",
                            "bronze.compared",
                            "bronze.by_cursor where _is_deleted = 'false'",
                            "bronze.by_files",
                            "silver.by_load")
                    .forEach(table -> assertHolds(table, live()));
            List.of("bronze.appended", "bronze.keyed", "bronze.windowed")
                    .forEach(table -> assertHolds(table, log.stream()));
        }
    }
}
