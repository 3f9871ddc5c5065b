package io.smelter.source.parquet;

import static java.util.stream.Collectors.joining;

import io.smelter.source.typed.FileColumn;
import io.smelter.sql.SqlType;
import java.math.BigInteger;
import java.time.Duration;
import java.time.LocalDate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Builds DuckDB SQL that decodes the values that {@link Footer} has made bytes. */
final class RawValues {
    static final int MAX_DECIMAL_DIGITS = 76;

    private static final int WORDS = 8;
    private static final int GROUP_DIGITS = 26;
    private static final BigInteger GROUP = BigInteger.TEN.pow(GROUP_DIGITS);
    private static final long JULIAN_EPOCH = 2_440_588;

    private RawValues() {}

    /**
     * Gives a decimal as text, without trailing zeros.
     *
     * <p>The bytes are a two's complement of at most 256 bits, and DuckDB multiplies only 128. So they are split into
     * eight words, and each word is multiplied by its power of two, which is split into three groups of digits. The
     * sums of the groups are then joined, with their carries.
     */
    static String decimal(String bytes, int scale) {
        String hex = let("_sm_b", "hex(" + bytes + ")", "right(repeat(if(_sm_b >= '8', 'F', '0'), 64) || _sm_b, 64)");
        String words =
                "list_transform(range(%d), lambda _sm_i: xor(('0x' || substr(_sm_h, 57 - 8 * _sm_i, 8))::bigint, if(_sm_h >= '8', 4294967295, 0))::hugeint)"
                        .formatted(WORDS);
        String sums = let("_sm_w", words, "[(_sm_h >= '8')::int + %s, %s, %s]".formatted(sum(0), sum(1), sum(2)));
        String middle = "(_sm_s[2] + _sm_s[1] // " + GROUP + ")";
        String digits = let(
                "_sm_s",
                sums,
                Stream.of("_sm_s[3] + " + middle + " // " + GROUP, middle + " % " + GROUP, "_sm_s[1] % " + GROUP)
                        .map(group -> "lpad((" + group + ")::varchar, " + GROUP_DIGITS + ", '0')")
                        .collect(joining(" || ")));
        int whole = 3 * GROUP_DIGITS - scale;
        String number = let(
                "_sm_d",
                digits,
                "ltrim(left(_sm_d, %d), '0') || substr(_sm_d, %d, 1) || rtrim(rtrim('.' || substr(_sm_d, %d), '0'), '.')"
                        .formatted(whole - 1, whole, whole + 1));
        return let("_sm_h", hex, "if(_sm_h >= '8', '-', '') || " + number);
    }

    private static String sum(int group) {
        return IntStream.range(0, WORDS)
                .mapToObj(word -> "_sm_w[" + (word + 1) + "] * "
                        + BigInteger.ONE
                                .shiftLeft(Integer.SIZE * word)
                                .divide(GROUP.pow(group))
                                .mod(GROUP))
                .collect(joining(" + "));
    }

    /** Gives an INT96 timestamp: the nanoseconds of the day, and then the Julian day. Past the year 9999 it is infinity. */
    static FileColumn timestamp(String name, String bytes) {
        String nanos = littleEndian(bytes, 0, Long.BYTES);
        String day = "(" + littleEndian(bytes, Long.BYTES, Integer.BYTES) + "::bigint - " + JULIAN_EPOCH + ")";
        String value =
                "case when %s between %d and %d and %s < %d then make_timestamp(%1$s * 86400000000 + (%4$s // 1000)::bigint) when %s is not null then timestamp 'infinity' end"
                        .formatted(
                                day,
                                LocalDate.of(1, 1, 1).toEpochDay(),
                                LocalDate.of(9999, 12, 31).toEpochDay(),
                                nanos,
                                Duration.ofDays(1).toNanos(),
                                bytes);
        String text = let(
                "_sm_t",
                value,
                "case when isinf(_sm_t) then 'infinity' else strftime(_sm_t, '%Y-%m-%d %H:%M:%S.%f') || lpad((" + nanos
                        + " % 1000)::varchar, 3, '0') end");
        return new FileColumn(
                name,
                SqlType.TIMESTAMP,
                value,
                new FileColumn.Nanoseconds("isfinite(" + value + ") and " + nanos + " % 1000 <> 0", text));
    }

    private static String littleEndian(String bytes, int from, int length) {
        return let(
                "_sm_b",
                "hex(" + bytes + ")",
                IntStream.range(0, length)
                        .mapToObj(i -> "substr(_sm_b, " + (2 * (from + length - i) - 1) + ", 2)")
                        .collect(joining(" || ", "('0x' || ", ")::ubigint")));
    }

    /** Names a value for an expression, so that it is computed once. */
    private static String let(String name, String value, String expression) {
        return "list_transform([" + value + "], lambda " + name + ": " + expression + ")[1]";
    }
}
