package io.smelter.source.web;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Finds out whether numbered pages start at 0, where the definition does not say, by asking for that page after the rest.
 *
 * <p>A server that counts from 1 refuses it, gives no records, or repeats another page. One that counts from 0 gives
 * records that no other page has, and the same ones when it is asked again; that shows that they do not differ merely by
 * a time stamp. Anything else fits neither, so the load asks.
 *
 * @param opener gives a page its format
 */
record PageZero(PageRequests requests, Fetcher fetcher, Function<FetchedPage, Page> opener) {
    private static final int MAX_COMPARED = 100_000;

    /** Gives page 0 if it has records of its own. The other pages come by their fingerprints. */
    Optional<Page> find(Map<String, Page> others) {
        Set<String> hashes = new HashSet<>();
        Optional<Page> page = fetch();
        Optional<PageBody.Records> records = page.flatMap(zero -> zero.body().records(hash -> {
                    if (hashes.size() < MAX_COMPARED) {
                        hashes.add(hash);
                    }
                }))
                .filter(found -> found.count() > 0 && !others.containsKey(found.fingerprint()));
        if (records.isEmpty()) {
            return Optional.empty();
        }
        if (hashes.isEmpty() && !others.isEmpty()) {
            throw ask(safe("Page 0 has records too."));
        }
        for (Page other : others.values()) {
            other.body().records(hash -> {
                if (hashes.contains(hash)) {
                    throw ask(Message.of(
                            "Page 0 is unlike the others, yet shares records with page {}.", other.number()));
                }
            });
        }
        if (!fetch().flatMap(again -> again.body().records(hash -> {})).equals(records)) {
            throw ask(safe("Page 0 has other records each time."));
        }
        return page;
    }

    private Optional<Page> fetch() {
        try {
            return fetcher.find(requests.at(0), 0)
                    .filter(page -> !page.hasNoContent() && !page.isBlank())
                    .map(opener);
        } catch (Failure e) {
            if (e.code() == ErrorCode.HTTP_ERROR || e.code() == ErrorCode.MALFORMED_INPUT) {
                throw ask(e.message());
            }
            throw e;
        }
    }

    private Failure ask(Message doubt) {
        return new Failure(
                ErrorCode.PAGING_ERROR,
                "It is not clear whether the pages count from 0 or from 1. {} Say where they start: {}, or {}.",
                doubt,
                requests.howToStartAt(0),
                requests.howToStartAt(1));
    }
}
