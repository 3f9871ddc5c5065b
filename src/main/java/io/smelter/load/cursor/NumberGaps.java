package io.smelter.load.cursor;

import static java.util.Objects.requireNonNull;

import io.smelter.control.state.IncrementalState.Gap;
import io.smelter.source.Bounds;
import io.smelter.source.RangeChecksums;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches the gaps in a number cursor, where a transaction that was still open may yet commit a row.
 *
 * <p>After a load, the numbers that it has passed are cut into ranges, and each range is remembered with the count and
 * the sum of its rows. The next load has the source count them again, and reconciles from the first that differs. A
 * range in which a unique cursor has every number needs no watching, so a plain sequence costs no query at all. The others
 * are watched for a day, the highest first and up to a fixed number of rows. What commits later than that is left to the
 * daily reconcile.
 *
 * @param cursor the typed column in the rows that are counted
 * @param isUnique whether no two rows share a cursor value
 */
record NumberGaps(Column cursor, boolean isUnique, Instant now) {
    private static final Duration WATCHED_FOR = Duration.ofDays(1);
    private static final long MAX_ROWS = 100_000;
    private static final int MAX_RANGES = 100;
    private static final long MAX_ROWS_IN_RANGE = 20_000;
    private static final int PARTS_OF_A_SPLIT = 16;
    private static final int MAX_SPLITS = 16;

    /** Finds the lowest range whose count or sum has changed. */
    static Optional<Gap> firstChanged(List<Gap> seen, List<Gap> present) {
        return IntStream.range(0, seen.size())
                .filter(i -> seen.get(i).rows() != present.get(i).rows()
                        || seen.get(i).sum().compareTo(present.get(i).sum()) != 0)
                .mapToObj(seen::get)
                .findFirst();
    }

    static Optional<BigDecimal> lowerBound(Bounds bounds) {
        return bounds.lower().map(lower -> new BigDecimal(lower.toString()));
    }

    List<Gap> count(Session session, Query rows, List<Gap> ranges) {
        RangeChecksums checksums = new RangeChecksums(ranges, cursor.quoted(), cursor.type());
        return ranges.isEmpty()
                ? ranges
                : checksums.read(session.stream(checksums.of(rows).sql()));
    }

    /** Cuts a load's numbers into ranges. Large ranges are split, highest first, until enough rows are watched. */
    List<Gap> find(Session session, Query rows, @Nullable BigDecimal from, BigDecimal to) {
        List<Gap> whole = new ArrayList<>();
        BigDecimal start = from;
        if (start == null) {
            start = session.query(
                            rows.select("min(" + cursor.quoted() + ")").sql(),
                            row -> Optional.ofNullable(row.getBigDecimal(1)))
                    .get(0)
                    .orElse(to)
                    .min(to);
            whole.add(range(null, start));
        }
        if (start.compareTo(to) < 0) {
            whole.addAll(count(session, rows, List.of(range(start, to))));
        }
        Deque<Gap> open = new ArrayDeque<>(whole);
        Deque<Gap> found = new ArrayDeque<>();
        for (int splits = 0; !open.isEmpty() && watchedRows(found) < MAX_ROWS; ) {
            Gap highest = open.removeLast();
            List<Gap> parts = highest.rows() > MAX_ROWS_IN_RANGE && !isFull(highest) ? split(highest) : List.of();
            if (parts.size() > 1 && splits++ < MAX_SPLITS) {
                open.addAll(count(session, rows, parts));
            } else {
                found.addFirst(highest);
            }
        }
        return List.copyOf(found);
    }

    private long watchedRows(Collection<Gap> ranges) {
        return ranges.stream()
                .filter(range -> !isFull(range))
                .mapToLong(Gap::rows)
                .sum();
    }

    private List<Gap> split(Gap range) {
        BigDecimal start = requireNonNull(range.from());
        BigDecimal width = range.to()
                .subtract(start)
                .divide(BigDecimal.valueOf(PARTS_OF_A_SPLIT), cursor.type().scale(), RoundingMode.CEILING);
        return Stream.iterate(start, from -> from.compareTo(range.to()) < 0, width::add)
                .map(from -> range(from, from.add(width).min(range.to())))
                .toList();
    }

    private Gap range(@Nullable BigDecimal from, BigDecimal to) {
        return new Gap(from, to, 0, BigDecimal.ZERO, now.toEpochMilli());
    }

    /** Says whether every number of the range is taken, so that none can come late. */
    private boolean isFull(Gap range) {
        return isUnique
                && cursor.type().scale() == 0
                && range.from() != null
                && range.to().subtract(range.from()).compareTo(BigDecimal.valueOf(range.rows())) == 0;
    }

    /**
     * Picks the ranges to store, from a list that is sorted lowest first. Small neighbours are joined, so that frequent
     * loads stay within the limit.
     */
    List<Gap> worthWatching(List<Gap> ranges) {
        Deque<Gap> kept = new ArrayDeque<>();
        for (Gap range : ranges) {
            Gap below = kept.peekLast();
            if (isFull(range) || range.seenAt() < now.minus(WATCHED_FOR).toEpochMilli()) {
                continue;
            }
            if (below != null
                    && below.from() != null
                    && range.from() != null
                    && below.to().compareTo(range.from()) == 0
                    && below.rows() + range.rows() <= MAX_ROWS_IN_RANGE) {
                kept.removeLast();
                kept.addLast(new Gap(
                        below.from(),
                        range.to(),
                        below.rows() + range.rows(),
                        below.sum().add(range.sum()),
                        range.seenAt()));
            } else {
                kept.addLast(range);
            }
        }
        while (kept.size() > MAX_RANGES || (kept.size() > 1 && watchedRows(kept) > MAX_ROWS)) {
            kept.removeFirst();
        }
        return List.copyOf(kept);
    }
}
