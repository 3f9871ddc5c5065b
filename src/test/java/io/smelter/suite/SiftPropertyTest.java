package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever is edited, a sifted run gives the statuses and rows of runs of one table each, which are never sifted. */
class SiftPropertyTest {
    private static final int FILES = 3;
    private static final int TABLES = 8;
    private static final List<String> HEADERS = List.of(
            "write: replace",
            "write: recreate",
            "write: view",
            "write: merge\nkey: [id]",
            "write: append\nkey: [id]\nextract: {cursor: id}");

    private final List<String> selects = new ArrayList<>();
    private final List<String> headers = new ArrayList<>();

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aSiftChangesNoOutcome(int seed, @TempDir Path one, @TempDir Path other) {
        Random random = new Random(seed);
        Set<Status> seen = EnumSet.noneOf(Status.class);
        try (Sandbox sifted = new Sandbox(TestEngine.DUCKDB, one);
                Sandbox single = new Sandbox(TestEngine.DUCKDB, other)) {
            List<Sandbox> both = List.of(sifted, single);
            for (int table = 0; table < TABLES; table++) {
                both.forEach(define(table, random));
            }
            both.forEach(Sandbox::load);
            for (int round = 1; round <= 6; round++) {
                both.forEach(edit(round, random));
                RunRequest request = RunRequest.EVERYTHING
                        .with()
                        .onlyChanged(true)
                        .fullRefresh(random.nextInt(10) == 0)
                        .params(Map.of("more", random.nextInt(5) == 0 ? "1" : "0"))
                        .build();
                List<String> selection = IntStream.range(0, TABLES)
                        .filter(table -> table == 0 || random.nextInt(6) > 0)
                        .mapToObj(SiftPropertyTest::name)
                        .toList();

                Map<String, Status> expected = new TreeMap<>();
                selection.forEach(table -> expected.putAll(statuses(single, request.only(List.of(table)))));
                assertThat(statuses(sifted, request.only(selection))).isEqualTo(expected);
                seen.addAll(expected.values());
                for (String table : selection) {
                    String rows = "select id, n from " + table + " order by id, n";
                    assertThat(sifted.rows(rows)).as(table).isEqualTo(single.rows(rows));
                }
            }
        }
        assertThat(seen).containsExactlyInAnyOrder(Status.SUCCEEDED, Status.UNCHANGED);
    }

    private static Map<String, Status> statuses(Sandbox sandbox, RunRequest request) {
        Map<String, Status> statuses = new TreeMap<>();
        sandbox.load(request).steps().forEach(step -> statuses.put(step.table(), step.status()));
        return statuses;
    }

    private static String name(int table) {
        return "bronze.t" + table;
    }

    private Consumer<Sandbox> define(int table, Random random) {
        if (table < FILES) {
            return file(table, 0)
                    .andThen(sandbox -> sandbox.project("smelter.yaml", "params: {more: {type: int, default: 0}}")
                            .project(
                                    "bronze/t" + table + ".yaml",
                                    "source: {file: t" + table + ".csv}\ncolumns: {id: int, n: int}"));
        }
        String header = HEADERS.get(random.nextInt(HEADERS.size()));
        headers.add(header);
        selects.add("from %s a join %s b on a.id = b.id%s"
                .formatted(
                        name(random.nextInt(table)),
                        name(random.nextInt(table)),
                        !header.contains("view") && random.nextBoolean() ? " where a.id > @more" : ""));
        return model(table, 0);
    }

    private Consumer<Sandbox> edit(int round, Random random) {
        int table = random.nextInt(TABLES);
        if (random.nextInt(4) == 0
                && (table < FILES || !headers.get(table - FILES).contains("view"))) {
            return sandbox -> sandbox.execute("delete from " + name(table));
        }
        return table < FILES ? file(table, round) : model(table, round);
    }

    private static Consumer<Sandbox> file(int table, int round) {
        String rows = IntStream.rangeClosed(1, round + 3)
                .mapToObj(id -> id + "," + round + "\n")
                .collect(joining());
        return sandbox -> sandbox.data("t" + table + ".csv", "id,n\n" + rows);
    }

    private Consumer<Sandbox> model(int table, int round) {
        String text = "/*---\n%s\n---*/\nselect a.id, max(a.n + b.n) + %d as n %s group by a.id"
                .formatted(headers.get(table - FILES), round, selects.get(table - FILES));
        return sandbox -> sandbox.project("bronze/t" + table + ".sql", text);
    }
}
