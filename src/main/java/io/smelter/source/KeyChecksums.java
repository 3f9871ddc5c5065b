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

    private static final long OTHER_MODULUS = 2_147_483_629;
    private static final long SMALL_MODULUS = 65_521;
    private static final long MULTIPLIER = 1_103_515_245;

    /** How many rows a range has, and the sum of their hashes. */
    public record Checksum(long rows, BigDecimal sum) {}

    /** The query for the checksums, given SQL for the key's columns and then for the cursor, each a whole number. */
    public Query of(Query rows, List<String> numbers) {
        return of(rows, numbers, "bigint");
    }

    /** Does the same for a database whose casts have another name for bigint. */
    public Query of(Query rows, List<String> numbers, String bigint) {
        String key = numbers.subList(0, numbers.size() - 1).stream()
                .map(number -> reduced(number, bigint))
                .reduce((so, next) -> "(" + so + " * " + MULTIPLIER + " + " + next + ") % " + MODULUS)
                .orElseThrow();
        // Each key gives its cursor value a weight of its own, so that two changes do not cancel each other out. The
        // cursor is named only once, since turning a time into a number is most of the source's work.
        String weight = "(%1$s * %2$d %% %3$d * (%1$s %% %4$d) %% %3$d + 1)"
                .formatted(key, MULTIPLIER, OTHER_MODULUS, SMALL_MODULUS);
        String hash = "(" + reduced(numbers.get(numbers.size() - 1), bigint) + " + " + MULTIPLIER + ") * " + weight
                + " % " + MODULUS;

        return rows.select(range(numbers.get(0)) + " as range_start, " + hash + " as row_hash")
                .select("range_start, count(*) as row_total, sum(row_hash) as hash_total", "group by range_start");
    }

    private static String reduced(String number, String bigint) {
        return "cast(" + number + " as " + bigint + ") % " + MODULUS;
    }

    /** By the start of the range. None, if there are more ranges than the limit. */
    public static Optional<Map<Long, Checksum>> read(Rows result, int limit) {
        Map<Long, Checksum> sums = new HashMap<>();
        try (result) {
            for (Object[] row; sums.size() <= limit && (row = result.next()) != null; ) {
                // A null key is in no range, and the survey always includes it.
                if (row[0] != null) {
                    sums.put(
                            number(row[0]).longValue(),
                            new Checksum(number(row[1]).longValue(), number(row[2])));
                }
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
