package io.smelter.sql;

import static io.smelter.sql.Names.fold;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Parses and formats single values in the one plain format that params, watermarks and exports use. */
public final class Values {
    private static final DateTimeFormatter DATE =
            DateTimeFormatter.ofPattern("uuuu-M-d").withResolverStyle(ResolverStyle.STRICT);
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .appendPattern("H:mm[:ss")
            .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);
    private static final DateTimeFormatter TIMESTAMP = new DateTimeFormatterBuilder()
            .append(DATE)
            .appendPattern("['T'][ ]")
            .appendOptional(TIME)
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);
    private static final DateTimeFormatter TIMESTAMPTZ = new DateTimeFormatterBuilder()
            .append(TIMESTAMP)
            .appendPattern("[ ][XXX][X]")
            .toFormatter(Locale.ROOT)
            .withResolverStyle(ResolverStyle.STRICT);

    private Values() {}

    /**
     * The value of a type that a text spells: a String, Long, BigDecimal, Double, Boolean, UUID, byte[] or java.time.
     *
     * @throws IllegalArgumentException with a sentence, if the type cannot hold it exactly
     */
    public static Object parse(SqlType type, String text) {
        try {
            return switch (type.kind()) {
                case TEXT, JSON, OTHER -> require(type.size() == 0 || text.length() <= type.size(), text);
                case TINYINT -> whole(text, 0, 255);
                case SMALLINT -> whole(text, Short.MIN_VALUE, Short.MAX_VALUE);
                case INT -> whole(text, Integer.MIN_VALUE, Integer.MAX_VALUE);
                case BIGINT -> Long.parseLong(text);
                case DECIMAL -> decimal(type, text);
                case REAL, DOUBLE -> floating(type, text);
                case BOOLEAN -> require(fold(text).matches("true|false"), Boolean.parseBoolean(text));
                case DATE -> LocalDate.parse(text, DATE);
                case TIME -> LocalTime.parse(text, TIME);
                case TIMESTAMP -> LocalDateTime.parse(text, TIMESTAMP);
                case TIMESTAMPTZ -> OffsetDateTime.parse(text, TIMESTAMPTZ);
                case UUID ->
                    UUID.fromString(require(text.matches("\\p{XDigit}{8}(-\\p{XDigit}{4}){4}\\p{XDigit}{8}"), text));
                case BINARY -> HexFormat.of().parseHex(text.replaceFirst("^0[xX]", ""));
            };
        } catch (IllegalArgumentException | ArithmeticException | DateTimeException e) {
            throw new IllegalArgumentException("'" + text + "' is not a valid " + type + example(type) + ".", e);
        }
    }

    public static String format(Object value) {
        if (value instanceof BigDecimal decimal) {
            return decimal.toPlainString();
        } else if (value instanceof LocalDateTime timestamp) {
            return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(timestamp);
        } else if (value instanceof OffsetDateTime timestamp) {
            return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(timestamp);
        } else if (value instanceof LocalTime time) {
            return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        } else if (value instanceof byte[] bytes) {
            return "0x" + HexFormat.of().withUpperCase().formatHex(bytes);
        }
        return value.toString();
    }

    /** A value as JSON can hold it: numbers and booleans as they are, all else in its plain spelling. */
    public static @Nullable Object forJson(@Nullable Object value) {
        return value == null || value instanceof Number || value instanceof Boolean ? value : format(value);
    }

    private static long whole(String text, long min, long max) {
        long value = Long.parseLong(text);
        return require(value >= min && value <= max, value);
    }

    private static BigDecimal decimal(SqlType type, String text) {
        // No exponent: scaling 1e999999999 would not end.
        BigDecimal value = new BigDecimal(require(text.matches("[+-]?[\\d.]{1,100}"), text))
                .setScale(type.scale(), RoundingMode.UNNECESSARY);
        return require(value.precision() <= type.size(), value);
    }

    private static double floating(SqlType type, String text) {
        // BigDecimal refuses what only Java would take: 1d, 0x1p3, NaN.
        BigDecimal exact = new BigDecimal(text);
        double stored = type.is(SqlType.Kind.REAL) ? exact.floatValue() : exact.doubleValue();
        return require(Double.isFinite(stored) && (stored != 0 || exact.signum() == 0), exact.doubleValue());
    }

    private static <T> T require(boolean valid, T value) {
        if (!valid) {
            throw new IllegalArgumentException();
        }
        return value;
    }

    private static String example(SqlType type) {
        return switch (type.kind()) {
            case DATE -> " (write it as 2026-01-31)";
            case TIME -> " (write it as 14:30:00)";
            case TIMESTAMP -> " (write it as 2026-01-31T14:30:00)";
            case TIMESTAMPTZ -> " (write it as 2026-01-31T14:30:00+01:00)";
            case BOOLEAN -> " (write true or false)";
            default -> "";
        };
    }
}
