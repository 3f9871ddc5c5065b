package io.smelter.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;

import io.smelter.testing.Browser;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.Shop;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console in a real browser. The tests share one service, and each starts from the same project, loaded. */
class ConsoleIT {
    private static final String STATUS = ".page-head .badge";
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    @TempDir
    static Path folder;

    private static Browser browser;
    private static Sandbox sandbox;
    private static Service service;

    @BeforeAll
    static void start() {
        browser = new Browser(folder);
        sandbox = Shop.in(new Sandbox(TestEngine.DUCKDB, folder))
                .project("bronze/returns.yaml", "source: push\nwrite: append\ncolumns: {id: int}");
        service = new Service(sandbox);
    }

    @AfterAll
    @SuppressWarnings("try")
    static void stop() {
        try (Sandbox closedLast = sandbox;
                Service closedNext = service;
                Browser closedFirst = browser) {
            browser = null;
        }
    }

    @BeforeEach
    void restoreProject() {
        Shop.in(sandbox);
        load(200);
    }

    @AfterEach
    void noScriptFailed() {
        assertThat(browser.faults()).isEmpty();
    }

    private static long load(int status) {
        return service.request()
                .post("/api/runs?wait=3m")
                .then()
                .statusCode(status)
                .extract()
                .jsonPath()
                .getLong("id");
    }

    private static void open(String view) {
        browser.open(service, "/#" + view);
    }

    private static String node(String table) {
        return ".node[aria-label^='" + table + ",']";
    }

    @Test
    void aLoadIsPlannedStartedAndWatchedToItsEnd() {
        open("/");
        browser.press("Start a load");
        browser.press("silver");
        browser.awaitText(".plan", "Plan: 1 table");
        browser.press("Upstream too");
        browser.type("[name='param.lowest']", "3");

        browser.awaitText(".plan", "Plan: 2 tables", "upstream of silver.orders", "lowest = 3");
        browser.awaitText(
                ".command", "curl", "-d '{\"select\":[\"silver\"],\"upstream\":true,\"params\":{\"lowest\":\"3\"}}'");
        browser.press("Start the load");

        browser.awaitText(STATUS, "Succeeded");
        browser.click("a.step[href$='silver.orders']");
        browser.awaitText(".step-details", "Waits for", "bronze.orders");
        browser.press("Open the table");
        browser.awaitText(".facts", "Rows\n1\n");
        assertThat(browser.count(".chart .bar")).isGreaterThanOrEqualTo(4);
    }

    @Test
    void aFailureLeadsToItsRejectAndIsRetriedOnceTheFileIsFixed() {
        sandbox.data("orders.csv", "id,item,amount\n1,tea,1.00\n2,cake,ten\n");
        long failed = load(424);

        open("/");
        browser.awaitCount(node("silver.orders") + ".is-stale", 1);
        browser.click(node("bronze.orders") + ".is-failed");
        browser.awaitText(".message .tag", "TOO_MANY_REJECTS");
        browser.press("See the rejected rows");
        browser.awaitText("[aria-label='Rejects by reason'] tbody", "1 amount is not");
        browser.awaitText("[aria-label='Rejected rows'] tbody", "orders.csv 3 amount", "ten", "cake");
        browser.press("Download CSV");
        browser.eventually(() -> assertThat(folder.resolve("bronze.orders.rejects.csv"))
                .content()
                .contains("orders.csv,3,amount,ten"));

        sandbox.data("orders.csv", "id,item,amount\n1,tea,1.00\n2,cake,10\n");
        browser.press("run " + failed);
        browser.press("Retry");
        browser.awaitText("h1", "Run " + (failed + 1));
        browser.awaitText(STATUS, "Succeeded");
        browser.press("Warehouse");
        browser.awaitText(node("silver.orders") + ".is-succeeded", "2 rows");
    }

    @Test
    void aFailedCheckShowsItsRowsAndIsTwoClicksFromItsLine() {
        sandbox.project(
                "silver/orders.sql", "/*---\nchecks:\n  - expect: id < 2\n---*/\nselect id, amount from bronze.orders");
        load(424);

        open("/");
        browser.click(node("silver.orders") + ".is-failed");
        browser.press("silver/orders.sql:3");

        browser.awaitText(".source [aria-current]", "- expect: id < 2");
        browser.awaitText(".samples", "12345678901234567890.10");
    }

    @Test
    @SuppressWarnings("try")
    void theGraphFollowsARunThatIsThenCancelled() throws Exception {
        open("/");
        browser.awaitCount(node("silver.orders") + ".is-succeeded", 1);
        try (AutoCloseable stalled = Shop.stall(sandbox, TestEngine.DUCKDB)) {
            String run = service.start("/api/runs").replace("/api/runs/", "");
            browser.awaitText(node("silver.orders"), "Running");

            browser.press("#" + run);
            browser.press("Cancel run");
            browser.press("Cancel the run");
            browser.awaitText(STATUS, "Cancelled");
        }
    }

    @Test
    void aRebuildSaysWhatItDropsAndWaitsForAYes() {
        long before = service.get("/api/runs").getLong("items[0].id");
        open("/start?select=bronze.orders&rebuild=true");

        browser.press("Rebuild…");
        browser.awaitText("dialog", "bronze.orders, with its 3 rows");
        browser.keys(Keys.ENTER);
        browser.awaitCount("dialog", 0);
        browser.press("Rebuild…");
        browser.press("Drop and rebuild");

        browser.awaitText(STATUS, "Succeeded");
        browser.awaitText(".page-head", "Run " + (before + 1), "rebuild");
    }

    @Test
    void aFileIsUploadedToAPushTable() throws IOException {
        open("/tables/bronze.returns/upload");
        browser.type(
                "[type=file]",
                Files.writeString(folder.resolve("returns.csv"), "id\n7\n8\n").toString());
        browser.press("Upload and load");

        browser.awaitText("h1", "Run ");
        browser.awaitText(STATUS, "Succeeded");
        open("/tables/bronze.returns/rows");
        browser.awaitText(".pager", "1 to 2 of 2");
    }

    @Test
    void markupStaysTextAndDecimalsStayExact() {
        sandbox.project("bronze/orders.yaml", Shop.DEFINITION + "description: " + MARKUP)
                .data("orders.csv", Shop.ORDERS + "4," + MARKUP + ",1\n");
        load(200);
        sandbox.data("orders.csv", Shop.ORDERS + "4,tea," + MARKUP + "\n");
        long failed = load(424);

        open("/tables/bronze.orders/rows");
        browser.awaitText("[aria-label=Rows]", MARKUP, "12345678901234567890.10", "10.50", "null");
        for (String view : List.of(
                "/tables/bronze.orders/definition",
                "/tables/bronze.orders/rejects",
                "/runs/" + failed,
                "/?table=bronze.orders")) {
            open(view);
            browser.awaitText("main", MARKUP);
            assertThat(browser.count("main img")).isZero();
        }
        service.request()
                .get("/")
                .then()
                .header("Content-Security-Policy", containsString("default-src 'none'; script-src 'self';"));
    }

    @Test
    void aTableIsFoundFocusedAndLeftByKeyboard() {
        open("/");
        browser.awaitCount(".node", 3);

        browser.keys("/", "silver.ord");
        browser.awaitCount(".node", 1);
        browser.keys(Keys.ENTER);
        browser.awaitCount(".node", 2);
        browser.awaitText(".inspector:focus", "silver.orders");
        assertThat(browser.url()).endsWith("/#/?focus=silver.orders&table=silver.orders");

        browser.keys(Keys.ESCAPE);
        browser.awaitCount(".inspector", 0);
        assertThat(browser.count(node("silver.orders") + ":focus")).isEqualTo(1);
    }

    @Test
    void aBrokenProjectShowsItsProblemsAndTheHistoryStillWorks() {
        sandbox.project("bronze/orders.yaml", Shop.DEFINITION + "wirte: merge\n");

        open("/");
        browser.awaitText(".problems", "bronze/orders.yaml:4", "wirte");
        browser.click("[aria-label=Runs] a");
        browser.awaitText(".timeline", "silver.orders");

        open("/start");
        browser.awaitText(".problems", "bronze/orders.yaml:4");
        Shop.in(sandbox);
        browser.awaitText(".plan", "Plan: 3 tables");
    }

    @Test
    void everyViewFitsANarrowWindow() {
        browser.resize(500);
        try {
            for (String view : List.of(
                    "/?table=bronze.orders",
                    "/runs",
                    "/runs/1?step=silver.orders",
                    "/start",
                    "/tables/bronze.orders",
                    "/tables/bronze.orders/rows",
                    "/tables/bronze.nothing")) {
                open(view);
                browser.awaitCount("main[aria-busy=false] h1", 1);
                assertThat(browser.script("return document.documentElement.scrollWidth <= innerWidth"))
                        .as(view)
                        .isEqualTo(true);
            }
            browser.awaitText("main", "Not found", "bronze.nothing");
        } finally {
            browser.resize(1440);
        }
    }

    @Test
    void aLoadIsStartedFromSwaggerUi() {
        long before = service.get("/api/runs").getLong("items[0].id");
        open("/");
        browser.press("API");

        String operation = ".opblock-post:has([data-path='/api/runs']) ";
        browser.click(operation + ".opblock-summary-control");
        browser.click(operation + "button.execute");

        browser.awaitText(operation + ".live-responses-table", "\"id\": " + (before + 1));
        assertThat(service.awaitEnd("/api/runs/" + (before + 1)).getString("status"))
                .isEqualTo("succeeded");
    }
}
