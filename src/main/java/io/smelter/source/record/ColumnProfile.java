package io.smelter.source.record;

import io.smelter.source.record.Field.Kind;
import io.smelter.sql.SqlType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Infers the type of one column of JSON, a sheet or an HTML table, and formats its values as text for intake.
 *
 * <ol>
 *   <li>The first pass notes each value's kind, and the most digits before and after the point.
 *   <li>Values of one kind give the column that kind's type. Mixed kinds give text.
 *   <li>If the declared type disagrees, or the stored type is text, the column is handed on as text, so that it is
 *     converted like any other file's.
 *   <li>The second pass formats each value. Numbers lose their exponent, and are rewritten where format detection could
 *     take their point for a thousands separator.
 * </ol>
 */
public final class ColumnProfile {
    private static final MathContext SPREADSHEET_DIGITS = new MathContext(15);
    private static final int LONG_DIGITS = 18;
    private static final Pattern LIKE_THOUSANDS = Pattern.compile("-?[1-9]\\d{0,2}\\.\\d{3}");

    private final String name;
    private final @Nullable SqlType declared;
    private final @Nullable SqlType targetType;
    private final boolean hasDecimalComma;
    private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    private int wholeDigits = 1;
    private int scale;
    private boolean exceedsLong;

    /** The {@code stored} type is the one that the table already has for the column. */
    ColumnProfile(String name, @Nullable SqlType declared, @Nullable SqlType stored, boolean hasDecimalComma) {
        this.name = name;
        this.declared = declared;
        this.targetType = declared != null ? declared : stored;
        this.hasDecimalComma = hasDecimalComma;
    }

    public String name() {
        return name;
    }

    @Nullable
    SqlType targetType() {
        return targetType;
    }

    public boolean isDeclared() {
        return declared != null;
    }

    /** Says whether the column will be parsed into a type other than text, so that how a value is written is lost. */
    public boolean isParsed() {
        return targetType != null && !targetType.isText();
    }

    public boolean has(Kind kind) {
        return kinds.contains(kind);
    }

    void note(Field field) {
        if (field.kind() == Kind.NUMBER || field.kind() == Kind.FLOAT) {
            String number = plain(field);
            int point = number.indexOf('.');
            int whole = (point < 0 ? number.length() : point) - (number.startsWith("-") ? 1 : 0);
            noteNumber(
                    hasExponent(number) ? SqlType.MAX_PRECISION + 1 : whole,
                    point < 0 ? 0 : number.length() - point - 1);
            exceedsLong |= whole > LONG_DIGITS
                    && point < 0
                    && !hasExponent(number)
                    && new BigInteger(number).bitLength() >= Long.SIZE;
        } else {
            note(field.kind());
        }
    }

    public void note(Kind kind) {
        if (kind != Kind.NULL) {
            kinds.add(kind);
        }
    }

    public void noteNumber(int whole, int fraction) {
        kinds.add(Kind.NUMBER);
        wholeDigits = Math.max(wholeDigits, whole);
        scale = Math.max(scale, fraction);
    }

    /** Gives the type in which the column is handed on. */
    public SqlType type() {
        SqlType inferred = inferredType();
        if (targetType == null) {
            return inferred;
        }
        if (kinds.isEmpty()) {
            return declared == null && !targetType.is(SqlType.Kind.OTHER) ? targetType : SqlType.TEXT;
        }
        boolean agrees = (inferred.isInteger() && targetType.isExactNumber())
                || ((inferred.hasDate() || inferred.hasTime()) && (targetType.hasDate() || targetType.hasTime()))
                || inferred.equals(targetType);
        return agrees || (declared == null && !targetType.isText()) ? inferred : SqlType.TEXT;
    }

    private SqlType inferredType() {
        if (kinds.equals(EnumSet.of(Kind.DATE, Kind.TIMESTAMP))) {
            return SqlType.TIMESTAMP;
        }
        return switch (kinds.size() == 1 ? kinds.iterator().next() : Kind.TEXT) {
            case NUMBER -> numberType();
            case BOOLEAN -> SqlType.BOOLEAN;
            case DATE -> SqlType.DATE;
            case TIME -> SqlType.of(SqlType.Kind.TIME);
            case TIMESTAMP -> SqlType.TIMESTAMP;
            case JSON -> SqlType.of(SqlType.Kind.JSON);
            default -> SqlType.TEXT;
        };
    }

    private SqlType numberType() {
        if (wholeDigits + scale > SqlType.MAX_PRECISION) {
            return SqlType.TEXT;
        }
        return scale == 0 && !exceedsLong
                ? SqlType.BIGINT
                : SqlType.decimal(Math.max(wholeDigits + scale, LONG_DIGITS), scale);
    }

    /** Says whether numbers must be rewritten, so that their point is not taken for a thousands separator. */
    public boolean reformatsNumbers() {
        return has(Kind.NUMBER) && isNumeric() && (hasDecimalComma || kinds.size() > 1) && type().isText();
    }

    /** Gives the function that formats a value. Call it only after all values have been noted. */
    Function<Field, String> formatter() {
        boolean keepsText = type().isText() && !isNumeric();
        boolean reformats = reformatsNumbers();
        return field -> {
            if (field.kind() != Kind.FLOAT && (field.kind() != Kind.NUMBER || keepsText)) {
                return field.text();
            }
            return reformats ? unambiguous(plain(field)) : plain(field);
        };
    }

    private String unambiguous(String number) {
        if (hasDecimalComma) {
            return number.replace('.', ',');
        }
        return LIKE_THOUSANDS.matcher(number).matches() ? number + "0" : number;
    }

    public boolean hasDecimalComma() {
        return hasDecimalComma;
    }

    /** Says whether the column is declared or stored as a number. */
    public boolean isNumeric() {
        return targetType != null && targetType.isNumber();
    }

    /** Writes a number without an exponent, unless no decimal could hold it anyway. */
    private String plain(Field field) {
        if (field.kind() == Kind.NUMBER && !hasExponent(field.text())) {
            return field.text();
        }
        BigDecimal number;
        try {
            number = new BigDecimal(field.text());
        } catch (NumberFormatException e) {
            // The exponent has ten digits or more.
            return field.text();
        }
        if (field.kind() == Kind.FLOAT && !(targetType != null && targetType.is(SqlType.Kind.DOUBLE))) {
            number = number.round(SPREADSHEET_DIGITS).stripTrailingZeros();
        }
        return Math.abs((long) number.scale()) > SqlType.MAX_PRECISION ? number.toString() : number.toPlainString();
    }

    private static boolean hasExponent(String number) {
        return number.indexOf('e') >= 0 || number.indexOf('E') >= 0;
    }
}
