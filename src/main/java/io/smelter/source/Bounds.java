package io.smelter.source;

import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Extract;
import io.smelter.project.Param;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.sql.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A range as values of a cursor's type. Rows whose cursor is null are inside every range.
 *
 * @param lower inclusive
 * @param upper exclusive
 */
public record Bounds(Optional<TypedValue> lower, Optional<TypedValue> upper) {
    public static final Bounds NONE = new Bounds(Optional.empty(), Optional.empty());

    /** A transaction that stamps its rows and commits later than this is missed. */
    private static final Duration DEFAULT_LOOKBACK = Duration.ofMinutes(5);

    public static boolean canBeCursor(SqlType type) {
        return type.hasDate() || (type.isExactNumber() && !type.equals(SqlType.UNBOUNDED_DECIMAL));
    }

    /**
     * Gives the bounds of a range.
     *
     * @throws Failure if the type, the lookback and the range do not go together
     */
    public static Bounds of(Range range, Extract.Cursor cursor, SqlType type) {
        if (range instanceof Range.Between between) {
            Optional<TypedValue> from = Optional.ofNullable(between.from()).map(text -> value(type, text, "'from'"));
            Optional<TypedValue> to = Optional.ofNullable(between.to()).map(text -> value(type, text, "'to'"));
            if (from.isPresent()
                    && to.isPresent()
                    && compare(from.get().value(), to.get().value()) >= 0) {
                throw new Failure(
                        ErrorCode.INVALID_CURSOR,
                        "The range is empty: 'from' must come before 'to', which is itself left out.");
            }
            return new Bounds(from, to);
        }
        Extract.Lookback lookback = lookback(cursor, type);
        if (!(range instanceof Range.Since since)) {
            return NONE;
        }
        Bounds ordinary = new Bounds(Optional.of(earlier(position(type, since), lookback)), Optional.empty());
        return since.reconcile()
                .map(reconcile -> ordinary.reachingBack(type, reconcile.from()))
                .orElse(ordinary);
    }

    /** Gives the bounds without what reconciling adds: those of the rows that a load writes in any case. */
    public static Bounds ordinary(Range range, Extract.Cursor cursor, SqlType type) {
        return of(range instanceof Range.Since since ? new Range.Since(since.watermark()) : range, cursor, type);
    }

    /** Moves the lower bound back to this value; with no value, removes it. */
    public Bounds reachingBack(SqlType type, @Nullable String from) {
        return new Bounds(
                Optional.ofNullable(from)
                        .map(text -> reconciledFrom(type, text))
                        .flatMap(start -> lower.map(own -> compare(start.value(), own.value()) < 0 ? start : own)),
                upper);
    }

    /** Parses the value at which reconciling starts. */
    public static TypedValue reconciledFrom(SqlType type, String text) {
        return value(type, text, "The 'from' of 'reconcile'");
    }

    /** Gives the bounds of the one microsecond that starts at this time. */
    public static Bounds around(TypedValue time) {
        return new Bounds(
                Optional.of(time), Optional.of(earlier(time, new Extract.Lookback.Time(Duration.ofNanos(-1000)))));
    }

    private static Extract.Lookback lookback(Extract.Cursor cursor, SqlType type) {
        Extract.Lookback stated = cursor.lookback();
        if (stated == null) {
            return type.hasDate()
                    ? new Extract.Lookback.Time(type.hasTime() ? DEFAULT_LOOKBACK : Duration.ZERO)
                    : new Extract.Lookback.Amount(cursor.isLoadId() ? BigDecimal.ONE.negate() : BigDecimal.ZERO);
        }
        if (stated instanceof Extract.Lookback.Amount none && none.amount().signum() == 0 && type.hasDate()) {
            return new Extract.Lookback.Time(Duration.ZERO);
        }
        if (stated instanceof Extract.Lookback.Time ? !type.hasDate() : !type.isExactNumber()) {
            throw new Failure(
                    ErrorCode.INVALID_CURSOR,
                    "The lookback does not suit the cursor '{}', a {}. Write a time such as 2h for dates and times, a number for numbers, and none for a rowversion.",
                    safe(cursor.column()),
                    type);
        }
        return stated;
    }

    /**
     * Parses a bound, cut to microseconds so that every engine draws the line at the same place. A cut watermark only
     * reads more.
     */
    private static TypedValue value(SqlType type, String text, String what) {
        try {
            // As everywhere else, a time with no offset is in UTC.
            boolean zoned = type.is(SqlType.Kind.TIMESTAMPTZ);
            Object value = zoned && !text.matches(".*:.*(Z|[+-][\\d:]+)")
                    ? ((LocalDateTime) Values.parse(SqlType.TIMESTAMP, text)).atOffset(ZoneOffset.UTC)
                    : Values.parse(type, text);
            if (value instanceof Temporal time && type.hasTime()) {
                value = time.with(ChronoField.MICRO_OF_SECOND, time.get(ChronoField.MICRO_OF_SECOND));
            }
            return new TypedValue(type, value);
        } catch (IllegalArgumentException e) {
            throw new Failure(
                    ErrorCode.INVALID_CURSOR.with("{} does not suit the cursor: {}", safe(what), safe(e.getMessage())),
                    e);
        }
    }

    private static TypedValue earlier(TypedValue value, Extract.Lookback by) {
        SqlType type = value.type();
        if (by instanceof Extract.Lookback.Time time) {
            Duration duration = time.duration();
            Temporal moved = value.value() instanceof LocalDate day
                    ? day.minusDays(duration.plusDays(1).minusNanos(1).toDays())
                    : ((Temporal) value.value()).minus(duration);
            return moved.get(ChronoField.YEAR) < 1 ? value : new TypedValue(type, moved);
        }
        if (value.value() instanceof byte[] version) {
            long lower = new BigInteger(version).longValue()
                    - ((Extract.Lookback.Amount) by).amount().longValue();
            return new TypedValue(
                    type,
                    ByteBuffer.allocate(Long.BYTES).putLong(Math.max(lower, 0)).array());
        }
        // In the widest type, where the subtraction cannot leave the cursor's own range.
        BigDecimal lower = new BigDecimal(value.toString())
                .subtract(((Extract.Lookback.Amount) by).amount())
                .setScale(type.scale(), RoundingMode.FLOOR);
        return type.isInteger()
                ? new TypedValue(
                        SqlType.BIGINT,
                        lower.max(BigDecimal.valueOf(Long.MIN_VALUE)).longValueExact())
                : new TypedValue(
                        SqlType.decimal(
                                Math.min(SqlType.MAX_PRECISION, Math.max(type.size(), lower.precision())),
                                type.scale()),
                        lower);
    }

    /** Gives a value just below the range, so that a user's {@code >} loses no row that {@code >=} would get. */
    public TypedValue justBelow(SqlType type) {
        if (lower.isEmpty()) {
            return type.hasDate()
                    ? value(type, "0001-01-01", "")
                    : type.isExactNumber()
                            ? new TypedValue(SqlType.BIGINT, Long.MIN_VALUE)
                            : new TypedValue(type, new byte[8]);
        }
        return earlier(
                lower.get(),
                type.hasDate()
                        ? new Extract.Lookback.Time(Duration.ofNanos(1000))
                        : new Extract.Lookback.Amount(BigDecimal.ONE));
    }

    /** Moves both bounds of a time outwards. */
    public Bounds widenedBy(Duration margin) {
        return new Bounds(
                lower.map(value -> earlier(value, new Extract.Lookback.Time(margin))),
                upper.map(value -> earlier(value, new Extract.Lookback.Time(margin.negated()))));
    }

    /** Gives a condition for the rows inside the bounds and those with no cursor value; nothing if that is all rows. */
    public Optional<String> condition(String cursor, Function<TypedValue, String> literal) {
        return equals(NONE)
                ? Optional.empty()
                : Optional.of("(" + contains(cursor, literal) + " or " + cursor + " is null)");
    }

    /** Gives a condition for the cursor values inside the bounds. */
    public String contains(String cursor, Function<TypedValue, String> literal) {
        return equals(NONE)
                ? cursor + " is not null"
                : Stream.concat(
                                lower.map(value -> cursor + " >= " + literal.apply(value)).stream(),
                                upper.map(value -> cursor + " < " + literal.apply(value)).stream())
                        .collect(joining(" and ", "(", ")"));
    }

    /** Gives the present time in a cursor's type. A watermark past it would make later loads skip rows. */
    public static Optional<TypedValue> present(SqlType type, Instant now) {
        return type.hasDate() ? Optional.of(new Param("", type, null).value("now", now)) : Optional.empty();
    }

    /** Compares two cursor values of one type. */
    public static int compare(Object one, Object other) {
        if (one instanceof OffsetDateTime time) {
            return OffsetDateTime.timeLineOrder().compare(time, (OffsetDateTime) other);
        } else if (one instanceof LocalDateTime time) {
            return time.compareTo((LocalDateTime) other);
        } else if (one instanceof LocalDate day) {
            return day.compareTo((LocalDate) other);
        } else if (one instanceof byte[] bytes) {
            return Arrays.compareUnsigned(bytes, (byte[]) other);
        }
        return one instanceof BigDecimal || other instanceof BigDecimal
                ? new BigDecimal(one.toString()).compareTo(new BigDecimal(other.toString()))
                : Long.compare(((Number) one).longValue(), ((Number) other).longValue());
    }

    /** Parses the watermark as a value of its type. */
    public static TypedValue position(SqlType type, Range.Since since) {
        return value(type, since.watermark(), "The watermark");
    }

    public static Failure notACursor(Extract.Cursor cursor, SqlType type) {
        return new Failure(
                ErrorCode.INVALID_CURSOR,
                "The cursor '{}' is {}, which has no reliable order. Declare it as a timestamp, date, int, bigint or decimal, or choose another column.",
                safe(cursor.column()),
                type);
    }
}
