package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Rows;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Gives a source database's rows the warehouse's types, and refuses the values that those cannot keep. */
final class TypeCoercingRows implements Rows {
    /** For a number whose source states no precision. Anything that does not fit is refused, never rounded. */
    static final SqlType UNSTATED_DECIMAL = SqlType.decimal(38, 10);

    private static final SqlType MONEY = SqlType.decimal(19, 2);
    private static final Pattern PLAIN_MONEY = Pattern.compile("-?\\p{Sc}[\\d,]+\\.\\d\\d");

    /** How DuckDB's driver reads those of a timestamp_ns: as times in 2262 and 1677. */
    private static final List<Temporal> NANOSECOND_INFINITIES = List.of(
            LocalDate.EPOCH.atStartOfDay().plusNanos(Long.MAX_VALUE),
            LocalDate.EPOCH.atStartOfDay().minusNanos(Long.MAX_VALUE));

    private final Rows rows;
    private final JdbcReadContext readContext;
    private final Dialect dialect;
    private final List<Column> columns;
    private final List<UnaryOperator<Object>> converters;

    TypeCoercingRows(Rows rows, JdbcReadContext readContext) {
        this.rows = rows;
        this.readContext = readContext;
        this.dialect = readContext.workspace().load().dialect();
        this.columns = rows.columns().stream()
                .map(column -> dialect.column(column.name(), type(column)))
                .toList();
        this.converters = rows.columns().stream().map(this::converter).toList();
        rows.columns().stream()
                .filter(TypeCoercingRows::isUnstatedDecimal)
                .forEach(column -> readContext.workspace().observations().noteTypedAtSource(column.name()));
    }

    private SqlType type(Column column) {
        SqlType type = column.type();
        if (isUnstatedDecimal(column)) {
            boolean declared = readContext.rules().columns().stream()
                    .anyMatch(rule -> rule.from().equalsIgnoreCase(column.name()) && rule.type() != null);
            return declared ? SqlType.TEXT : UNSTATED_DECIMAL;
        }
        if (type.is(SqlType.Kind.OTHER)) {
            return column.nativeType().equals("money") ? MONEY : SqlType.TEXT;
        }
        // Other databases count characters, and one may take two of nvarchar's units.
        return type.isText() && !readContext.remote().isSqlServer() ? SqlType.text(2 * type.size()) : type;
    }

    static boolean isUnstatedDecimal(Column column) {
        return column.type().is(SqlType.Kind.OTHER)
                && List.of("numeric", "decimal", "number").contains(column.nativeType());
    }

    /** Gives the function that converts a column's value for the warehouse, or refuses it. */
    private UnaryOperator<Object> converter(Column column) {
        SqlType type = type(column);
        if (type.hasDate() || type.hasTime()) {
            int keptNanos = (int) Math.pow(10, 9 - dialect.capabilities().fractionDigits());
            return value -> time(column, (Temporal) value, keptNanos);
        } else if (column.type().is(SqlType.Kind.OTHER) && type.isNumber()) {
            return isUnstatedDecimal(column)
                    ? value -> decimal(column, (String) value)
                    : value -> money(column, (String) value);
        } else if (type.isNumber()
                && !type.isExactNumber()
                && !dialect.capabilities().keepsNonFinite()) {
            return value -> finite(column, (Number) value);
        } else if (type.isText() && !dialect.capabilities().keepsNul()) {
            return value -> withoutNul(column, value);
        }
        return UnaryOperator.identity();
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        @Nullable Object[] row = rows.next();
        for (int i = 0; row != null && i < row.length; i++) {
            Object value = row[i];
            if (value != null) {
                row[i] = converters.get(i).apply(value);
            }
        }
        return row;
    }

    private Temporal time(Column column, Temporal time, int keptNanos) {
        if ((column.type().hasDate() && (time.get(ChronoField.YEAR) < 1 || time.get(ChronoField.YEAR) > 9999))
                || NANOSECOND_INFINITIES.contains(time)) {
            throw refusal(
                    column,
                    Message.of(
                            "a date outside the years 1 to 9999, such as infinity. Map it to null or a real date in a query."));
        }
        // This is how PostgreSQL's driver reads it.
        if (time.equals(LocalTime.MAX)) {
            throw refusal(
                    column, Message.of("the time 24:00. Map it to another time, or cast it to text, in a query."));
        }
        int lost = column.type().hasTime() ? time.get(ChronoField.NANO_OF_SECOND) % keptNanos : 0;
        if (lost == 0) {
            return time;
        }
        readContext.workspace().observations().noteCutByReader(column.name());
        readContext.workspace().warnOfCutDigits(column.name());
        return time.minus(lost, ChronoUnit.NANOS);
    }

    private static Object decimal(Column column, String text) {
        try {
            return Values.parse(UNSTATED_DECIMAL, new BigDecimal(text).toPlainString());
        } catch (IllegalArgumentException e) {
            throw new Failure(
                    ErrorCode.INVALID_VALUE.with(
                            "Column '{}' states no precision of up to 38 digits, and '{}' does not fit {}. Declare its type under 'columns', or round it in a query.",
                            safe(column.name()),
                            text,
                            UNSTATED_DECIMAL),
                    e);
        }
    }

    private static BigDecimal money(Column column, String text) {
        if (!PLAIN_MONEY.matcher(text).matches()) {
            throw refusal(
                    column, Message.of("money in a format of the server's locale. Cast it to numeric in a query."));
        }
        return new BigDecimal(text.replaceAll("[^-\\d.]", ""));
    }

    private static Number finite(Column column, Number value) {
        if (!Double.isFinite(value.doubleValue())) {
            throw refusal(
                    column, Message.of("{}, which the warehouse cannot store. Map it to null in a query.", value));
        }
        return value;
    }

    private static Object withoutNul(Column column, Object value) {
        if (value instanceof String text && text.indexOf(0) >= 0) {
            throw refusal(
                    column, Message.of("a NUL character, which the warehouse cannot store. Remove it in a query."));
        }
        return value;
    }

    private static Failure refusal(Column column, Message what) {
        return new Failure(ErrorCode.INVALID_VALUE, "Column '{}' has {}", safe(column.name()), what);
    }

    @Override
    public void close() {
        rows.close();
    }
}
