package io.smelter.suite;

import static io.smelter.testing.WebServer.Answer.csv;
import static io.smelter.testing.WebServer.Answer.json;
import static io.smelter.testing.WebServer.Answer.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.control.RunRequest;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.project.read.StoredProject;
import io.smelter.project.yaml.YamlSecrets;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.WebServer;
import io.smelter.testing.WebServer.Answer;
import io.smelter.testing.WebServer.Request;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What is sent to an API: bodies and logins. Two ports stand for two hosts. */
class ApiRequestsTest extends EngineSuite {
    private static final String IDS = "select id from bronze.t order by id";
    private static final String SECRET = "s3cr3t+va/lue";

    private final WebServer api = new WebServer();
    private final WebServer login = new WebServer();

    @AfterEach
    void stopServers() {
        api.close();
        login.close();
    }

    private void define(String options, String keys) {
        sandbox.project(
                "bronze/t.yaml",
                "source:\n  url: " + api.url("/t") + "\n" + options.indent(2) + "columns: {id: int}\n" + keys);
    }

    private void defineOAuth2() {
        define(
                "paging: {type: link}\nauth: {oauth2: {token_url: '" + login.url("/token")
                        + "', client_id: app, client_secret: '" + SECRET + "', scope: [read, orders]}}",
                "retries: 1");
    }

    private List<String> bodies() {
        return api.requests().stream().map(Request::body).toList();
    }

    private static List<String> logins(WebServer server) {
        return server.requests().stream()
                .map(request -> String.valueOf(request.headers().getFirst("Authorization")))
                .toList();
    }

    @Test
    void valuesAreEscapedForTheBodysType() {
        sandbox.project("smelter.yaml", "params: {shop: {type: text, default: 'a\"&<b'}}");
        String[][] forms = {
            {
                "body: {shop: '{shop}', q: 'in {shop}', n: {size}, code: '7', top: 7, after: '{cursor}'}",
                "application/json",
                "{\"shop\":\"a\\\"&<b\",\"q\":\"in a\\\"&<b\",\"n\":2,\"code\":\"7\",\"top\":7,\"after\":%s}",
                "null",
                "\"x\\\\ y\""
            },
            {
                "body: '{\"query\": \"query{orders(in: {size}){id}}\", \"after\": \"{token}\"}'",
                "application/json",
                "{\"query\": \"query{orders(in: 2){id}}\", \"after\": %s}",
                "null",
                "\"x\\\\ y\""
            },
            {
                "body: shop={shop}&after={cursor}",
                "application/x-www-form-urlencoded",
                "shop=a%%22%%26%%3Cb%s",
                "",
                "&after=x%5C+y"
            },
            {
                "body: {q: 'a&b', cursor: '*'}\nheaders: {content-type: application/x-www-form-urlencoded}",
                "application/x-www-form-urlencoded",
                "q=a%%26b&cursor=%s",
                "*",
                "x%5C+y"
            },
            {
                "body: <q shop=\"{shop}\">{cursor}</q>",
                "application/xml; charset=utf-8",
                "<q shop=\"a&quot;&amp;&lt;b\">%s</q>",
                "",
                "x\\ y"
            }
        };
        for (String[] form : forms) {
            api.answersInTurn(json("{'data': [{'id': 1}], 'next': 'x\\\\ y'}"), json("{'data': [{'id': 2}]}"));
            define(
                    "method: POST\nrecords: data\npaging: {type: token, path: next, param: cursor, size: 2}\n"
                            + form[0],
                    "");
            sandbox.load();
            assertThat(bodies()).containsExactly(form[2].formatted(form[3]), form[2].formatted(form[4]));
            assertThat(api.requests())
                    .allMatch(request -> request.method().equals("POST")
                            && request.uri().getQuery() == null
                            && request.headers().get("Content-Type").equals(List.of(form[1])));
        }
    }

    @Test
    void aNewSecretReadsOnFromTheWatermark() {
        api.answersInTurn(csv("id\n5\n"));
        for (String secret : List.of("first-secret", "second-secret")) {
            define(
                    "body: {since: '{watermark:0}', api_key: " + secret + "}\nauth: {basic: {user: é, password: "
                            + secret + "}}",
                    "extract: {cursor: id}\nwrite: merge\nkey: [id]");
            sandbox.load();
        }
        assertThat(bodies())
                .containsExactly(
                        "{\"since\":0,\"api_key\":\"first-secret\"}", "{\"since\":4,\"api_key\":\"second-secret\"}");
        assertThat(logins(api)).first().isEqualTo("Basic w6k6Zmlyc3Qtc2VjcmV0");
    }

    @Test
    void aBodyFollowsRedirectsWithinItsOrigin() {
        define("body: {page: 0}\npaging: {type: page}", "");
        api.answersInTurn(
                status(302).with("Location", "/moved"),
                status(303).with("Location", "/result"),
                json("[{'id': 1}]"),
                json("[]"));
        sandbox.load();
        assertThat(bodies()).containsExactly("{\"page\":0}", "{\"page\":0}", "", "{\"page\":1}");
        api.answersInTurn(status(307).with("Location", login.url("/t")));
        assertThat(sandbox.failure()).contains("another origin");
        assertThat(login.requests()).isEmpty();
    }

    @Test
    void aTokenIsRenewedWhenItIsRefusedOrExpires() {
        defineOAuth2();
        login.answersInTurn(
                json("{'access_token': 'token-1', 'expires_in': 3600}"),
                json("{'access_token': 'token-2', 'expires_in': '1'}"),
                json("{'access_token': 'token-3'}"));
        api.answersInTurn(
                csv("id\n1\n").next("?p=2"), status(401), status(429).with("Retry-After", "1"), csv("id\n2\n"));
        sandbox.load();
        assertThat(logins(api)).containsExactly("Bearer token-1", "Bearer token-1", "Bearer token-2", "Bearer token-3");
        assertThat(login.requests())
                .hasSize(3)
                .allMatch(request -> request.body().equals("grant_type=client_credentials&scope=read%20orders"));
        assertThat(logins(login)).containsOnly("Basic YXBwOnMzY3IzdCUyQnZhJTJGbHVl");
        assertThat(sandbox.rows(IDS)).containsExactly("1", "2");

        api.answersInTurn(status(401));
        assertThat(sandbox.failure()).contains("401", "credentials");
        assertThat(api.requests()).hasSize(2);
    }

    @Test
    void aClientLogsInByFormIfItMust() {
        defineOAuth2();
        login.answers(request -> request.body().endsWith("&client_id=app&client_secret=s3cr3t%2Bva%2Flue")
                ? json("{'access_token': 'token-1'}")
                : status(401));
        api.answersInTurn(csv("id\n1\n"));
        sandbox.load();
        login.answersInTurn(new Answer(
                400,
                Map.of(),
                "{\"error\": \"invalid_client\", \"error_description\": \"" + SECRET + "\"}",
                WebServer.Ending.WHOLE));
        assertThat(sandbox.failure())
                .contains("'token_url' answered 400 (invalid_client)")
                .doesNotContain(SECRET);
        api.answersInTurn(json("{'access_token': 'token-1'}"));
        login.answersInTurn(status(307).with("Location", api.url("/token")));
        assertThat(sandbox.failure()).contains("answered 307");
        assertThat(api.requests()).isEmpty();
    }

    @Test
    void noTokenReachesAMessageOrAnotherOrigin() {
        defineOAuth2();
        login.answers(request ->
                request.uri().getPath().equals("/token") ? json("{'access_token': 'token-1'}") : csv("id\n2\n"));
        api.answersInTurn(csv("id\n1\n").next(login.url("/2")));
        sandbox.load();
        assertThat(logins(login)).last().isEqualTo("null");
        api.answersInTurn(csv("id\n1\n").next(login.url("/2?t=token-1")));
        assertThat(sandbox.failure()).contains("another origin");
        api.answersInTurn(csv("id\ntoken-1\n"));
        assertThat(sandbox.failure()).contains("id '***'");

        sandbox.project(
                "bronze/t.yaml",
                "source: {url: '" + api.url("/t") + "', auth: {basic: {user: me, password: '" + SECRET
                        + "'}}}\ncolumns: {id: int, more: text}");
        api.answersInTurn(json("[{'id': 1, '" + SECRET + "': 2}]"));
        assertThat(String.join(
                        "\n",
                        step(
                                        sandbox.load(RunRequest.EVERYTHING
                                                .with()
                                                .force(true)
                                                .build()),
                                        "bronze.t")
                                .warnings()))
                .contains("'***'")
                .doesNotContain(SECRET);
    }

    @Test
    void noSecretIsStoredOrShown() {
        for (String options : List.of(
                "auth: {basic: {user: me, password: 'it''s-%s'}}",
                "auth: {basic: {user: %s}}",
                "body: {login: {password: %s}, max_tokens: 5}",
                "body: '{\"apiKey\": \"%s\"}'",
                "body: user=me&password=%s",
                "body: <a><Password>%s</Password></a>",
                "auth: {oauth2: {token_url: 'http://127.0.0.1/', client_id: app, client_secret: %s}}")) {
            define(options.formatted("hidden-word"), "");
            Project project = sandbox.smelter().project();
            assertThat(new StoredProject(project.files()).files().texts().toString())
                    .as(options)
                    .doesNotContain("hidden-word");
            Table table = project.find("bronze.t").orElseThrow();
            assertThat(table.logic() + " " + table.source() + YamlSecrets.hideInRequest(table.definition()))
                    .as(options)
                    .doesNotContain("hidden-word");
        }
    }

    @Test
    void mistakesAreFoundBeforeAnythingIsSent() {
        Map.of(
                        "method: GET\nbody: {a: 1}", "A GET has no body",
                        "body: {a: '{shopp}'}", "Unknown param {shopp}",
                        "body: '{\"a\": 1,}'", "not valid JSON",
                        "body: since {watermark}", "escaped only for",
                        "body: {a: '{watermark}'}", "needs a cursor",
                        "body: &b {a: *b}", "50 levels",
                        "auth: {basic: {user: a}}\nheaders: {authorization: b}", "Remove that",
                        "auth: {oauth2: {client_id: a, client_secret: b}}", "'token_url' is missing",
                        "paging: {type: token, param: c, path: a, last: b}", "Keep one")
                .forEach((options, problem) -> {
                    define(options, "");
                    assertThatThrownBy(sandbox::smelter).hasMessageContaining(problem);
                });
    }
}
