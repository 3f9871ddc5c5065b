package io.smelter.source.avro;

import io.smelter.sql.SqlType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;

/**
 * What an Avro type without parts is loaded as. As the specification asks, an unknown or invalid logical type is ignored.
 *
 * @param convert makes the value of the stored one: a Boolean, Integer, Long, Float, Double, String or byte[]. It throws
 *     IllegalArgumentException if that is no value of the logical type
 */
record Scalar(SqlType type, boolean hasNanoseconds, UnaryOperator<Object> convert) {
    private static final int MAX_DIGITS = 1000;
    private static final int MAX_DECIMAL_BYTES = 416;
    /** Intake's infinity. A later or earlier moment would overflow it. */
    private static final Instant INFINITY = Instant.EPOCH.plus(Duration.of(Long.MAX_VALUE, ChronoUnit.MICROS));

    private static final Instant MINUS_INFINITY = Instant.EPOCH.plus(Duration.of(-Long.MAX_VALUE, ChronoUnit.MICROS));

    private static final int DAY_SECONDS = 86_400;
    private static final long MILLI = 1000;
    private static final long MICRO = 1_000_000;
    private static final long NANO = 1_000_000_000;
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");

    static Scalar of(Schema schema) {
        return switch (schema.getLogicalType() == null
                ? ""
                : schema.getLogicalType().getName()) {
            case "decimal" -> decimal((LogicalTypes.Decimal) schema.getLogicalType());
            case "big-decimal" -> of(SqlType.TEXT, stored -> bigDecimal((byte[]) stored));
            case "uuid" -> of(SqlType.of(SqlType.Kind.UUID), Scalar::uuid);
            case "date" -> of(SqlType.DATE, days -> LocalDate.ofEpochDay(Math.max((Integer) days, -Integer.MAX_VALUE)));
            case "time-millis" -> time(MILLI);
            case "time-micros" -> time(MICRO);
            case "timestamp-millis" -> timestamp(SqlType.Kind.TIMESTAMPTZ, MILLI);
            case "timestamp-micros" -> timestamp(SqlType.Kind.TIMESTAMPTZ, MICRO);
            case "timestamp-nanos" -> timestamp(SqlType.Kind.TIMESTAMPTZ, NANO);
            case "local-timestamp-millis" -> timestamp(SqlType.Kind.TIMESTAMP, MILLI);
            case "local-timestamp-micros" -> timestamp(SqlType.Kind.TIMESTAMP, MICRO);
            case "local-timestamp-nanos" -> timestamp(SqlType.Kind.TIMESTAMP, NANO);
            case "duration" -> of(SqlType.TEXT, stored -> duration((byte[]) stored));
            default -> of(SqlType.of(plainKind(schema.getType())), stored -> stored);
        };
    }

    private static Scalar of(SqlType type, UnaryOperator<Object> convert) {
        return new Scalar(type, false, convert);
    }

    private static SqlType.Kind plainKind(Schema.Type type) {
        return switch (type) {
            case BOOLEAN -> SqlType.Kind.BOOLEAN;
            case INT -> SqlType.Kind.INT;
            case LONG -> SqlType.Kind.BIGINT;
            case FLOAT -> SqlType.Kind.REAL;
            case DOUBLE -> SqlType.Kind.DOUBLE;
            case BYTES, FIXED -> SqlType.Kind.BINARY;
            case RECORD, ARRAY, MAP -> SqlType.Kind.JSON;
            case STRING, ENUM, NULL, UNION -> SqlType.Kind.TEXT;
        };
    }

    private static Scalar decimal(LogicalTypes.Decimal type) {
        if (type.getPrecision() > SqlType.MAX_PRECISION) {
            return of(SqlType.TEXT, stored -> wide((byte[]) stored, type.getScale()));
        }
        return of(SqlType.decimal(type.getPrecision(), type.getScale()), stored -> {
            BigDecimal number = new BigDecimal(unscaled((byte[]) stored), type.getScale());
            require(number.precision() <= type.getPrecision());
            return number;
        });
    }

    private static BigDecimal wide(byte[] unscaled, int scale) {
        require(Math.abs((long) scale) <= MAX_DIGITS);
        return new BigDecimal(unscaled(unscaled), scale).stripTrailingZeros();
    }

    private static BigInteger unscaled(byte[] bytes) {
        require(bytes.length <= MAX_DECIMAL_BYTES);
        return new BigInteger(bytes);
    }

    /** Reads a decimal that brings its own scale. */
    private static BigDecimal bigDecimal(byte[] stored) {
        try {
            Decoder parts = DecoderFactory.get().binaryDecoder(stored, null);
            int length = parts.readInt();
            require(length > 0 && length < stored.length);
            byte[] unscaled = new byte[length];
            parts.readFixed(unscaled);
            return wide(unscaled, parts.readInt());
        } catch (IOException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static UUID uuid(Object stored) {
        require(!(stored instanceof String text) || UUID_TEXT.matcher(text).matches());
        ByteBuffer bytes = ByteBuffer.wrap(
                stored instanceof String text ? HexFormat.of().parseHex(text.replace("-", "")) : (byte[]) stored);
        return new UUID(bytes.getLong(), bytes.getLong());
    }

    private static Scalar time(long perSecond) {
        return of(SqlType.of(SqlType.Kind.TIME), stored -> {
            long count = ((Number) stored).longValue();
            require(count >= 0 && count < DAY_SECONDS * perSecond);
            return LocalTime.ofNanoOfDay(count * (NANO / perSecond));
        });
    }

    private static Scalar timestamp(SqlType.Kind kind, long perSecond) {
        return new Scalar(SqlType.of(kind), perSecond == NANO, stored -> {
            long count = (Long) stored;
            Instant moment = Instant.ofEpochSecond(count / perSecond, count % perSecond * (NANO / perSecond));
            LocalDateTime local = LocalDateTime.ofInstant(
                    moment.isAfter(INFINITY) ? INFINITY : moment.isBefore(MINUS_INFINITY) ? MINUS_INFINITY : moment,
                    ZoneOffset.UTC);
            return kind == SqlType.Kind.TIMESTAMP ? local : local.atOffset(ZoneOffset.UTC);
        });
    }

    /** Writes months, days and milliseconds in ISO 8601, as in P1M2DT3.004S. */
    private static String duration(byte[] stored) {
        ByteBuffer parts = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
        return "P" + Integer.toUnsignedString(parts.getInt()) + "M" + Integer.toUnsignedString(parts.getInt()) + "DT"
                + BigDecimal.valueOf(Integer.toUnsignedLong(parts.getInt()), 3)
                        .stripTrailingZeros()
                        .toPlainString() + "S";
    }

    private static void require(boolean isValid) {
        if (!isValid) {
            throw new IllegalArgumentException();
        }
    }
}
