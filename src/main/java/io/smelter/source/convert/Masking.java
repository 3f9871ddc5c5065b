package io.smelter.source.convert;

import static java.util.Objects.requireNonNull;

import io.smelter.project.Mask;
import io.smelter.source.Batch;
import io.smelter.source.Trace;
import io.smelter.sql.Hashes;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Dialect;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;

/** Masks values in intake, so that the clear ones are never staged. The SQL is DuckDB's. */
final class Masking {
    static final String HIDDEN = "'(masked)'";

    private static final int SHA_256_BLOCK = 64;

    private Masking() {}

    /** Gives the conversion that types and validates the column before it is masked. */
    static ColumnConversion clear(ColumnConversion column, Dialect warehouse) {
        return column.mask() == null
                ? column
                : column.to(warehouse.column(
                        column.to().name(),
                        Objects.requireNonNullElse(
                                requireNonNull(column.rule()).type(),
                                column.from().type())));
    }

    static Batch apply(Batch typed, List<ColumnConversion> conversions) {
        if (conversions.stream().allMatch(column -> column.mask() == null)) {
            return typed;
        }
        Dialect dialect = typed.session().dialect();
        List<String> replaced = new ArrayList<>();
        List<String> names = new ArrayList<>();
        for (ColumnConversion column : conversions) {
            if (column.mask() != null) {
                replaced.add(masked(text(column, dialect), column.mask()) + " as "
                        + column.to().quoted());
                names.add(dialect.text(column.to().name()));
            }
        }
        // In a row that could not be split into columns, the clear value may be anywhere.
        replaced.add("case when %s is null then null when %s is null or %2$s in (%s) then %s else %1$s end as %1$s"
                .formatted(Trace.VALUE, Trace.COLUMN, String.join(", ", names), HIDDEN));
        replaced.add("case when %s is not null then %s end as %2$s".formatted(Trace.COLUMN, Trace.RECORD));
        return typed.map(
                query -> query.select("* replace (" + String.join(", ", replaced) + ")"),
                conversions.stream().map(ColumnConversion::to).toList());
    }

    /** Gives the text to mask. An undeclared number drops trailing zeros, which depend on the other rows: 5, 5.00. */
    private static String text(ColumnConversion column, Dialect dialect) {
        String text = dialect.cast(column.to().quoted(), SqlType.TEXT);
        return column.reading().type() == null && column.from().type().isNumber()
                ? "regexp_replace(" + text + ", '\\.0+$|(\\.\\d*[1-9])0+$', '\\1')"
                : text;
    }

    private static String masked(String text, Mask mask) {
        if (mask instanceof Mask.Hash hash) {
            return "sha256(%s || unhex(sha256(%s || encode(%s))))"
                    .formatted(pad(hash.key(), 0x5c), pad(hash.key(), 0x36), text);
        }
        // A value of up to four characters is hidden entirely, since its last four would be all of it.
        return mask instanceof Mask.Last4
                ? "case when length(%1$s) > 4 then repeat('*', length(%1$s) - 4) || right(%1$s, 4) else repeat('*', length(%1$s)) end"
                        .formatted(text)
                : "null::varchar";
    }

    /** Gives HMAC's padded key (RFC 2104) as a blob, because DuckDB has SHA-256 but no HMAC. */
    private static String pad(String key, int filler) {
        byte[] bytes = key.getBytes(StandardCharsets.UTF_8);
        byte[] block =
                Arrays.copyOf(bytes.length > SHA_256_BLOCK ? Hashes.digest().digest(bytes) : bytes, SHA_256_BLOCK);
        for (int i = 0; i < block.length; i++) {
            block[i] = (byte) (block[i] ^ filler);
        }
        return "unhex('" + HexFormat.of().formatHex(block) + "')";
    }
}
