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

/** What the values of one column are, and so its type and the text in which each is handed on. */
public final class ColumnProfile {
    private static final MathContext SPREADSHEET_DIGITS = new MathContext(15);
    private static final int LONG_DIGITS = 18;
    private static final Pattern LIKE_THOUSANDS = Pattern.compile("-?[1-9]\\d{0,2}\\.\\d{3}");

    private final String name;
    private final @Nullable SqlType declared;
    private final @Nullable SqlType intended;
    private final boolean hasDecimalComma;
    private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
    private int wholeDigits = 1;
    private int scale;
    private boolean exceedsLong;

    /** The {@code stored} type is the one that the table has for the column already. */
    ColumnProfile(String name, @Nullable SqlType declared, @Nullable SqlType stored, boolean hasDecimalComma) {
        this.name = name;
        this.declared = declared;
        this.intended = declared != null ? declared : stored;
        this.hasDecimalComma = hasDecimalComma;
    }

    public String name() {
        return name;
    }

    public boolean isDeclared() {
        return declared != null;
    }

    /** Whether the column is to become something other than text, so that a value's spelling does not land. */
    public boolean isParsed() {
        return intended != null && !intended.isText();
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

    /** Text, unless the values are of one kind and nothing is gained by parsing them as any other file's text. */
    public SqlType type() {
        SqlType own = ownType();
        if (intended == null) {
            return own;
        }
        if (kinds.isEmpty()) {
            return declared == null && !intended.is(SqlType.Kind.OTHER) ? intended : SqlType.TEXT;
        }
        boolean agrees = (own.isInteger() && intended.isExactNumber())
                || ((own.hasDate() || own.hasTime()) && (intended.hasDate() || intended.hasTime()))
                || own.equals(intended);
        return agrees || (declared == null && !intended.isText()) ? own : SqlType.TEXT;
    }

    private SqlType ownType() {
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

    /** Whether numbers are handed on in another spelling than JSON's, lest their point be taken to group thousands. */
    public boolean reformatsNumbers() {
        return has(Kind.NUMBER) && isNumeric() && (hasDecimalComma || kinds.size() > 1) && type().isText();
    }

    /** How to spell each value, once all have been noted. */
    Function<Field, String> spelling() {
        boolean keepsSpelling = type().isText() && !isNumeric();
        boolean respells = reformatsNumbers();
        return field -> {
            if (field.kind() != Kind.FLOAT && (field.kind() != Kind.NUMBER || keepsSpelling)) {
                return field.text();
            }
            return respells ? unmistakable(plain(field)) : plain(field);
        };
    }

    private String unmistakable(String number) {
        if (hasDecimalComma) {
            return number.replace('.', ',');
        }
        return LIKE_THOUSANDS.matcher(number).matches() ? number + "0" : number;
    }

    private boolean isNumeric() {
        return intended != null && intended.isNumber();
    }

    /** Without an exponent, unless no decimal could hold the number anyway. */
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
        if (field.kind() == Kind.FLOAT && !(intended != null && intended.is(SqlType.Kind.DOUBLE))) {
            number = number.round(SPREADSHEET_DIGITS).stripTrailingZeros();
        }
        return Math.abs((long) number.scale()) > SqlType.MAX_PRECISION ? number.toString() : number.toPlainString();
    }

    private static boolean hasExponent(String number) {
        return number.indexOf('e') >= 0 || number.indexOf('E') >= 0;
    }
}
