package io.smelter.suite;

import static io.smelter.testing.WebServer.Answer.csv;
import static io.smelter.testing.WebServer.Answer.json;
import static io.smelter.testing.WebServer.Answer.status;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.app.ProjectCheck;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.WebServer;
import io.smelter.testing.WebServer.Answer;
import io.smelter.testing.WebServer.Ending;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Sources over HTTP. Two ports stand for two hosts. */
class UrlSourceTest extends EngineSuite {
    private static final String IDS = "select id from bronze.t order by id";
    private static final String SECRET = "s3cr3t-value";

    private final WebServer api = new WebServer();
    private final WebServer elsewhere = new WebServer();

    @AfterEach
    void stopServers() {
        api.close();
        elsewhere.close();
    }

    private void define(String path, String options, String keys) {
        sandbox.project(
                "bronze/t.yaml",
                "source: {url: '" + api.url(path) + "', " + options + "}\ncolumns: {id: int}\n" + keys);
    }

    /** Of the ids 1 to 5, two at a time, whatever size was asked for. */
    private static Answer cappedFrom(int offset) {
        return csv(IntStream.rangeClosed(offset + 1, Math.min(offset + 2, 5))
                .mapToObj(id -> id + "\n")
                .collect(joining("", "id\n", "")));
    }

    @Test
    void countedPagesGoOnUntilOneIsEmpty() {
        api.answers(request -> cappedFrom(Integer.parseInt(request.query("skip"))));
        define("/t?limit={size}", "paging: {type: offset, param: skip, size: 4}", "");
        assertThat(ProjectCheck.run(sandbox.options()).problems()).isEmpty();
        assertThat(api.asked()).containsExactly("/t?limit=4&skip=0");

        sandbox.load();
        assertThat(sandbox.rows(IDS)).containsExactly("1", "2", "3", "4", "5");

        api.answers(request -> cappedFrom(2 * Integer.parseInt(request.query("page"))));
        define("/t?page=0", "paging: {type: page, size: 4}", "");
        Step step = step(sandbox.load(), "bronze.t");
        assertThat(step.rows().read()).isEqualTo(5);
        assertThat(step.warnings()).anyMatch(warning -> warning.contains("2 records, not 4"));

        api.answersInTurn(cappedFrom(0));
        assertThat(sandbox.failure()).contains("Page 2", "same records as page 1");
        api.answersInTurn(cappedFrom(0), Answer.of("text/csv", "Quota exceeded\n"));
        assertThat(sandbox.failure()).contains("page 00002");
        assertThat(sandbox.rows(IDS)).hasSize(5);
    }

    @Test
    void aBadPageLeavesTheTableAsItWas() {
        Answer first = csv("id\n7\n").next("?p=2");
        define("/v1/t", "timeout: 1s, paging: {type: link}", "retries: 0");
        api.answersInTurn(csv("id\n1\n").next("?p=2"), csv("id\n2\n"));
        sandbox.load();
        assertThat(api.asked()).containsExactly("/v1/t", "/v1/t?p=2");

        Map.of(
                        status(404), "answered 404",
                        status(206), "answered 206",
                        status(204).next("?p=3"), "links to a next one",
                        csv("id\n8\n").ending(Ending.BROKEN), "broke off",
                        csv("id\n8\n").ending(Ending.STALLED), "silent for more than 1s",
                        csv("<!DOCTYPE html><html>" + SECRET), "login page",
                        csv("id\n8\n").next("/v1/t"), "loop",
                        csv("id\n8\n").next("ftp://127.0.0.1/t"), "not an HTTP URL",
                        status(302).with("Location", "/again"), "redirected more than")
                .forEach((second, error) -> {
                    api.answersInTurn(first, second);
                    assertThat(sandbox.failure()).contains("Page 2", error).doesNotContain(SECRET);
                });
        assertThat(sandbox.rows(IDS)).containsExactly("1", "2");
    }

    @Test
    void jsonPagesLeadOnByLinkOrToken() {
        define("/t", "records: data, paging: {type: next, path: links.next}", "");
        api.answersInTurn(
                json("{'links': {'next': '/b'}, 'data': [{'id': 1}]}"),
                json("{'data': [], 'links': {'next': 'c'}}"),
                json("{'data': [{'id': 2}], 'links': {'next': null}}"));
        sandbox.load();
        assertThat(api.asked()).containsExactly("/t", "/b", "/c");

        define("/t?a=1", "records: data, paging: {type: token, path: next, param: cursor}", "");
        Answer first = json("{'data': [{'id': 3}], 'next': 'x+/='}");
        api.answersInTurn(first, json("{'data': [{'id': 4}]}"));
        sandbox.load();
        assertThat(api.asked()).containsExactly("/t?a=1", "/t?a=1&cursor=x%2B%2F%3D");

        Map.of(
                        json("{'data': [{'id': 3}], 'next': 'fresh'}"), "same records as page 1",
                        json("{'error': 'expired'}"), "no array at 'data'",
                        json("{'data': [{'id': 5}"), "cut short",
                        json(""), "cut short",
                        Answer.of("text/html", "<p>Sign in</p>"), "login page")
                .forEach((second, error) -> {
                    api.answersInTurn(first, second);
                    assertThat(sandbox.failure()).contains(error);
                });
        assertThat(sandbox.rows(IDS)).containsExactly("3", "4");
    }

    @Test
    void anOffsetCountsRecordsAndAnEmptyResultChangesNothing() {
        define("/t", "explode: lines, paging: {type: offset}", "write: merge\nkey: [id]\nmissing: keep");
        api.answersInTurn(json("[{'n': 7, 'lines': [{'id': 1}, {'id': 2}]}]"), json("[]"));
        sandbox.load();
        assertThat(api.asked()).containsExactly("/t?offset=0", "/t?offset=1");

        assertThat(step(sandbox.load(), "bronze.t").rows().read()).isZero();
        assertThat(sandbox.rows("select id, n from bronze.t order by id")).containsExactly("1|7", "2|7");
    }

    @Test
    void aWebPageLoadsOnlyWhereItIsExpected() {
        api.answersInTurn(
                Answer.of("text/html", "<html><table><tr><th>id</th></tr><tr><td>1</td></tr></table></html>"));
        sandbox.project("bronze/t.yaml", "source: {url: '" + api.url("/t") + "'}");
        assertThat(sandbox.failure()).contains("format: html");

        define("/t", "", "");
        sandbox.load();
        assertThat(sandbox.rows(IDS)).containsExactly("1");
    }

    @Test
    void retriesAreForOnePageAndBounded() {
        define("/t", "", "retries: 2");
        api.answersInTurn(status(429).with("Retry-After", "0"), csv("id\n9\n").ending(Ending.BROKEN), csv("id\n1\n"));
        sandbox.load();
        assertThat(sandbox.rows(IDS)).containsExactly("1");

        api.answersInTurn(status(503).with("Retry-After", "0"));
        assertThat(sandbox.failure()).contains("503", "3 attempts");
        assertThat(api.asked()).hasSize(3);

        api.answersInTurn(status(429).with("Retry-After", "Fri, 31 Dec 9999 23:59:59 GMT"));
        assertThat(sandbox.failure()).contains("asked for a wait");
        assertThat(api.asked()).hasSize(1);
    }

    @Test
    void stoppingEndsAWaitAndTheRunIsTakenUpAgain() {
        define("/t", "", "");
        api.answersInTurn(status(429).with("Retry-After", "290"), csv("id\n1\n"));
        Run run = sandbox.smelter().runs().start(RunRequest.EVERYTHING, Origin.api(null));
        Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> api.asked().size() == 1);
        sandbox.stop();

        assertThat(sandbox.await(run).status()).isEqualTo(Status.SUCCEEDED);
        assertThat(api.asked()).hasSize(2);
    }

    @Test
    void credentialsStayWithTheirOrigin() {
        sandbox.variable("KEY", SECRET)
                .project(
                        "bronze/t.yaml",
                        "source: {url: '" + api.url("/t?k=${KEY}")
                                + "', headers: {X-Key: '${KEY}'}, paging: {type: link}}\n"
                                + "columns: {id: int, page: {from: _file}}\nmax_rejects: 1");
        api.answersInTurn(
                status(307).with("Location", "/moved"), csv("id\n1\nx\n").next(elsewhere.url("/2")));
        elsewhere.answersInTurn(status(302).with("Location", "/3"), csv("id\n2\n"));
        sandbox.load();

        assertThat(api.requests())
                .hasSize(2)
                .allMatch(request -> SECRET.equals(request.headers().getFirst("X-Key")));
        assertThat(elsewhere.requests())
                .hasSize(2)
                .noneMatch(request -> request.headers().containsKey("X-Key"));
        assertThat(sandbox.rows("select id, page from bronze.t order by id"))
                .containsExactly("1|page 00001", "2|page 00002");
        assertThat(sandbox.rows("select file_name, line from etl.rejects")).containsExactly("page 00001|3");

        elsewhere.answersInTurn(csv("id\n3\n"));
        api.answers(request ->
                status(302).with("Location", elsewhere.url(request.uri().toString())));
        assertThat(sandbox.failure()).contains("another origin").doesNotContain(SECRET);
        assertThat(elsewhere.requests()).isEmpty();

        api.answersInTurn(Answer.of("text/plain", "Bad key " + SECRET + "\n"));
        assertThat(sandbox.failure()).contains("no column 'id'").doesNotContain(SECRET);
    }

    @Test
    void headersThatAreWrittenOutStayOutOfErrors() {
        define("/t", "headers: {Authorization: Bearer " + SECRET + ", X-Shop: corner-shop}", "");
        api.answersInTurn(Answer.of("text/plain", "No key " + SECRET + " for corner-shop\n"));

        assertThat(sandbox.failure()).contains("No key *** for ***");

        api.answersInTurn(status(302).with("Location", elsewhere.url("/t?t=" + SECRET)));
        assertThat(sandbox.failure()).contains("another origin");
    }

    @Test
    void aNewTokenReadsOnFromTheWatermarkAndAnotherHeaderFromTheStart() {
        api.answersInTurn(csv("id\n5\n"));
        for (String headers : List.of(
                "Authorization: Bearer first, X-Api-Key: a, X-Partition-Key: north",
                "Authorization: Bearer second, X-Api-Key: b, X-Partition-Key: north",
                "Authorization: Bearer second, X-Api-Key: b, X-Partition-Key: south")) {
            define(
                    "/t?after={watermark:0}",
                    "headers: {" + headers + "}",
                    "extract: {cursor: id}\nwrite: merge\nkey: [id]");
            sandbox.load();
        }

        assertThat(api.asked()).containsExactly("/t?after=0", "/t?after=4", "/t?after=0");
    }

    @Test
    void theWatermarkAndParamsAreFilledIn() {
        sandbox.project("smelter.yaml", "params: {shop: {type: text}}");
        define("/{shop}/t?after={watermark:0}", "", "extract: {cursor: id}\nwrite: merge\nkey: [id]");
        assertThatThrownBy(sandbox::run).hasMessageContaining("needs the param shop");
        RunRequest request = RunRequest.EVERYTHING
                .with()
                .params(Map.of("shop", "a/b &c"))
                .onlyChanged(true)
                .build();

        api.answersInTurn(csv("id\n1\n5\n"), csv("id\n5\n6\n"), status(204));
        sandbox.load(request);
        sandbox.load(request);
        assertThat(step(sandbox.load(request), "bronze.t").watermark()).isEqualTo("6");

        // The numbers between 1 and 5 are asked for once more, since they may have committed late.
        assertThat(api.asked())
                .containsExactly("/a%2Fb%20%26c/t?after=0", "/a%2Fb%20%26c/t?after=0", "/a%2Fb%20%26c/t?after=5");
        assertThat(sandbox.rows(IDS)).containsExactly("1", "5", "6");
    }

    @Test
    void mistakesInTheDefinitionQuoteNoSecret() {
        Map.of(
                        "{url: 'http://me:" + SECRET + "@127.0.0.1/'}",
                        "user and password",
                        "{url: 'http://127.0.0.1/^" + SECRET + "'}",
                        "not valid",
                        "{url: 'http://127.0.0.1/{watermark}'}",
                        "needs a cursor",
                        "{url: 'http://127.0.0.1/{shop}'}",
                        "Unknown param {shop}",
                        "{url: 'http://127.0.0.1/', headers: {Host: " + SECRET + "}}",
                        "cannot be sent",
                        "{url: 'http://127.0.0.1/', paging: {type: token, path: a}}",
                        "'param' is missing")
                .forEach((source, problem) -> assertThatThrownBy(
                                sandbox.project("bronze/t.yaml", "source: " + source)::smelter)
                        .hasMessageContaining(problem)
                        .hasMessageNotContaining(SECRET));
    }
}
