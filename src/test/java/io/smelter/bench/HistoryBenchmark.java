package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Browser;
import io.smelter.testing.PastRuns;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import io.smelter.testing.WideProject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The console's requests on 500 tables with 50,000 past runs, against the same tables with one page of runs. */
class HistoryBenchmark {
    private static final int FEW_RUNS = 50;
    private static final int MANY_RUNS = 50_000;
    private static final int WARM_UPS = 15;
    private static final int ROUNDS = 21;
    private static final int GRAPH_ROUNDS = 5;

    /** bronze.t0 is in every run, and gold.t9 in every 500th. No run has the trigger cli. */
    private static final List<String> REQUESTS = List.of(
            "/api/tables",
            "/api/tables/bronze.t0",
            "/api/tables/gold.t9",
            "/api/tables/bronze.t0/loads?limit=40",
            "/api/tables/gold.t9/loads?limit=40",
            "/api/runs/1",
            "/api/runs?limit=8",
            "/api/runs?limit=50",
            "/api/runs?limit=50&before=40",
            "/api/runs?limit=50&status=failed",
            "/api/runs?limit=50&trigger=cli",
            "/api/runs?limit=50&table=bronze.t0",
            "/api/runs?limit=50&table=gold.t9");

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void listsAndHistories(TestEngine engine, @TempDir Path few, @TempDir Path many) throws Exception {
        try (Sandbox young = WideProject.in(Bench.sandbox(engine, few));
                Sandbox aged = WideProject.in(Bench.sandbox(engine, many))) {
            PastRuns.seed(young, FEW_RUNS);
            PastRuns.seed(aged, MANY_RUNS);
            try (Service fresh = new Service(young);
                    Service old = new Service(aged)) {
                assertThat(old.get("/api/runs?limit=1").getInt("items[0].id")).isEqualTo(MANY_RUNS);
                assertThat(old.get("/api/tables").getList("items.status"))
                        .hasSize(WideProject.TABLES)
                        .containsOnly("succeeded");
                for (String request : REQUESTS) {
                    compare(engine, request, fresh.port(), old.port());
                }
                drawGraph(engine, fresh, old, few);
            }
        }
    }

    private void compare(TestEngine engine, String request, int freshPort, int oldPort) throws Exception {
        Stopwatch watch = new Stopwatch();
        for (int round = 0; round < WARM_UPS + ROUNDS; round++) {
            if (round == WARM_UPS) {
                watch.reset();
            }
            watch.time("fresh", () -> get(freshPort, request));
            watch.time(MANY_RUNS + " runs", () -> get(oldPort, request));
        }
        watch.report(request + " on " + engine, "fresh");
    }

    /** From a new page until all the tables are drawn, and a click on one shows its lineage. */
    private static void drawGraph(TestEngine engine, Service fresh, Service old, Path folder) throws Exception {
        Stopwatch watch = new Stopwatch();
        try (Browser browser = new Browser(folder)) {
            for (int round = 0; round < GRAPH_ROUNDS; round++) {
                watch.time("fresh", () -> useGraph(browser, fresh));
                watch.time(MANY_RUNS + " runs", () -> useGraph(browser, old));
            }
        }
        watch.report("The graph in Chromium on " + engine, "fresh");
    }

    private static void useGraph(Browser browser, Service service) {
        browser.open(service, "/");
        browser.awaitCount(".node", WideProject.TABLES);
        browser.click(".node");
        browser.awaitText(".inspector", "bronze.t0");
    }

    private void get(int port, String request) throws Exception {
        HttpResponse<String> answer = http.send(
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + request))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    }
}
