package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.PublicData;
import java.io.IOException;
import java.nio.file.Files;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** However a log of changes is cut into batches, and whatever is read again, the history is the same. */
class RandomHistoriesTest extends EngineSuite {
    private static final int KEYS = 60;
    private static final int DAYS = 12;
    private static final int BATCHES = 4;
    private static final LocalDate START = LocalDate.of(2026, 1, 1);
    private static final String DIMENSION = """
            source: {file: log.csv}
            write: merge
            key: [id]
            surrogate_key: sk
            changed_at: since
            deleted_when: op = 'D'
            missing: keep
            max_shrink: 100%%
            columns: {id: int, since: date, op: {store: false}, t0: {scd: 0}, t2: {scd: %d}, t3: {scd: 3}}
            """;

    /** A row of the log. It has a value for each type from 0 to 3. */
    private record Change(int id, int day, boolean deletes, List<String> values) {
        String csv() {
            return id + "," + START.plusDays(day) + "," + (deletes ? "D," : ",")
                    + String.join(",", values).replace("null", "") + "\n";
        }
    }

    /** One key's changes in order, and the plain answers about them. */
    private record Model(List<Change> changes) {
        List<String> values(int type) {
            return changes.stream()
                    .filter(change -> !change.deletes())
                    .map(change -> change.values().get(type))
                    .toList();
        }

        String last(int type) {
            return values(type).get(values(type).size() - 1);
        }

        String previous() {
            return values(3).stream()
                    .filter(value -> !value.equals(last(3)))
                    .reduce((earlier, later) -> later)
                    .orElse("null");
        }

        /** What every row of the key has. */
        String unversioned() {
            return String.join("|", values(0).get(0), last(1), last(3), previous());
        }

        boolean isDeleted() {
            return changes.get(changes.size() - 1).deletes();
        }

        String on(int day) {
            Change then = changes.stream()
                    .filter(change -> change.day() <= day)
                    .reduce((earlier, later) -> later)
                    .orElse(changes.get(0));
            return then.deletes() ? "Unknown" : then.values().get(2);
        }
    }

    @Test
    void randomHistoriesEqualAModel() {
        long seed = Long.getLong("smelter.seed", 5);
        Random random = new Random(seed);
        List<Model> models =
                IntStream.range(0, KEYS).mapToObj(id -> history(id, random)).toList();
        sandbox.project("gold/versioned.yaml", DIMENSION.formatted(2))
                .project("gold/flat.yaml", DIMENSION.formatted(1))
                .project("gold/probes.yaml", """
                        source: {file: probes.csv}
                        write: append
                        columns: {id: int, day: date}
                        lookups: {sk: {table: gold.versioned, match: {id: id}, as_of: day}}
                        """)
                .data(
                        "probes.csv",
                        "id,day\n"
                                + forEachKeyAndDay((id, day) -> id + "," + START.plusDays(day))
                                        .collect(joining("\n")));

        for (String batch : batches(models, random)) {
            // Rows with a mistyped year leave no trace, since rows of their keys follow them.
            String mistyped = batch.lines()
                    .filter(line -> random.nextInt(10) == 0)
                    .map(line -> line.substring(0, line.indexOf(',')) + ",2999-01-01,,x,x,x,x\n")
                    .collect(joining());
            Run run = sandbox.data("log.csv", "id,since,op,t0,t1,t2,t3\n" + mistyped + batch)
                    .load();
            assertThat(run.steps())
                    .flatMap(Step::warnings)
                    .as("seed %d", seed)
                    .allMatch(warning -> warning.contains("is in the future"));
            assertThat(sandbox.rows(
                            "select a.id from gold.versioned a join gold.versioned b on a.id = b.id and a.sk <> b.sk"
                                    + " where (a._valid_from < b._valid_to and b._valid_from < a._valid_to)"
                                    + " or (a._is_current = '1' and b._is_current = '1')"))
                    .as("seed %d", seed)
                    .isEmpty();
        }

        assertThat(sandbox.rows(
                        "select p.id, t2 from gold.probes p join gold.versioned v on v.sk = p.sk order by p.id, day"))
                .as("seed %d", seed)
                .isEqualTo(
                        forEachKeyAndDay((id, day) -> id + "|" + models.get(id).on(day))
                                .toList());
        assertThat(sandbox.rows(
                        "select t0, t1, t3, previous_t3, t2, _is_deleted from gold.flat where sk > 0 order by id"))
                .as("seed %d", seed)
                .isEqualTo(models.stream()
                        .map(model -> model.unversioned() + "|" + model.last(2) + "|" + model.isDeleted())
                        .toList());
        List<String> versions = sandbox.rows("select id, t0, t1, t3, previous_t3, t2, _is_current, _is_deleted"
                + " from gold.versioned where sk > 0 order by id, _valid_from");
        assertThat(versions)
                .as("seed %d", seed)
                .isEqualTo(models.stream()
                        .flatMap(model -> versions(model).stream())
                        .toList());
    }

    /** A source that holds each key's present row, whose time moves on, stands still, goes back or is in the future. */
    @Test
    void randomSnapshotsEqualAModelWhateverTheirTimes() {
        long seed = Long.getLong("smelter.seed", 5);
        Random random = new Random(seed);
        String merge = """
                source: {file: now.csv}
                write: merge
                key: [id]
                missing: delete
                max_shrink: 100%
                columns: {id: int, since: date}
                """;
        sandbox.project("gold/versioned.yaml", merge + "surrogate_key: sk\nscd: 2\nchanged_at: since")
                .project("gold/flat.yaml", merge + "latest_by: since")
                .project("gold/facts.yaml", """
                        source: {file: facts.csv}
                        write: merge
                        key: [id, round]
                        columns: {id: int, round: int}
                        lookups: {sk: {table: gold.versioned, match: {id: id}}}
                        """)
                .project("gold/copy.sql", """
                        /*---
                        extract: {cursor: _load_id}
                        write: merge
                        key: [sk]
                        ---*/ select sk, since, _valid_from as starts, _valid_to as ends, _load_id from gold.versioned""");
        Map<Integer, String> present = new TreeMap<>();
        Map<Integer, LocalDate> times = new TreeMap<>();
        Map<Integer, List<String>> versions = new TreeMap<>();
        List<String> facts = new ArrayList<>();
        List<String> closed = List.of();
        for (int round = 0; round < 2 * BATCHES; round++) {
            for (int id = 0; id < KEYS; id++) {
                String city = List.of("a", "b", "c").get(random.nextInt(3));
                LocalDate moved = START.minusYears(5).plusDays(round);
                times.put(
                        id,
                        switch (random.nextInt(6)) {
                            case 0 -> times.getOrDefault(id, moved);
                            case 1 -> moved.minusDays(random.nextInt(5));
                            case 2 -> moved.plusYears(900L + random.nextInt(3));
                            default -> moved;
                        });
                if (random.nextInt(6) == 0) {
                    present.remove(id);
                    continue;
                }
                if (!city.equals(present.put(id, city))) {
                    versions.computeIfAbsent(id, key -> new ArrayList<>()).add(id + "|" + city);
                }
                facts.add(round + "|" + id + "|" + city);
            }
            List<String> rows = present.keySet().stream()
                    .map(id -> id + "|" + present.get(id) + "|" + times.get(id))
                    .toList();
            sandbox.data("now.csv", "id,city,since\n" + String.join("\n", rows).replace('|', ','))
                    .data(
                            "facts.csv",
                            "round,id,seen\n" + String.join("\n", facts).replace('|', ','))
                    .load();

            String as = "seed " + seed + ", round " + round;
            assertThat(sandbox.rows("select id, city, since from gold.flat order by id"))
                    .as(as)
                    .isEqualTo(rows)
                    .isEqualTo(
                            sandbox.rows(
                                    "select id, city, since from gold.versioned where sk > 0 and _is_current = '1' order by id"));
            assertThat(sandbox.rows("select id, city from gold.versioned where sk > 0 order by id, sk"))
                    .as(as)
                    .isEqualTo(versions.values().stream().flatMap(List::stream).toList());
            assertThat(sandbox.rows("select a.id from gold.versioned a join gold.versioned b on a.id = b.id"
                            + " where a._valid_to < a._valid_from or (a.sk < b.sk and b._valid_from < a._valid_to)"))
                    .as(as)
                    .isEmpty();
            List<String> closedNow = sandbox.rows(
                    "select sk, city, _valid_from, _valid_to from gold.versioned where _valid_to < '2900-01-01'");
            assertThat(closedNow.containsAll(closed)).as(as).isTrue();
            closed = closedNow;
            assertThat(sandbox.rows("select round, f.id, city from gold.facts f join gold.versioned v on v.sk = f.sk"
                            + " order by round, f.id"))
                    .as(as)
                    .isEqualTo(facts);
            assertThat(sandbox.rows("select sk, since, starts, ends from gold.copy order by sk"))
                    .as(as)
                    .isEqualTo(
                            sandbox.rows("select sk, since, _valid_from, _valid_to from gold.versioned order by sk"));
        }
    }

    private static List<String> versions(Model model) {
        List<String> spans = new ArrayList<>();
        for (int day = 0; day < DAYS; day++) {
            if (!model.on(day).equals("Unknown") && (day == 0 || !model.on(day).equals(model.on(day - 1)))) {
                spans.add(model.on(day));
            }
        }
        return IntStream.range(0, spans.size())
                .mapToObj(i -> model.changes().get(0).id() + "|" + model.unversioned() + "|" + spans.get(i) + "|"
                        + (i < spans.size() - 1 ? "false|false" : !model.isDeleted() + "|" + model.isDeleted()))
                .toList();
    }

    private static Stream<String> forEachKeyAndDay(BiFunction<Integer, Integer, String> text) {
        return IntStream.range(0, KEYS * DAYS).mapToObj(i -> text.apply(i / DAYS, i % DAYS));
    }

    private static Model history(int id, Random random) {
        List<String> choices = List.of("a", "a", "a", "A", "a ", "null");
        List<Change> changes = new ArrayList<>();
        for (int day = random.nextInt(3); day < DAYS; day += 1 + random.nextInt(3)) {
            List<String> values =
                    random.ints(4, 0, choices.size()).mapToObj(choices::get).toList();
            changes.add(new Change(id, day, !changes.isEmpty() && random.nextInt(4) == 0, values));
        }
        return new Model(changes);
    }

    /** Each key's changes are cut at places of its own, and a batch has a third of the earlier rows again. */
    private static List<String> batches(List<Model> models, Random random) {
        List<List<Change>> batches =
                Stream.<List<Change>>generate(ArrayList::new).limit(BATCHES).toList();
        for (Model model : models) {
            int[] arrivals =
                    random.ints(model.changes().size(), 0, BATCHES).sorted().toArray();
            for (int i = 0; i < arrivals.length; i++) {
                for (int batch = arrivals[i]; batch < BATCHES; batch++) {
                    if (batch == arrivals[i] || random.nextInt(3) == 0) {
                        batches.get(batch).add(model.changes().get(i));
                    }
                }
            }
        }
        batches.forEach(batch -> Collections.shuffle(batch, random));
        return batches.stream()
                .map(batch -> batch.stream().map(Change::csv).collect(joining()))
                .toList();
    }

    @Test
    void adventureWorksPricesGiveTheSameVersionsInOneBatchAndInMany() throws IOException {
        List<String> lines =
                Files.readAllLines(PublicData.folder("adventureworks").resolve("ProductListPriceHistory.csv"));
        String definition = """
                source: {file: %s.tsv, header: false}
                write: merge
                key: [id]
                changed_at: starts
                missing: keep
                columns: {id: int, starts: date, ends: datetime, price: {type: money, scd: 2}, modified: datetime}
                """;
        sandbox.project("gold/whole.yaml", definition.formatted("whole"))
                .project("gold/parts.yaml", definition.formatted("parts"))
                .data("whole.tsv", String.join("\n", lines))
                .load("gold.whole");
        Map<String, List<String>> byStart = lines.stream()
                .collect(Collectors.groupingBy(line -> line.split("\t", -1)[1], TreeMap::new, Collectors.toList()));
        byStart.values()
                .forEach(part ->
                        sandbox.data("parts.tsv", String.join("\n", part)).load("gold.parts"));

        String versions =
                "select id, starts, ends, price, _valid_from, _valid_to, _is_current from gold.%s order by id, _valid_from";
        assertThat(byStart).hasSizeGreaterThan(2);
        assertThat(sandbox.rows(versions.formatted("parts")))
                .hasSize(387)
                .isEqualTo(sandbox.rows(versions.formatted("whole")));
        assertThat(sandbox.rows("select price, _valid_to from gold.whole where id = 707 order by _valid_from"))
                .containsExactly("33.6442|2013-05-30T00:00:00", "34.9900|9999-12-31T00:00:00");
    }
}
