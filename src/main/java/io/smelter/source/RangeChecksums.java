package io.smelter.source;

import static java.util.stream.Collectors.joining;

import io.smelter.control.state.IncrementalState.Gap;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Counts and sums the values of a number cursor in several ranges, by one statement of standard SQL that any source can
 * run. The sum shows a row that arrived while another left.
 */
public record RangeChecksums(List<Gap> ranges, String cursor, SqlType type) {
    /** The most that every common database allows in a decimal. */
    private static final int PORTABLE_PRECISION = 31;

    public Query of(Query rows) {
        String range = IntStream.range(0, ranges.size())
                .mapToObj(i -> " when " + contains(ranges.get(i)) + " then " + i)
                .collect(joining("", "case", " end"));
        // Distances from the top keep the sum small, for databases that add in 64 bits.
        String distance = "%s - cast(%s as decimal(%d, %d))"
                .formatted(literal(top()), cursor, Math.max(PORTABLE_PRECISION, type.size()), type.scale());
        return rows.select(
                        range + " as range_no, " + distance + " as distance",
                        ranges.stream().map(this::contains).collect(joining(" or ", "where ", "")))
                .select("range_no, count(*) as row_total, sum(distance) as distance_total", "group by range_no");
    }

    /** The ranges with the checksums that the statement gave. */
    public List<Gap> read(Rows result) {
        List<Gap> counted = new ArrayList<>(
                ranges.stream().map(range -> with(range, 0, BigDecimal.ZERO)).toList());
        try (result) {
            for (Object[] row; (row = result.next()) != null; ) {
                int index = number(row[0]).intValue();
                BigDecimal rows = number(row[1]);
                counted.set(
                        index,
                        with(
                                ranges.get(index),
                                rows.longValue(),
                                top().multiply(rows).subtract(number(row[2]))));
            }
        }
        return counted;
    }

    private static Gap with(Gap range, long rows, BigDecimal sum) {
        return new Gap(range.from(), range.to(), rows, sum, range.seenAt());
    }

    private BigDecimal top() {
        return ranges.get(ranges.size() - 1).to();
    }

    private String contains(Gap range) {
        return "(" + (range.from() == null ? "" : cursor + " >= " + literal(range.from()) + " and ") + cursor + " < "
                + literal(range.to()) + ")";
    }

    private static String literal(BigDecimal number) {
        return "(" + number.toPlainString() + ")";
    }

    private static BigDecimal number(@Nullable Object value) {
        return new BigDecimal(String.valueOf(value));
    }
}
