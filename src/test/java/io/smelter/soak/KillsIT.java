package io.smelter.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import io.smelter.app.Pushes;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.sql.Json;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Relay;
import io.smelter.testing.Sandbox;
import io.smelter.warehouse.Address;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Loads day after day while services are killed and connections dropped, and compares with loads that were left alone. */
class KillsIT extends EngineSuite {
    private static final int KILLS = Integer.getInteger("kills", Soak.size(3, 200));
    /** Of the tables that leave a day's run more to do. */
    private static final Pattern STEP_ENDED =
            Pattern.compile("Run \\d+: (bronze\\.(?!pushed)|silver\\.)\\w+ succeeded");

    private static final Pattern RUN_ENDED = Pattern.compile("Run \\d+ succeeded");
    private static final int MOST_STEPS_OF_A_LIFE = 3;
    private static final int MILLIS_TO_START = 2000;

    /** The loads that one kill interrupted are reclaimed together. */
    private static final Pattern RECLAIMED = Pattern.compile("(?m)(^.*was interrupted, and is.*\\n)+");

    private final List<Replica> replicas = new CopyOnWriteArrayList<>();
    private final List<Relay> relays = new ArrayList<>();
    private final Random random = new Random(KILLS);
    private int drops;
    private long recoveries;

    @AfterEach
    void killAll() throws IOException {
        replicas.forEach(Replica::close);
        for (Relay relay : relays) {
            relay.close();
        }
    }

    @Test
    void theTablesEqualACleanLoads(@TempDir Path folder) throws IOException {
        EveryWriteMode.in(sandbox).variable("SMELTER_DEAD_AFTER_SECONDS", "4");
        if (sandbox.options().warehouse() instanceof Address.Server server) {
            relays.addAll(List.of(new Relay(server.url()), new Relay(server.url())));
        }
        IntStream.range(0, Math.max(1, relays.size())).forEach(i -> replicas.add(start(i)));
        List<JsonNode> days = new ArrayList<>(List.of(loadDay(0)));

        long began = System.nanoTime();
        CompletableFuture<Boolean> havoc = Soak.inBackground(this::wreakHavoc);
        while (!havoc.isDone()) {
            days.add(loadDay(days.size()));
        }
        havoc.join();
        long seconds = Duration.ofNanos(System.nanoTime() - began).toSeconds();
        days.add(loadDay(days.size()));
        replicas.forEach(this::kill);

        try (Sandbox clean = EveryWriteMode.in(new Sandbox(engine, folder))) {
            for (int day = 0; day < days.size(); day++) {
                requireSame(days.get(day), loadCleanly(clean, day), day);
            }
            EveryWriteMode.COLUMNS.forEach(
                    (table, columns) -> requireSameRows(clean, "select " + columns + " from " + table));
            requireSameRows(clean, "select table_name, count(*) from etl.rejects group by table_name");
        }
        Soak.report(
                engine,
                "%d kills and %d drops of all connections in %d s and %d days; %d recoveries, in which steps were begun again %s times and %s scripts reported"
                        .formatted(
                                KILLS,
                                drops,
                                seconds,
                                days.size(),
                                recoveries,
                                sandbox.value("select coalesce(sum(attempt - 1), 0) from etl.steps where attempt > 1"),
                                sandbox.value(
                                        "select count(*) from etl.steps where status = 'failed' and table_name = 'gold.script'")));
        // A handful of kills may all fall between two loads.
        assertThat(recoveries).isGreaterThanOrEqualTo(KILLS < 10 ? 0 : KILLS / 2);
    }

    private Replica start(int number) {
        ProcessBuilder command = Replica.command(sandbox);
        if (!relays.isEmpty()) {
            command.environment().put("SMELTER_WAREHOUSE", relays.get(number).url());
        }
        return new Replica(command);
    }

    /** Of ten kills, one falls on a start-up or a recovery, one on a push or a run's start, and the rest among the loads. */
    private boolean wreakHavoc() {
        try {
            int victim = 0;
            for (int kill = 0; kill < KILLS; kill++) {
                if (kill % 10 == 2) {
                    Soak.pause(random.nextLong(MILLIS_TO_START));
                } else if (kill % 10 == 6) {
                    victim = awaitFirstToLog(RUN_ENDED, 1);
                } else {
                    victim = awaitFirstToLog(STEP_ENDED, 1 + random.nextInt(MOST_STEPS_OF_A_LIFE / replicas.size()));
                }
                kill(replicas.get(victim));
                if (!relays.isEmpty() && kill % 2 == 0) {
                    relays.get(1 - victim).cut();
                    relays.get(1 - victim).mend();
                    drops++;
                }
                replicas.set(victim, start(victim));
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Which replica is the first to log so many more. It is given a moment, to be anywhere in what follows. */
    private int awaitFirstToLog(Pattern lines, int more) {
        long[] before =
                replicas.stream().mapToLong(replica -> count(lines, replica)).toArray();
        int loading = await().atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(10))
                .until(
                        () -> IntStream.range(0, before.length)
                                .filter(i -> count(lines, replicas.get(i)) >= before[i] + more)
                                .findFirst(),
                        OptionalInt::isPresent)
                .orElseThrow();
        Soak.pause(random.nextLong(80));
        return loading;
    }

    private void kill(Replica replica) {
        // First, since closing deletes the log, and reading it takes a moment.
        ProcessHandle.of(replica.pid()).ifPresent(ProcessHandle::destroyForcibly);
        recoveries += count(RECLAIMED, replica);
        replica.close();
    }

    private static long count(Pattern lines, Replica replica) {
        return lines.matcher(replica.log()).results().count();
    }

    private JsonNode loadDay(int day) {
        EveryWriteMode.writeSources(sandbox, day);
        insist(
                "/api/tables/" + EveryWriteMode.PUSHED + "/data?wait=5s",
                EveryWriteMode.csv(day),
                "text/csv",
                day,
                Set.of(200));
        return insist(
                "/api/runs?wait=5s", "{\"params\": {\"day\": " + day + "}}", "application/json", day, Set.of(200, 424));
    }

    /** As a careful client does: the same key again, at any replica, until there is an answer. */
    private JsonNode insist(String path, String body, String type, int day, Set<Integer> enough) {
        Instant deadline = Instant.now().plus(Duration.ofMinutes(30));
        for (int i = 0; Instant.now().isBefore(deadline); i++) {
            try {
                Replica.Answer answer = replicas.get(i % replicas.size())
                        .post(path, body, "Content-Type", type, "Idempotency-Key", "day " + day);
                assertThat(answer.status()).as(answer.body()).isIn(200, 424, 502, 503, 504);
                if (enough.contains(answer.status())) {
                    return answer.json();
                }
            } catch (UncheckedIOException e) {
                Soak.pause(50);
            }
        }
        throw new AssertionError("Day " + day + " was never loaded by " + path);
    }

    private static Run loadCleanly(Sandbox clean, int day) {
        EveryWriteMode.writeSources(clean, day);
        clean.smelter()
                .pushes()
                .push(
                        new Pushes.Request(EveryWriteMode.PUSHED, "text/csv", null, false, false),
                        new ByteArrayInputStream(EveryWriteMode.csv(day).getBytes(StandardCharsets.UTF_8)),
                        null)
                .finished()
                .join();
        return clean.load(RunRequest.EVERYTHING.withParams(Map.of("day", String.valueOf(day))));
    }

    private void requireSame(JsonNode harassed, Run clean, int day) {
        for (JsonNode step : harassed.get("steps")) {
            String table = step.get("table").asText();
            Status status = Status.of(step.get("status").asText());
            if (table.equals(EveryWriteMode.SCRIPT)) {
                assertThat(sandbox.rows("select n from gold.script_log where n = " + day))
                        .as("day %d: %s", day, step)
                        .hasSizeBetween(status == Status.SUCCEEDED ? 1 : 0, 1);
            } else {
                assertThat(status)
                        .as("day %d: %s", day, step)
                        .isEqualTo(step(clean, table).status());
                assertThat(Json.read(step.get("rows").toString(), new TypeReference<RowCounts>() {}))
                        .as("day %d: %s", day, step)
                        .isEqualTo(step(clean, table).rows());
            }
        }
    }

    private void requireSameRows(Sandbox clean, String select) {
        assertThat(sandbox.rows(select).stream().sorted().toList())
                .as(select)
                .isNotEmpty()
                .isEqualTo(clean.rows(select).stream().sorted().toList());
    }
}
