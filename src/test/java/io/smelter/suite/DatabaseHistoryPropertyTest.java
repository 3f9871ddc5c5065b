package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.ImitatedServer;
import io.smelter.testing.Relay;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestEngine.Feature;
import java.io.IOException;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** After any history of changes, failures and reruns of a database source, each way of loading gives what a model gives. */
class DatabaseHistoryPropertyTest extends EngineSuite {
    private static final int KEYS = 12;
    /** Less than the default lookback. */
    private static final int MINUTES_LATE = 4;

    private record Row(int n, boolean isGone, @Nullable LocalDateTime seen) {
        boolean passesFilter() {
            return n % 3 != 0;
        }
    }

    /** What a successful load does to the rows that a table knows of. */
    private enum Memory {
        /** It has the source's rows and no others. */
        EXACT,
        /** It never learns of a row's removal. */
        KEEPS,
        KEEPS_UNTIL_REFRESH,
        KEEPS_FIRST
    }

    private record Mode(String name, String source, String definition, Memory memory, Predicate<Row> shows) {}

    private static final String MERGE = "write: merge\nkey: [id]\n";
    private static final String CURSOR = "extract: {cursor: seen}\n";
    private static final String FILTER = "where: n % 3 <> 0\n";
    private static final List<Mode> MODES = List.of(
            new Mode(
                    "flagged",
                    "item",
                    MERGE + CURSOR + "deleted_when: gone = 1\nmissing: keep",
                    Memory.KEEPS,
                    row -> !row.isGone()),
            new Mode(
                    "pruned",
                    "item",
                    MERGE + CURSOR + FILTER + "missing: delete",
                    Memory.KEEPS_UNTIL_REFRESH,
                    Row::passesFilter),
            new Mode("appended", "item", "write: append\nkey: [id]\n" + CURSOR, Memory.KEEPS_FIRST, row -> true),
            new Mode("windowed", "recent", "write: window\n" + CURSOR, Memory.EXACT, row -> true),
            new Mode(
                    "versioned",
                    "item",
                    MERGE + "extract: {cursor: rv}\nmissing: delete",
                    Memory.KEEPS_UNTIL_REFRESH,
                    row -> true),
            new Mode("captured", "item", MERGE + FILTER + "extract: {cdc: dbo_item}", Memory.EXACT, Row::passesFilter),
            new Mode(
                    "tracked",
                    "item",
                    MERGE + "extract: change_tracking\ndeleted_when: gone = 1",
                    Memory.EXACT,
                    row -> !row.isGone()));

    private final Map<String, Map<Integer, Row>> sources = Map.of("item", new TreeMap<>(), "recent", new TreeMap<>());
    private final Map<String, Map<Integer, Row>> known = new HashMap<>();
    private LocalDateTime clock = LocalDateTime.of(2020, 1, 1, 0, 0);
    private Random random;

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void everyModeFollowsItsModel(long seed) throws IOException {
        random = new Random(seed);
        try (ImitatedServer server = new ImitatedServer();
                Relay relay = new Relay(server.reader().url())) {
            sources.keySet()
                    .forEach(name -> server.owner()
                            .execute("create table dbo." + name
                                    + " (id int primary key, n int, gone int, seen timestamp)"));
            server.addRowVersion("item");
            server.follow("item");
            define(relay);
            int rounds = engine.has(Feature.EMBEDDED) ? 12 : 3;
            for (int round = 1; round <= rounds; round++) {
                server.owner()
                        .execute(Stream.generate(this::change)
                                .limit(random.nextInt(16))
                                .toArray(String[]::new));
                if (random.nextInt(8) == 0) {
                    server.cleanUp("item");
                }
                run(relay, round == rounds);
                for (Mode mode : MODES) {
                    compare(mode, "seed " + seed + ", round " + round);
                }
            }
            assertThat(known).hasSameSizeAs(MODES);
        }
    }

    private void define(Relay relay) {
        sandbox.project(
                "smelter.yaml", new SourceDatabase(relay.url()).settings() + "params: {fail: {type: int, default: 0}}");
        MODES.forEach(mode -> sandbox.project(
                "bronze/" + mode.name() + ".yaml",
                "source: {connection: erp, table: dbo." + mode.source()
                        + "}\nretries: 0\nchecks: [{query: select 1 as x where @fail = 1}]\n" + mode.definition()));
    }

    /** Makes one change in the model, and gives its SQL. */
    private String change() {
        clock = clock.plusMinutes(random.nextInt(3));
        String table = random.nextInt(3) == 0 ? "recent" : "item";
        Map<Integer, Row> rows = sources.get(table);
        int id = random.nextInt(KEYS);
        // A window sees changes to recent rows only.
        while (table.equals("recent")
                && rows.containsKey(id)
                && rows.get(id).seen() != null
                && rows.get(id).seen().isBefore(clock.minusMinutes(MINUTES_LATE))) {
            id++;
        }
        Row before = rows.remove(id);
        if (before != null && random.nextInt(3) == 0) {
            return "delete from dbo.%s where id = %d".formatted(table, id);
        }
        int other = random.nextInt(KEYS);
        int newId = random.nextInt(5) == 0 && !rows.containsKey(other) ? other : id;
        Row row = new Row(random.nextInt(100), random.nextInt(4) == 0, stamp());
        rows.put(newId, row);
        String values = "(%d, %d, %d, %s)"
                .formatted(newId, row.n(), row.isGone() ? 1 : 0, row.seen() == null ? "null" : "'" + row.seen() + "'");
        return before == null
                ? "insert into dbo.%s (id, n, gone, seen) values %s".formatted(table, values)
                : "update dbo.%s set (id, n, gone, seen) = %s where id = %d".formatted(table, values, id);
    }

    private @Nullable LocalDateTime stamp() {
        return switch (random.nextInt(10)) {
            case 0 -> null;
            case 1 -> clock.plusYears(500);
            default -> clock.minusMinutes(random.nextInt(MINUTES_LATE + 1));
        };
    }

    private void run(Relay relay, boolean isLast) {
        int mishap = isLast ? -1 : random.nextInt(8);
        boolean failsCheck = mishap == 0;
        boolean losesConnection = mishap == 1;
        if (losesConnection) {
            relay.dropAfter(random.nextInt(16_000));
        }
        RunRequest request = RunRequest.EVERYTHING
                .with()
                .force(true)
                .fullRefresh(random.nextInt(6) == 0)
                .dryRun(mishap == 2)
                .params(Map.of("fail", failsCheck ? "1" : "0"))
                .build();
        Run run = sandbox.run(request);
        relay.mend();
        for (Mode mode : MODES) {
            Step step = step(run, "bronze." + mode.name());
            if (step.status() != Status.SUCCEEDED) {
                assertThat(failsCheck || (losesConnection && step.error().contains("The connection 'erp'")))
                        .as(step.error())
                        .isTrue();
            } else if (!request.dryRun()) {
                remember(mode, request.fullRefresh() || step.reads().startsWith("everything"));
            }
        }
    }

    private void remember(Mode mode, boolean readAll) {
        Map<Integer, Row> rows = known.computeIfAbsent(mode.name(), name -> new TreeMap<>());
        if (mode.memory() == Memory.EXACT || (mode.memory() == Memory.KEEPS_UNTIL_REFRESH && readAll)) {
            rows.clear();
        }
        sources.get(mode.source()).forEach(mode.memory() == Memory.KEEPS_FIRST ? rows::putIfAbsent : rows::put);
    }

    private void compare(Mode mode, String when) {
        if (known.containsKey(mode.name())) {
            assertThat(sandbox.rows("select id, n from bronze." + mode.name() + " order by id"))
                    .as(mode.name() + ", " + when)
                    .isEqualTo(known.get(mode.name()).entrySet().stream()
                            .filter(entry -> mode.shows().test(entry.getValue()))
                            .map(entry ->
                                    entry.getKey() + "|" + entry.getValue().n())
                            .toList());
        }
    }
}
