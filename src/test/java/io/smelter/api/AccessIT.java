package io.smelter.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import io.restassured.path.json.JsonPath;
import io.restassured.response.Response;
import io.restassured.specification.RequestSpecification;
import io.smelter.api.security.Role;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import io.smelter.testing.WebServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A service with tokens. Every value of its data, and every secret, has a word in it that must not get out. */
@ParameterizedClass(name = "{0}")
@EnumSource(TestEngine.class)
class AccessIT {
    private static final String VALUE = "Quokka";
    private static final String SECRET = "Wombat";

    private static WebServer web;
    private static Sandbox sandbox;
    private static Service service;
    private static long failedRun;

    @Parameter
    TestEngine engine;

    private record Endpoint(String method, String path) {
        /** Stated apart from the product's own annotations. */
        Role needs() {
            if (path.matches(".*/(rows|rejects)")) {
                return Role.DATA;
            }
            return method.equals("GET") || path.equals("/api/plan") ? Role.VIEWER : Role.OPERATOR;
        }

        Response call(RequestSpecification request) {
            String table = path.endsWith("/data") ? "bronze.pushed" : "bronze.people";
            String url =
                    path.replace("{table}", table).replace("{layer}", "bronze").replace("{id}", "" + failedRun);
            if (path.endsWith("/data")) {
                request.contentType("text/csv").body("id\n" + VALUE + "\n");
            } else if (method.equals("PUT")) {
                request.body("{\"value\": 1}");
            }
            boolean waits = method.equals("POST") && path.matches(".*/(runs|retry)");
            return request.request(method, url + (waits ? "?wait=3m" : ""));
        }
    }

    @BeforeParameterizedClassInvocation
    static void startService(TestEngine engine, @TempDir Path folder) {
        web = new WebServer();
        web.answers(request -> WebServer.Answer.status(403));
        sandbox = new Sandbox(engine, folder)
                .variable(
                        "SMELTER_TOKENS",
                        "vera:viewer:%s,otto:operator:%s,dana:data:%s"
                                .formatted(secretOf(Role.VIEWER), secretOf(Role.OPERATOR), secretOf(Role.DATA)))
                .variable("SMELTER_LOG_FORMAT", "json")
                .variable("SMELTER_MASK_KEY", SECRET + "-mask-key-of-some-length")
                .variable("HOOK", web.url("/hooks/" + SECRET))
                .variable("FEED", web.url("/feed.csv?api_key=" + SECRET))
                .project("smelter.yaml", """
                        notify: [{url: "${HOOK}"}]
                        connections: {erp: {url: "jdbc:nosuch://erp/db?password=%s", password: %<s}}
                        """.formatted(SECRET))
                .project("bronze/people.yaml", """
                        source: {file: people.csv}
                        extract: {cursor: id}
                        write: merge
                        key: [id]
                        columns: {id: int, name: text, age: int}
                        max_rejects: 1
                        checks: [{expect: age < 18, severity: warn}]
                        """)
                .data("people.csv", "id,name,age\n1,%s,40\n2,Ann,%<s\n".formatted(VALUE))
                .project("bronze/pushed.yaml", "source: push\nwrite: append\ncolumns: {id: int}")
                .project("bronze/feed.yaml", "source: {url: \"${FEED}\"}")
                .project("bronze/erp.yaml", "source: {connection: erp, table: orders}")
                .project("silver/numbers.sql", "select cast(name as int) as number from bronze.people");
        service = new Service(sandbox);
        failedRun = as(Role.DATA)
                .post("/api/runs?wait=3m")
                .then()
                .statusCode(424)
                .extract()
                .jsonPath()
                .getLong("id");
    }

    @AfterParameterizedClassInvocation
    @SuppressWarnings("try")
    static void stopService() {
        try (WebServer closedLast = web;
                Sandbox closedNext = sandbox;
                Service closedFirst = service) {
            if (service != null) {
                assertThat(service.log()).doesNotContain(VALUE, SECRET);
            }
        } finally {
            service = null;
            sandbox = null;
            web = null;
        }
    }

    private static String secretOf(Role role) {
        return SECRET + "-0123456789-" + role;
    }

    private static RequestSpecification as(Role role) {
        return service.request().header("Authorization", "Bearer " + secretOf(role));
    }

    private static List<Endpoint> endpoints() {
        Map<String, Map<String, Object>> paths =
                service.get("/q/openapi?format=json").getMap("paths");
        return paths.entrySet().stream()
                .flatMap(path -> path.getValue().keySet().stream()
                        .map(method -> new Endpoint(method.toUpperCase(Locale.ROOT), path.getKey())))
                .toList();
    }

    @Test
    void everyEndpointAdmitsItsRolesAndNobodyElse() {
        assertThat(endpoints()).contains(new Endpoint("GET", "/q/metrics")).hasSizeGreaterThan(15);
        for (Endpoint endpoint : endpoints()) {
            Response anonymous = endpoint.call(service.request());
            Response stranger = endpoint.call(service.request().header("Authorization", "Bearer " + SECRET));
            assertThat(List.of(anonymous, stranger)).as("%s", endpoint).allSatisfy(answer -> {
                assertThat(answer.statusCode()).isEqualTo(401);
                assertThat(answer.header("WWW-Authenticate")).startsWith("Bearer ");
                assertThat(answer.asString())
                        .contains("\"code\":\"UNAUTHENTICATED\"")
                        .doesNotContain(VALUE, SECRET);
            });
            for (Role role : Role.values()) {
                Response answer = endpoint.call(as(role));
                String body = answer.asString();
                String what = endpoint + " as " + role + ": " + body;
                if (role.includes(endpoint.needs())) {
                    assertThat(answer.statusCode()).as(what).isIn(200, 409, 424);
                } else {
                    assertThat(answer.statusCode()).as(what).isEqualTo(403);
                    assertThat(body).contains("\"code\":\"FORBIDDEN\"", "needs the role '" + endpoint.needs() + "'");
                }
                assertThat(body).as(what).doesNotContain(SECRET).doesNotContain(role == Role.DATA ? SECRET : VALUE);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/",
                "/index.html",
                "/console/main.js",
                "/q/openapi.json",
                "/q/health",
                "/q/health/ready",
                "/q/health/live",
                "/q/openapi",
                "/q/swagger-ui/"
            })
    void probesAndPagesAreOpen(String path) {
        service.request().get(path).then().statusCode(200);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/api/nothing",
                "/q/health/../metrics",
                "/console/../api/me",
                "/q/healthy",
                "/api/me/",
                "/q/openapi/x",
                "/index.html/x",
                "/consoles"
            })
    void allElseIsClosed(String path) {
        service.request().get(path).then().statusCode(401);
    }

    @Test
    void swaggerUiCanAuthorize() {
        JsonPath api = service.get("/q/openapi?format=json");

        assertThat(api.getString("components.securitySchemes.token.scheme")).isEqualTo("bearer");
        assertThat(api.getMap("security[0]")).containsOnlyKeys("token");
    }

    @Test
    void aTokenWorksBehindAProxyThatEndsTls() {
        as(Role.OPERATOR)
                .header("Host", "smelter.example")
                .header("Origin", "https://smelter.example")
                .get("/api/me")
                .then()
                .statusCode(200)
                .body("name", equalTo("otto"), "role", equalTo("operator"));
    }

    @Test
    void aViewerLearnsWhatFailedAndDataSeesTheValues() {
        JsonPath viewed = as(Role.VIEWER).get("/api/runs/" + failedRun).jsonPath();
        JsonPath whole = as(Role.DATA).get("/api/runs/" + failedRun).jsonPath();
        String numbers = "steps.find { it.table == 'silver.numbers' }.";
        String people = "steps.find { it.table == 'bronze.people' }.";

        assertThat(viewed.getString(numbers + "error"))
                .startsWith("silver/numbers.sql")
                .contains("convert");
        assertThat(viewed.getString(people + "rejects[0].reason")).startsWith("is not a whole number");
        assertThat(viewed.getString(numbers + "errorCode")).isEqualTo("INVALID_VALUE");
        assertThat(viewed.getString(people + "warnings"))
                .contains("people.csv:3: age '[withheld]' is not a whole number", "bronze/people.yaml:7");
        assertThat(as(Role.VIEWER).get("/api/tables/silver.numbers").jsonPath().getString("error"))
                .startsWith("silver/numbers.sql")
                .contains("convert");
        assertThat(viewed.getLong(people + "failedChecks[0].rows")).isEqualTo(1);
        assertThat(viewed.getString("error")).startsWith("bronze.");
        assertThat(Stream.of(numbers + "error", people + "warnings", people + "failedChecks[0].samples"))
                .allSatisfy(field -> assertThat(whole.getString(field)).contains(VALUE));
    }

    @Test
    void onlyDataMayRebuildOrRetryARebuild() {
        String rebuild = "/api/tables/silver.numbers/runs?wait=3m";
        String options = "{\"rebuild\": true}";
        as(Role.OPERATOR).body(options).post(rebuild).then().statusCode(403).body("detail", containsString("'data'"));
        String retry = as(Role.DATA)
                        .body(options)
                        .post(rebuild)
                        .then()
                        .statusCode(424)
                        .extract()
                        .header("Location") + "/retry?wait=3m";

        as(Role.OPERATOR).post(retry).then().statusCode(403);
        as(Role.DATA).post(retry).then().statusCode(424).body("startedBy", equalTo("dana"));
    }

    @Test
    void runsPushesAndWatermarkMovesNameTheirCaller() {
        as(Role.OPERATOR).post("/api/tables/bronze.people/runs?wait=3m").then().body("startedBy", equalTo("otto"));
        as(Role.OPERATOR)
                .contentType("text/csv")
                .body("id\n1\n")
                .post("/api/tables/bronze.pushed/data")
                .then()
                .body("startedBy", equalTo("otto"));
        as(Role.OPERATOR)
                .delete("/api/tables/bronze.people/watermark")
                .then()
                .body("moves[0].movedBy", equalTo("otto"));
    }

    @Test
    void eachLogLineIsJsonAndNamesItsRunAndTable() {
        List<Map<String, Object>> entries = service.log()
                .lines()
                .map(line -> JsonPath.from(line).<String, Object>getMap(""))
                .toList();

        assertThat(entries)
                .allSatisfy(entry -> assertThat(entry).containsKeys("time", "level", "message"))
                .anySatisfy(entry -> assertThat(entry)
                        .containsEntry("run", String.valueOf(failedRun))
                        .containsEntry("table", "silver.numbers"));
    }
}
