package io.smelter.suite;

import static io.smelter.testing.WebServer.Answer.json;
import static io.smelter.testing.WebServer.Answer.status;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.WebServer;
import io.smelter.testing.WebServer.Answer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Where an API's pages start and end. */
class ApiPagingTest extends EngineSuite {
    private final WebServer api = new WebServer();

    @AfterEach
    void stopServer() {
        api.close();
    }

    private void define(String options) {
        sandbox.project(
                "bronze/t.yaml",
                "source: {url: '" + api.url("/t") + "', " + options
                        + "}\ncolumns: {id: int}\nretries: 0\nmax_shrink: 100%");
    }

    private List<String> loadedIds() {
        sandbox.load();
        return sandbox.rows("select id from bronze.t order by id");
    }

    private static Answer page(String rest, int... ids) {
        return json(IntStream.of(ids)
                .mapToObj(id -> "{'id': " + id + "}")
                .collect(joining(",", "{'data': [", "]" + (rest.isEmpty() ? "" : ", " + rest) + "}")));
    }

    private static Answer xml(String body) {
        return Answer.of("application/atom+xml", body);
    }

    @Test
    void aFlagAHeaderOrTheLastRecordLeadsOn() {
        define("records: data, paging: {type: token, last: id, param: after, more: has_more}");
        api.answersInTurn(page("'has_more': true", 1, 2), page("'has_more': false", 3));
        assertThat(loadedIds()).containsExactly("1", "2", "3");
        assertThat(api.asked()).containsExactly("/t", "/t?after=2");
        api.answersInTurn(page("", 1));
        assertThat(sandbox.failure()).contains("neither true nor false at 'has_more'");
        api.answersInTurn(page("'has_more': true"));
        assertThat(sandbox.failure()).contains("no 'id' in its last record");

        define("records: data, paging: {type: token, header: X-Cursor, param: c}");
        api.answersInTurn(page("", 4).with("x-cursor", "a b"), page("", 5));
        assertThat(loadedIds()).containsExactly("4", "5");
        assertThat(api.asked()).containsExactly("/t", "/t?c=a%20b");

        define("records: data, paging: {type: offset, more: more}");
        api.answersInTurn(page("'more': true", 6), page("'more': false", 7), status(404));
        assertThat(loadedIds()).containsExactly("6", "7");
    }

    @Test
    void anEmptyPageThatShowsAnErrorIsNotTheEnd() {
        for (String paging : List.of("type: token, path: next, param: c", "type: offset, param: o")) {
            define("records: data, paging: {" + paging + "}");
            api.answersInTurn(page("'next': '1'", 1), page("'errors': [{'message': 'rate limit'}]"));
            assertThat(sandbox.failure()).contains("Page 2", "an error as a success");
        }
        api.answersInTurn(page("'errorMessage': 'OK'", 1), page("'errorMessage': 'OK'"));
        assertThat(loadedIds()).containsExactly("1");
    }

    @Test
    void offsetsThatCountFromOneRepeatNoRecord() {
        define("records: data, paging: {type: offset, param: start}");
        api.answersInTurn(page("", 1, 2), page("", 2, 3), page(""));
        assertThat(sandbox.failure()).contains("may count from 1", "start=1 in 'url'");
    }

    @Test
    void theLastPageMayRepeatItsTokenOrHaveNull() {
        define("records: data, paging: {type: token, path: next, param: c}");
        Answer first = page("'next': '1'", 1);
        for (Answer last : List.of(page("'next': '1'"), json("{'data': null, 'next': null, 'error': null}"))) {
            api.answersInTurn(first, last);
            assertThat(loadedIds()).containsExactly("1");
        }
        for (String error : List.of(
                "{'data': null}",
                "{'data': null, 'next': null, 'errors': [{}]}",
                "{'data': null, 'next': null, 'success': false}")) {
            api.answersInTurn(first, json(error));
            assertThat(sandbox.failure()).contains("an error as a success");
        }
        api.answersInTurn(first, page("'has_more': true", 2));
        assertThat(sandbox.failure()).contains("'has_more' is true");
    }

    @Test
    void pageZeroIsLoadedOnlyIfItIsAPageOfItsOwn() {
        define("records: data, paging: {type: page}");
        Consumer<Supplier<Answer>> withZero = zero -> api.answers(request -> switch (request.query("page")) {
            case "0" -> zero.get();
            case "1" -> page("", 3, 4);
            case "2" -> page("", 5);
            default -> page("");
        });

        withZero.accept(() -> page("", 1, 2));
        assertThat(loadedIds()).containsExactly("1", "2", "3", "4", "5");
        for (Answer none : List.of(status(400), page(""), page("", 3, 4), page("", 5), json("{'error': 'from 1'}"))) {
            withZero.accept(() -> none);
            assertThat(loadedIds()).containsExactly("3", "4", "5");
        }
        AtomicInteger changing = new AtomicInteger(10);
        for (Supplier<Answer> unclear : List.<Supplier<Answer>>of(
                () -> status(500), () -> page("", 3, 4, 5), () -> page("", changing.incrementAndGet()))) {
            withZero.accept(unclear);
            assertThat(sandbox.failure()).contains("page=0 in 'url'", "page=1 in 'url'");
        }
        api.answers(request -> request.query("page").equals("0") ? page("", 9) : page(""));
        assertThat(loadedIds()).containsExactly("9");
    }

    @Test
    void anUnreadPageAsksAndTheAdviceWorks() {
        Map.of(
                        page("'@odata.nextLink': '/t?p=2'", 1), "type: next, path: \"$[\\\"@odata.nextLink\\\"]\"",
                        page("'_links': {'next': {'href': '/t?p=2'}}", 1), "type: next, path: _links.next.href",
                        page("'links': [{'rel': 'self', 'href': '/t'}, {'href': '/t?p=2', 'rel': 'next'}]", 1),
                                "type: link",
                        page("", 1).next("/t?p=2"), "type: link",
                        page("'meta': {'nextPageToken': 'x'}", 1), "type: token, path: meta.nextPageToken, param: NAME",
                        page("", 1).with("X-Next-Page", "2"), "type: token, header: x-next-page, param: NAME")
                .forEach((first, paging) -> {
                    api.answers(request -> request.uri().getQuery() == null ? first : page("", 2));
                    define("records: data");
                    assertThat(sandbox.failure()).contains("paging: {" + paging + "}", "paging: none");
                    define("records: data, paging: {" + paging + "}");
                    assertThat(loadedIds()).containsExactly("1", "2");
                });
        api.answersInTurn(page("'totalElements': 7, 'next': '/t?p=2'", 1));
        define("records: data, paging: {type: next, path: nxet}");
        assertThat(sandbox.failure()).contains("no 'nxet'", "path: next");
        define("records: data, paging: none");
        assertThat(loadedIds()).containsExactly("1");

        define("records: data");
        api.answersInTurn(page("'totalElements': 7", 1));
        assertThat(sandbox.failure()).contains("'totalElements' counts more");
        api.answersInTurn(page("'next': null, 'total': 99, 'totalCount': 1, 'next_update': 'soon'", 3));
        assertThat(loadedIds()).containsExactly("3");
    }

    @Test
    void xmlHasPagesToo() {
        api.answersInTurn(xml("<!-- news --><feed><link rel='next' href='/t?p=2'/><entry><id>1</id></entry></feed>"));
        define("records: entry");
        assertThat(sandbox.failure()).contains("type: link");
        define("records: feed/entry, paging: {type: token, path: meta/@token, param: c}");
        api.answersInTurn(
                xml("<feed><meta token='x'/><entry id='1'/></feed>"),
                xml("<feed><entry id='2'/><meta token=''/></feed>"));
        assertThat(loadedIds()).containsExactly("1", "2");
        assertThat(api.asked()).containsExactly("/t", "/t?c=x");
        define("records: entry, paging: {type: offset}");
        api.answersInTurn(xml("<feed><entry id='3'/></feed>"), xml("<feed/>"));
        assertThat(loadedIds()).containsExactly("3");
        api.answersInTurn(xml("<feed><entry id='3'/></feed>"), xml("<error>Quota</error>"));
        assertThat(sandbox.failure()).contains("no element 'entry'");
    }
}
