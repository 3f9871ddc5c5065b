package io.smelter.chart;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import io.restassured.RestAssured;
import io.restassured.path.json.JsonPath;
import io.smelter.testing.Launcher;
import io.smelter.testing.Launcher.Result;
import io.smelter.testing.WebServer;
import io.smelter.testing.WebServer.Answer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The chart's service and its CronJob's command, run as processes with the variables that their pods would get. */
class ChartIT {
    private static Release release;
    private static Launcher service;
    private static String url;
    private static Path data;

    @BeforeAll
    static void install(@TempDir Path folder) throws IOException {
        assumeTrue(Release.canRender(), "There is no helm on the PATH.");
        release = Release.of("embedded-values.yaml");
        release.mountProject(folder.resolve("project"));
        data = Files.createDirectory(folder.resolve("data"));
        ProcessBuilder command = new ProcessBuilder(Launcher.SCRIPT.toString(), "serve", "--host=127.0.0.1", "--port=0")
                .directory(folder.toFile());
        command.command().addAll(List.of("--project=project", "--data=data", "--warehouse=warehouse.duckdb"));
        command.environment().putAll(release.serviceVariables());
        service = Launcher.start(command);
        url = service.awaitLog("Listening on (http://[\\d.:]+)").group(1);
    }

    @AfterAll
    static void uninstall() {
        if (service != null) {
            try (Launcher running = service) {
                running.stop();
            }
        }
    }

    @Test
    void aJobSucceedsWithItsRunAndItsValuesStayText() {
        Result job = job("first", Map.of());

        assertThat(job.exit()).as(job.out()).isZero();
        assertThat(job.out() + job.err()).doesNotContain(release.token("cron"));
        assertThat(read("/api/tables/silver.notes/rows").getString("items[0].note"))
                .isEqualTo("it's \"$(TOKEN)\" $$ $TOKEN `id` {{ .Release.Name }} \\n é\n; exit 0");
    }

    @Test
    void aJobFailsWithItsRunAndItsNextPodStartsNoOther() throws IOException {
        Map<String, String> orders = Map.of("RUN_OPTIONS", "{\"select\": [\"bronze.orders\"]}");
        Result failed = job("second", orders);
        Files.writeString(data.resolve("orders.csv"), "id\n1\n");

        Result retried = job("second", orders);
        Result next = job("third", orders);

        assertThat(failed.exit()).isOne();
        assertThat(failed.out()).contains("orders.csv");
        assertThat(retried).isEqualTo(failed);
        assertThat(next.exit()).as(next.out()).isZero();
        assertThat(read("/api/runs?table=bronze.orders").getList("items.status"))
                .containsExactly("succeeded", "failed");
    }

    @Test
    void aRefusalFailsTheJobAtOnceWithItsCause() {
        Result job = job("fourth", Map.of("RUN_OPTIONS", "{\"select\": [\"bronze.odrers\"]}"));

        assertThat(job.exit()).isEqualTo(2);
        assertThat(job.out()).contains("odrers");
    }

    @Test
    void onlyAnAnswerThatNamesTheRunEndsTheJob() {
        try (WebServer proxy = new WebServer()) {
            proxy.answersInTurn(
                    fromProxy(429),
                    fromProxy(200),
                    fromProxy(504),
                    Answer.status(504).with("Location", "/api/runs/7"),
                    fromProxy(404),
                    fromProxy(503),
                    Answer.status(424).with("Location", "/api/runs/7"));

            Result job = job("fifth", Map.of("SERVICE_URL", proxy.url("")));

            assertThat(job.exit()).isOne();
            assertThat(proxy.requests())
                    .hasSize(7)
                    .allMatch(request -> "job-fifth".equals(request.headers().getFirst("Idempotency-Key")));
        }
    }

    @Test
    void aJobThatHearsNothingGivesUpAndNeverShowsItsToken() {
        try (WebServer proxy = new WebServer()) {
            List<String> commands = new CopyOnWriteArrayList<>();
            proxy.answers(request -> {
                ProcessHandle.current()
                        .descendants()
                        .forEach(process -> process.info().commandLine().ifPresent(commands::add));
                return fromProxy(502);
            });

            Result job = job("sixth", Map.of("SERVICE_URL", proxy.url(""), "GIVE_UP_AFTER_SECONDS", "0"));

            assertThat(job.exit()).isEqualTo(3);
            assertThat(String.join("\n", commands)).contains("job-sixth").doesNotContain(release.token("cron"));
        }
    }

    @Test
    void aFileHasOnePodAtATimeAndSqlServerSeveral() {
        JsonNode embedded = release.get("Deployment").get("spec");
        JsonNode shared = Release.of("sqlserver-values.yaml").get("Deployment").get("spec");

        assertThat(embedded.at("/strategy/type").asText()).isEqualTo("Recreate");
        assertThat(embedded.findValuesAsText("claimName")).contains("smelter-warehouse");
        assertThat(shared.get("replicas").asInt()).isEqualTo(3);
        assertThat(shared.findValuesAsText("claimName")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            replicas=2                                        | Only one process
            replica=1                                         | replica
            warehouse.url=jdbc:sqlserver://a;password=hunter2 | envSecrets
            env.SMELTER_WAREHOUSE=elsewhere.duckdb            | Take it out of env
            cronJobs.a.schedule=@daily,tokens.cron=viewer     | operator or data
            cronJobs.a.schedule=@daily,cronJobs.a.run.params.n=1 | string
            """)
    void valuesThatWouldNotWorkAreRefused(String setting, String message) {
        Result rendered = Release.helmTemplate("--set", setting);

        assertThat(rendered.exit()).isOne();
        assertThat(rendered.err()).contains(message).doesNotContain("hunter2");
    }

    private static Answer fromProxy(int status) {
        return Answer.status(status).with("Retry-After", "0");
    }

    private static Result job(String uid, Map<String, String> changed) {
        ProcessBuilder pod = release.cronJobPod(uid);
        pod.environment().put("SERVICE_URL", url);
        pod.environment().putAll(changed);
        return Launcher.run(pod);
    }

    private static JsonPath read(String path) {
        return RestAssured.given()
                .header("Authorization", "Bearer " + release.token("admin"))
                .get(url + path)
                .then()
                .statusCode(200)
                .extract()
                .jsonPath();
    }
}
