package io.smelter.source.web;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.project.BodyTemplate.Value;
import io.smelter.project.Paging;
import io.smelter.project.Source;
import io.smelter.source.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Decides after each page whether another follows, and how to ask for it.
 *
 * <p>Paging ends where {@code more} is false, at an empty page of a counter, where there is no next link or token, and
 * at an empty page that points to itself. A short page does not end it, since a server may cap the page size. If the
 * paging ends while the page tells of another, the load fails.
 */
final class Pager {
    private final Source.Url source;
    private final PageRequests requests;
    private final Fetcher fetcher;
    private final Workspace workspace;
    private final List<Long> counts = new ArrayList<>();
    private long counter;

    /** Whether the first page with records seemed to show an error, as {@code errorMessage: OK} does. Then that is no sign. */
    private boolean recordsCameWithError;

    Pager(Source.Url source, PageRequests requests, Fetcher fetcher, Workspace workspace) {
        this.source = source;
        this.requests = requests;
        this.fetcher = fetcher;
        this.workspace = workspace;
        this.counter = requests.isCounter() ? requests.start() : 0;
    }

    Optional<PageRequest> next(Page page, PageRequest request, PageBody.Records records) {
        Optional<Boolean> more = more(page, records);
        if (records.isNull() && !isNullEmpty(page, more)) {
            throw page.fetched()
                    .failure(ErrorCode.MALFORMED_INPUT.with(
                            "It has null, and no array at '{}'. The server may have sent an error as a success. If that is its last page, name the flag that says so with 'more' in 'paging'.",
                            safe(source.options().records())));
        }
        if (records.count() > 0) {
            counts.add(records.count());
            recordsCameWithError |= counts.size() == 1 && page.signs().showError();
        } else if (more.isEmpty() && !recordsCameWithError && page.signs().showError()) {
            throw page.pagingError(
                    "It has no records, and shows an error. The server may have sent an error as a success. If that is"
                            + " its last page, name the flag that says so with 'more' in 'paging'.");
        }
        if (!more.orElse(true)) {
            return Optional.empty();
        }
        if (requests.isCounter()) {
            counter += source.paging() instanceof Paging.Offset ? records.count() : 1;
            return records.count() > 0 || more.isPresent() ? Optional.of(requests.at(counter)) : Optional.empty();
        }
        Optional<Value> pointer = pointer(page, records.count());
        if (pointer.filter(Pager::leadsOn).isEmpty()) {
            requireLast(page, records, more.isPresent(), pointer.isPresent());
            return Optional.empty();
        }
        PageRequest next = source.paging() instanceof Paging.Token
                ? requests.at(pointer.get())
                : fetcher.follow(
                        request.to(page.fetched().answer().uri()), pointer.get().text(), page.number());
        return records.count() == 0 && more.isEmpty() && next.equals(request) ? Optional.empty() : Optional.of(next);
    }

    private static boolean leadsOn(Value pointer) {
        return !pointer.text().isBlank() && !pointer.equals(new Value("false", true));
    }

    /** Gives the flag that {@code more} names. Only an empty page may lack it. */
    private Optional<Boolean> more(Page page, PageBody.Records records) {
        if (source.more() == null) {
            return Optional.empty();
        }
        String flag =
                page.body().at(source.more()).map(value -> fold(value.text())).orElse("");
        if (flag.isEmpty() && records.count() == 0) {
            return Optional.empty();
        }
        if (!flag.matches("true|false|1|0")) {
            throw page.pagingError(
                    "It has neither true nor false at '{}'. Correct 'more' in 'paging'.", safe(source.more()));
        }
        return Optional.of(flag.equals("true") || flag.equals("1"));
    }

    /**
     * Says whether null in place of the records means that there are none. Errors have null there too, so the page must
     * show no error and have its paging intact, or follow a short page of a counter.
     */
    private boolean isNullEmpty(Page page, Optional<Boolean> more) {
        if (page.signs().showError()) {
            return false;
        }
        boolean followsShortPage = !counts.isEmpty()
                && counts.get(counts.size() - 1)
                        < (counts.size() > 1 ? counts.get(0) : Objects.requireNonNullElse(source.pageSize(), 0));
        boolean endsOnlyWhenEmpty = requests.isCounter() || where() instanceof Paging.InLastRecord;
        return more.isPresent()
                || (endsOnlyWhenEmpty ? followsShortPage : pointer(page, 0).isPresent());
    }

    private Paging.Pointer where() {
        return source.paging() instanceof Paging.Token token
                ? token.pointer()
                : ((Paging.Next) source.paging()).pointer();
    }

    private Optional<Value> pointer(Page page, long count) {
        if (where() instanceof Paging.InBody body) {
            return page.body().at(body.path());
        } else if (where() instanceof Paging.InLastRecord last) {
            return count == 0 ? Optional.empty() : page.body().inLastRecord(last.path(), workspace.load());
        }
        Optional<String> text = where() instanceof Paging.InHeader header
                ? page.fetched().answer().headers().firstValue(header.name()).filter(value -> !value.equals("null"))
                : page.signs().nextLink();
        return text.map(value -> new Value(value, false));
    }

    private Message pointerName() {
        if (where() instanceof Paging.InBody body) {
            return Message.of("'{}'", safe(body.path()));
        } else if (where() instanceof Paging.InLastRecord last) {
            return Message.of("'{}' in its last record", safe(last.path()));
        }
        return where() instanceof Paging.InHeader header
                ? Message.of("header {}", safe(header.name()))
                : safe("Link header to a next");
    }

    /** Checks a page that leads nowhere. If the first one lacks the very key, 'paging' may be wrong. */
    private void requireLast(Page page, PageBody.Records records, boolean saysMore, boolean hasKey) {
        if (saysMore || (records.count() > 0 && where() instanceof Paging.InLastRecord)) {
            throw page.pagingError(
                    "It has no {}, so the next page cannot be asked for. Correct 'paging'.", pointerName());
        }
        boolean mayBeWrong = !hasKey && page.number() == 1;
        (mayBeWrong ? page.signs().ofNextPage(records::count) : page.signs().ofMore()).ifPresent(sign -> {
            throw page.pagingError("It has no {}, yet it {}.", pointerName(), sign);
        });
        if (mayBeWrong && records.count() > 0) {
            workspace.warn(Message.of(
                    "The first page has no {}, so it was taken for the only one. If there are more, correct 'paging'.",
                    pointerName()));
        }
    }

    /** Warns of short numbered pages: a server that caps them, yet counts by the requested size, skips records. */
    void warnOfCappedPages() {
        Integer size = source.pageSize();
        if (source.paging() instanceof Paging.Numbered && size != null && counts.size() > 1 && counts.get(0) < size) {
            workspace.warn(Message.of(
                    "The server's pages have {} records, not {}. All were read; set 'size' to what it gives, so that it"
                            + " cannot skip any between them.",
                    counts.get(0),
                    size));
        }
    }
}
