package io.smelter.warehouse.postgres;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;

/**
 * Writes casts that cannot fail, since PostgreSQL has no {@code try_cast}. Text is never parsed here, as that is done in
 * intake, so only a number can be out of its new type's range. A {@code case} checks the range first.
 */
final class PostgresCasts {
    private PostgresCasts() {}

    static String tryCast(String expression, Column from, Column to) {
        SqlType type = to.type();
        if (from.hasTypeOf(to) && !type.is(SqlType.Kind.TINYINT)) {
            return cast(expression, to.nativeType());
        }
        String value =
                from.type().is(SqlType.Kind.BOOLEAN) && type.isNumber() ? cast(expression, "integer") : expression;
        // A float's own cast to numeric keeps only 15 digits, and its text keeps them all.
        String exact = from.type().isNumber() && !from.type().isExactNumber()
                ? cast(cast(value, "text"), "numeric")
                : cast(value, "numeric");
        if (type.is(SqlType.Kind.BOOLEAN) && from.type().isNumber()) {
            return "(" + value + " <> 0)";
        } else if (!type.isNumber() || type.holds(from.type())) {
            return cast(value, to.nativeType());
        }
        String converted = cast(type.isExactNumber() ? exact : value, to.nativeType());
        return type.equals(SqlType.UNBOUNDED_DECIMAL)
                ? converted
                : "case when " + isInRange(exact, type) + " then " + converted + " end";
    }

    private static String isInRange(String number, SqlType type) {
        String floating = "(abs(%1$s) between %2$s and %3$s or abs(%1$s) in (0, 'NaN', 'Infinity'))";
        String whole = "round(%s) between %d and %d";
        return switch (type.kind()) {
            case REAL -> floating.formatted(number, Float.MIN_VALUE, Float.MAX_VALUE);
            case DOUBLE -> floating.formatted(number, Double.MIN_VALUE, Double.MAX_VALUE);
            case TINYINT -> whole.formatted(number, 0, 255);
            case SMALLINT -> whole.formatted(number, Short.MIN_VALUE, Short.MAX_VALUE);
            case INT -> whole.formatted(number, Integer.MIN_VALUE, Integer.MAX_VALUE);
            case BIGINT -> whole.formatted(number, Long.MIN_VALUE, Long.MAX_VALUE);
            default -> "abs(round(%s, %d)) < 1e%d".formatted(number, type.scale(), type.wholeDigits());
        };
    }

    static String fits(String expression, Column from, Column to) {
        int length = to.type().size();
        if (to.type().is(SqlType.Kind.JSON)) {
            return "true";
        } else if (!to.type().isText()) {
            return tryCast(tryCast(expression, from, to), to, from) + " = " + expression;
        } else if (length == 0 || !to.nativeType().equals("text")) {
            return length == 0 ? "true" : "char_length(" + expression + ") <= " + length;
        }
        // A declared length counts UTF-16 units, as on the other engines. The byte length settles nearly every value.
        return "(octet_length(%1$s) <= %2$d or char_length(regexp_replace(%1$s, '[\\U00010000-\\U0010FFFF]', '..', 'g')) <= %2$d)"
                .formatted(expression, length);
    }

    private static String cast(String expression, String nativeType) {
        return "cast(" + expression + " as " + nativeType + ")";
    }
}
