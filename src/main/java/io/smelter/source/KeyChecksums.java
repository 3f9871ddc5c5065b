package io.smelter.source;

import static java.util.stream.Collectors.joining;

import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sums up whole-number keys and their cursor values by ranges of the key, in arithmetic that every engine does alike. Where
 * a range's checksum is the same in the source and in the table, reconciling need not fetch its keys.
 *
 * @param width how many values of the first key column a range has
 */
public record KeyChecksums(long width) {
    /** The largest prime whose square fits a bigint with room to add. */
    private static final long MODULUS = 2_147_483_647;

    private static final long MULTIPLIER = 1_103_515_245;

    /** How many rows a range has, and the sum of their hashes. */
    public record Checksum(long rows, BigDecimal sum) {}

    /** The query for the checksums, given SQL for the key's columns and then for the cursor, each a whole number. */
    public Query of(Query rows, List<String> numbers) {
        String hash = numbers.stream()
                .map(number -> "cast(" + number + " as bigint) % " + MODULUS)
                .reduce((so, next) -> "(" + so + " * " + MULTIPLIER + " + " + next + ") % " + MODULUS)
                .orElseThrow();
        // Squared, so that two changes cannot cancel each other out by merely having opposite signs.
        return rows.select(range(numbers.get(0)) + " as range_start, " + hash + " as row_hash")
                .select(
                        "range_start, count(*) as row_total, sum(row_hash * row_hash % " + MODULUS + ") as hash_total",
                        "where range_start is not null group by range_start");
    }

    /** By the start of the range. None, if there are more ranges than the limit. */
    public static Optional<Map<Long, Checksum>> read(Rows result, int limit) {
        Map<Long, Checksum> sums = new HashMap<>();
        try (result) {
            for (Object[] row; sums.size() <= limit && (row = result.next()) != null; ) {
                sums.put(number(row[0]).longValue(), new Checksum(number(row[1]).longValue(), number(row[2])));
            }
        }
        return Optional.of(sums).filter(all -> all.size() <= limit);
    }

    private static BigDecimal number(@Nullable Object value) {
        return new BigDecimal(String.valueOf(value == null ? 0 : value)).stripTrailingZeros();
    }

    /** A condition that a key is null, or in one of the ranges with these starts. */
    public String isIn(Collection<Long> starts, String key) {
        return "(" + key + " is null"
                + (starts.isEmpty()
                        ? ""
                        : starts.stream()
                                .map(String::valueOf)
                                .collect(joining(", ", " or " + range(key) + " in (", ")")))
                + ")";
    }

    private String range(String key) {
        return "(%1$s - %1$s %% %2$d)".formatted(key, width);
    }
}
