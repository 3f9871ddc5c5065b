package io.smelter.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import io.restassured.path.json.JsonPath;
import io.restassured.response.Response;
import io.restassured.response.ValidatableResponse;
import io.smelter.sql.Json;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.Shop;
import io.smelter.testing.TestEngine;
import io.smelter.testing.TestEngine.Feature;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The HTTP API. The tests share one service for each engine, and each starts from the same project files. */
@ParameterizedClass(name = "{0}")
@EnumSource(TestEngine.class)
class ApiIT {
    private static final Map<Integer, String> CODES = Map.of(
            400,
            "INVALID_REQUEST",
            403,
            "FORBIDDEN",
            404,
            "NOT_FOUND",
            405,
            "INVALID_REQUEST",
            409,
            "CONFLICT",
            413,
            "TOO_LARGE",
            422,
            "INVALID_PROJECT");

    private static Sandbox sandbox;
    private static Service service;

    @Parameter
    TestEngine engine;

    @BeforeParameterizedClassInvocation
    static void startService(TestEngine engine, @TempDir Path folder) {
        sandbox = Shop.in(new Sandbox(engine, folder));
        service = new Service(sandbox);
    }

    @AfterParameterizedClassInvocation
    @SuppressWarnings("try")
    static void stopService() {
        try (Sandbox closedLast = sandbox;
                Service closedFirst = service) {
            sandbox = null;
            service = null;
        }
    }

    @AfterEach
    void restoreProject() {
        Shop.in(sandbox);
    }

    private static ValidatableResponse load(String path, int status) {
        return service.request().post(path + "?wait=3m").then().statusCode(status);
    }

    /** With the content type that {@code curl -d} sends. */
    private static Response post(String path, String body) {
        return service.request()
                .contentType("application/x-www-form-urlencoded")
                .body(body)
                .post(path);
    }

    private static ValidatableResponse assertProblem(Response response, int status, String detail) {
        return response.then()
                .statusCode(status)
                .contentType("application/problem+json")
                .body("status", equalTo(status))
                .body("code", equalTo(CODES.get(status)))
                .body("detail", containsString(detail));
    }

    @Test
    void aBarePostLoadsEverythingAndCanBePolled() {
        String location = service.start("/api/runs");

        JsonPath run = service.awaitEnd(location);
        assertThat(location).isEqualTo("/api/runs/" + run.getLong("id"));
        assertThat(run.getString("status")).isEqualTo("succeeded");
        assertThat(run.getString("trigger")).isEqualTo("api");
        assertThat(run.getList("steps.rows.inserted")).containsExactly(3, 3);
    }

    @Test
    void aLayerOrATableSelectsItself() {
        load("/api/layers/Bronze/runs", 200).body("steps.table", contains("bronze.orders"));
        load("/api/tables/SILVER.orders/runs", 200).body("steps.table", contains("silver.orders"));
        post("/api/tables/bronze.orders/runs?wait=3m", "{\"downstream\": true}")
                .then()
                .statusCode(200)
                .body("steps.table", contains("bronze.orders", "silver.orders"));
    }

    @Test
    void paramsMayBeNumbersAndBooleans() {
        post("/api/runs?wait=3m", "{\"params\": {\"lowest\": 3, \"price\": 12345678901234567890.10, \"rush\": true}}")
                .then()
                .statusCode(200)
                .body(
                        "request.params",
                        equalTo(Map.of("lowest", "3", "price", "12345678901234567890.10", "rush", "true")))
                .body("steps.rows.inserted", contains(3, 1));
    }

    @Test
    void aFailedRunShowsItsRejectsKeepsTheRowsAndCanBeRetried() {
        load("/api/runs", 200);
        sandbox.data("orders.csv", "id,item,amount\n1,tea,ten\n2,ragged\n");

        int failed = load("/api/runs", 424)
                .body("steps.status", contains("failed", "skipped"))
                .body("error", containsString("orders.csv:2"))
                .extract()
                .path("id");

        JsonPath rejects = service.get("/api/tables/bronze.orders/rejects");
        assertThat(rejects.getList("items.line")).containsExactly(2, 3);
        assertThat(rejects.getMap("items[0].row")).containsEntry("amount", "ten");
        assertThat(rejects.getList("items[1].row")).containsExactly("2", "ragged");
        assertThat(service.get("/api/tables/bronze.orders/rows").getList("items"))
                .hasSize(3);
        assertThat(service.get("/api/runs?status=failed&table=bronze.orders&trigger=api")
                        .getInt("items[0].id"))
                .isEqualTo(failed);

        Shop.in(sandbox);
        int retry = load("/api/runs/" + failed + "/retry", 200)
                .body("retryOf", equalTo(failed))
                .extract()
                .path("id");

        assertThat(service.get("/api/tables/bronze.orders/rejects").getList("items"))
                .isEmpty();
        assertThat(service.get("/api/tables/bronze.orders/rejects?run=" + failed)
                        .getList("items"))
                .hasSize(2);
        assertProblem(service.request().post("/api/runs/" + retry + "/retry"), 409, "nothing to retry");
    }

    @Test
    void aRejectedNaNIsStillJson() {
        engine.assume(Feature.NON_FINITE_NUMBERS);
        sandbox.project("gold/odd.sql", """
                /*---
                key: [id]
                ---*/
                select cast(null as int) as id, cast('nan' as double precision) as ratio, 1.50 as amount
                """);
        load("/api/tables/gold.odd/runs", 424);
        String rejects = service.request().get("/api/tables/gold.odd/rejects").asString();
        sandbox.delete("project/gold/odd.sql");

        assertThat(rejects).contains("\"ratio\":\"NaN\"", "\"amount\":1.5");
    }

    @Test
    void rowsAreExactAndNextLeadsThroughThem() {
        load("/api/runs", 200);

        Response first = service.request().get("/api/tables/bronze.orders/rows?limit=2");
        JsonPath last = service.get(first.path("next"));

        assertThat(first.asString())
                .contains("\"item\":\"Käse\",\"amount\":10.50", "\"amount\":12345678901234567890.10");
        assertThat(last.getList("items.id")).containsExactly(3);
        assertThat(last.getMap("items[0]")).containsEntry("item", null);
        assertThat(last.getString("next")).isNull();
    }

    @Test
    void historyIsNewestFirstAndNextKeepsTheFilter() {
        int older = load("/api/runs", 200).extract().path("id");
        load("/api/layers/bronze/runs", 200);
        int newer = load("/api/runs", 200).extract().path("id");

        JsonPath first = service.get("/api/runs?table=silver.orders&limit=1");

        assertThat(first.getList("items.id")).containsExactly(newer);
        assertThat(service.get(first.getString("next")).getList("items.id")).containsExactly(older);
    }

    @Test
    void tablesShowLineageAndTheLastLoad() {
        int run = load("/api/runs", 200).extract().path("id");

        assertThat(service.get("/api/tables").getList("items.name")).containsExactly("bronze.orders", "silver.orders");
        JsonPath table = service.get("/api/tables/bronze.orders");
        assertThat(table.getList("downstream")).containsExactly("silver.orders");
        assertThat(table.getInt("lastLoad.runId")).isEqualTo(run);
        assertThat(table.getString("definition")).isEqualTo(Shop.DEFINITION);
    }

    @Test
    void aPlanExplainsItselfAndStartsNothing() {
        List<Object> before = service.get("/api/runs").getList("items.id");

        post("/api/plan", "{\"select\": [\"silver\"], \"upstream\": true}")
                .then()
                .statusCode(200)
                .body("steps.reason", contains("upstream of silver.orders", "selected"));

        assertThat(service.get("/api/runs").getList("items.id")).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /api/runs                    | {"select": [                    | 400 | not valid JSON at line 1
            /api/runs                    | {} {}                           | 400 | not valid JSON
            /api/runs                    | {"force": true, "force": false} | 400 | Duplicate field 'force'
            /api/runs                    | ["gold"]                        | 400 | must be a JSON object
            /api/runs                    | {"selcet": ["gold"]}            | 400 | Did you mean 'select'?
            /api/runs                    | {"select": "gold"}              | 400 | 'select' must be a list
            /api/runs                    | {"select": [null]}              | 400 | 'select[0]' must be
            /api/runs                    | {"force": "true"}               | 400 | 'force' must be true or false
            /api/runs                    | {"params": {"lowest": [1]}}     | 400 | 'params.lowest' must be
            /api/runs                    | {"params": {"lowest": 1.5}}     | 400 | not a valid int
            /api/runs                    | {"params": {"lowets": 1}}       | 400 | Did you mean 'lowest'?
            /api/runs                    | {"select": ["bronze.order"]}    | 400 | Did you mean 'bronze.orders'?
            /api/runs?wiat=1m            | {}                              | 400 | Did you mean 'wait'?
            /api/runs?wait=soon          | {}                              | 400 | such as 90s
            /api/runs?wait               | {}                              | 400 | exactly one value
            /api/runs?force=true         | {}                              | 400 | JSON body
            /api/layers/bronze/runs      | {"select": ["gold"]}            | 400 | already selects
            /api/runs/1/retry            | {"dryRun": true}                | 400 | Unknown field 'dryRun'
            /api/layers/bronce/runs      | {}                              | 404 | Did you mean 'bronze'?
            /api/tables/bronze.orde/runs | {}                              | 404 | Did you mean 'bronze.orders'?
            /api/runs/999999/retry       | {}                              | 404 | no run 999999
            /api/tables                  | {}                              | 405 | does not take POST
            """)
    void aBadPostIsAProblemAndStartsNothing(String path, String body, int status, String detail) {
        List<Object> before = service.get("/api/runs").getList("items.id");

        assertProblem(post(path, body), status, detail);

        assertThat(service.get("/api/runs").getList("items.id")).isEqualTo(before);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            /api/runs?status=faild                       | 400 | Did you mean 'failed'?
            /api/runs?limit=0                            | 400 | from 1 to
            /api/runs?limit=1&limit=2                    | 400 | exactly one value
            /api/tables?limit=1                          | 400 | takes none
            /api/tables/bronze.orders/rows?offset=-1     | 400 | whole number
            /api/tables/bronze.orders/rejects?run=999999 | 404 | no run 999999
            /api/runs/seven                              | 404 | id is a number
            /api/nothing                                 | 404 | nothing at /api/nothing
            """)
    void aBadGetIsAProblem(String path, int status, String detail) {
        assertProblem(service.request().get(path), status, detail);
    }

    @Test
    void aHugeBodyIsAProblem() {
        assertProblem(post("/api/runs", " ".repeat((1 << 20) + 1)), 413, "1 MiB");
    }

    @Test
    void aBrokenEditIsPlacedAndTheServiceGoesOn() {
        load("/api/runs", 200);
        sandbox.project("bronze/orders.yaml", Shop.DEFINITION + "wirte: replace");

        assertProblem(service.request().post("/api/runs"), 422, "bronze/orders.yaml:4")
                .body("problems.file", contains("bronze/orders.yaml"))
                .body("problems.line", contains(4))
                .body("problems.code", contains("INVALID_PROJECT"))
                .body("problems[0].message", containsString("Did you mean 'write'?"));
        assertThat(service.get("/q/health/ready").getString("status")).isEqualTo("UP");
        assertThat(service.get("/api/runs").getList("items")).isNotEmpty();

        Shop.in(sandbox);
        load("/api/runs", 200);
    }

    @ParameterizedTest
    @CsvSource({
        "Host, elsewhere.example, /api/runs",
        "Host, localhost.elsewhere.example, /q/openapi",
        "Origin, http://elsewhere.example, /api/runs",
        "Origin, http://127.0.0.1:1, /api/runs",
        "Origin, null, /q/health"
    })
    void foreignPagesAreRefused(String header, String value, String path) {
        assertProblem(service.request().header(header, value).post(path), 403, header);
    }

    @Test
    void aMalformedHostIsAProblem() {
        assertProblem(service.request().header("Host", "a b:c").get("/api/runs"), 400, "Host");
    }

    @Test
    void swaggerUiIsServedAndMayCallTheApi() {
        service.request().get("/q/swagger-ui/").then().statusCode(200).body(containsString("swagger-ui"));
        service.request()
                .header("Origin", "http://127.0.0.1:" + service.port())
                .post("/api/plan")
                .then()
                .statusCode(200);
    }

    @Test
    void everyOperationIsDescribedWithExamples() {
        String document = service.request().get("/q/openapi?format=json").asString();
        JsonPath api = JsonPath.from(document);

        assertThat(Pattern.compile("\"#/([\\w/]+)\"")
                        .matcher(document)
                        .results()
                        .map(ref -> ref.group(1))
                        .distinct())
                .isNotEmpty()
                .allSatisfy(ref -> assertThat(api.<Object>get(ref.replace('/', '.')))
                        .as(ref)
                        .isNotNull());
        List<Map<String, Object>> operations = api.getList("paths.values()*.values().flatten()");
        assertThat(operations).isNotEmpty().allSatisfy(operation -> {
            assertThat(operation).containsKeys("summary", "description");
            assertThat(Json.write(operation.get("responses")))
                    .containsPattern("\"200\":\\{[^}]*#/components/responses/");
        });
        assertThat(api.<Map<String, Object>>getList("components.responses.values()*.content*.values().flatten()"))
                .isNotEmpty()
                .allSatisfy(content ->
                        assertThat(content.keySet()).contains("schema").containsAnyOf("example", "examples"));
    }

    @Test
    void aRetryCanForceALoadThatWouldEmptyItsTable() {
        load("/api/tables/bronze.orders/runs", 200);
        sandbox.data("orders.csv", "id,item,amount\n");
        String retry = load("/api/tables/bronze.orders/runs", 424).extract().header("Location") + "/retry";

        load(retry, 424).body("error", containsString("would empty"));
        post(retry + "?wait=3m", "{\"force\": true}").then().statusCode(200).body("request.force", equalTo(true));

        Shop.in(sandbox);
        load("/api/runs", 200);
    }
}
