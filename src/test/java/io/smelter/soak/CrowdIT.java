package io.smelter.soak;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.Status;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.WebServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/** Two hundred clients start runs and poll them, while a large file is loaded again and again. */
class CrowdIT extends EngineSuite {
    private static final int CLIENTS = 200;
    private static final int RUNS_EACH = Soak.size(1, 3);
    private static final int TABLES = 10;

    private final List<Long> statusMicros = Collections.synchronizedList(new ArrayList<>());
    private final AtomicInteger refusals = new AtomicInteger();

    @Test
    void nobodyGetsAnErrorAndThoseWhoDoNotFitAreToldWhenToComeBack() {
        sandbox.variable("SMELTER_MAX_QUEUE", "50")
                .project(
                        "silver/heavy.yaml",
                        "source: {file: heavy.csv}\nkey: [id]\ncolumns: {id: int, name: text(30), amount: 'decimal(9,2)'}")
                .data(
                        "heavy.csv",
                        IntStream.range(0, Soak.size(100_000, 2_000_000))
                                .mapToObj(id -> id + ",name " + id + "," + id % 1000 + ".25")
                                .collect(joining("\n", "id,name,amount\n", "\n")));
        IntStream.range(0, TABLES).forEach(i -> sandbox.project("bronze/t" + i + ".sql", "select n from silver.gate"));
        try (WebServer gate = gateUntilTheQueueIsFull();
                Replica service = new Replica(Replica.command(sandbox)).awaitStart()) {
            assertThat(service.post("/api/tables/silver.gate/runs", "").status())
                    .isEqualTo(202);
            CompletableFuture<?> crowd = CompletableFuture.allOf(IntStream.range(0, CLIENTS)
                    .mapToObj(client ->
                            Soak.inBackground(() -> startAndPoll(service, "bronze.t" + client % TABLES, RUNS_EACH)))
                    .toArray(CompletableFuture[]::new));
            while (!crowd.isDone()) {
                startAndPoll(service, "silver.heavy", 1);
            }
            crowd.join();

            assertThat(gate.requests()).isNotEmpty();
            assertThat(refusals).hasPositiveValue();
            assertThat(service.stop().err()).doesNotContain("ERROR", "SEVERE");
            List<Long> times = statusMicros.stream().sorted().toList();
            Soak.report(
                    engine,
                    "%d runs, %d refused with 429; %d status answers, median %d ms, 99%% within %d ms"
                            .formatted(
                                    CLIENTS * RUNS_EACH,
                                    refusals.get(),
                                    times.size(),
                                    times.get(times.size() / 2) / 1000,
                                    times.get(times.size() * 99 / 100) / 1000));
        }
        assertThat(sandbox.value("select count(*) from etl.steps where table_name like 'bronze.%'"))
                .isEqualTo("" + CLIENTS * RUNS_EACH);
    }

    /** The clients' tables read this one. Without it, the workers may keep up. */
    private WebServer gateUntilTheQueueIsFull() {
        WebServer gate = new WebServer();
        gate.answers(request -> {
            Awaitility.await().atMost(Duration.ofMinutes(5)).until(() -> refusals.get() > 0);
            return WebServer.Answer.csv("n\n1\n");
        });
        sandbox.project("silver/gate.yaml", "source: {url: '" + gate.url("/") + "'}");
        return gate;
    }

    private boolean startAndPoll(Replica service, String table, int runs) {
        for (int run = 0; run < runs; run++) {
            String start = "/api/tables/" + table + "/runs";
            Replica.Answer answer = service.post(start, "");
            while (answer.status() == 429) {
                refusals.incrementAndGet();
                Soak.pause(Long.parseLong(answer.retryAfter().orElseThrow()) * Soak.size(200, 1000));
                answer = service.post(start, "");
            }
            assertThat(answer.status()).as(answer.body()).isEqualTo(202);
            assertThat(poll(service, "/api/runs/" + answer.json().get("id"))).isEqualTo(Status.SUCCEEDED);
        }
        return true;
    }

    private Status poll(Replica service, String run) {
        while (true) {
            long began = System.nanoTime();
            Replica.Answer answer = service.get(run);
            statusMicros.add((System.nanoTime() - began) / 1000);
            assertThat(answer.status()).as(answer.body()).isEqualTo(200);
            Status status = Status.of(answer.json().get("status").asText());
            if (status.isFinished()) {
                return status;
            }
            Soak.pause(1000);
        }
    }
}
