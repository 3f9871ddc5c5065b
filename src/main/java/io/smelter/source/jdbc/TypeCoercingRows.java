package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Extract;
import io.smelter.source.InvalidValues;
import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.Capabilities;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Rows;
import java.math.BigDecimal;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a source database's rows the warehouse's types. A value that its type cannot hold there becomes null, and travels
 * in one more column, as {@link InvalidValues} describes.
 */
final class TypeCoercingRows implements Rows {
    /** The type of a number whose source states no precision. A value that does not fit is invalid, never rounded. */
    static final SqlType UNSTATED_DECIMAL = SqlType.decimal(38, 10);

    private static final SqlType MONEY = SqlType.decimal(19, 2);
    private static final Pattern PLAIN_MONEY = Pattern.compile("-?\\p{Sc}[\\d,]+\\.\\d\\d");

    private final Rows rows;
    private final JdbcReadContext readContext;
    private final Dialect dialect;
    private final List<Column> columns;
    private final List<UnaryOperator<Object>> converters;
    private boolean hasInvalidValues;

    TypeCoercingRows(Rows rows, JdbcReadContext readContext) {
        this.rows = rows;
        this.readContext = readContext;
        this.dialect = readContext.workspace().load().dialect();
        this.columns = Stream.concat(
                        rows.columns().stream().map(column -> dialect.column(column.name(), type(column))),
                        Stream.of(dialect.column(InvalidValues.CARRIER, SqlType.TEXT)))
                .toList();
        this.converters = rows.columns().stream().map(this::converter).toList();
        rows.columns().stream()
                .filter(TypeCoercingRows::isUnstatedDecimal)
                .forEach(column -> readContext.workspace().observations().noteTypedAtSource(column.name()));
    }

    private SqlType type(Column column) {
        SqlType type = column.type();
        if (isUnstatedDecimal(column)) {
            // Text keeps every digit for the declared type. A cursor stays a number, since the load compares it
            // untyped.
            boolean isCursor = readContext.request().table().extract() instanceof Extract.Cursor cursor
                    && readContext.rules().sourceName(cursor.column()).equalsIgnoreCase(column.name());
            boolean needsText = readContext.rules().columns().stream()
                    .anyMatch(rule -> rule.from().equalsIgnoreCase(column.name())
                            && rule.type() != null
                            && !(isCursor && isWithinUnstatedScale(rule.type())));
            return needsText ? SqlType.TEXT : UNSTATED_DECIMAL;
        }
        if (type.is(SqlType.Kind.OTHER)) {
            return column.nativeType().equals("money") ? MONEY : SqlType.TEXT;
        }
        // Other databases count characters, and one may take two of nvarchar's units.
        return type.isText() && !readContext.remote().isSqlServer() ? SqlType.text(2 * type.size()) : type;
    }

    static boolean isWithinUnstatedScale(SqlType type) {
        return type.isExactNumber() && type.scale() <= UNSTATED_DECIMAL.scale();
    }

    static boolean isUnstatedDecimal(Column column) {
        return column.type().is(SqlType.Kind.OTHER)
                && List.of("numeric", "decimal", "decimal unsigned", "number").contains(column.nativeType());
    }

    /** Gives the function that converts a column's value for the warehouse, or makes it an {@link InvalidValue}. */
    private UnaryOperator<Object> converter(Column column) {
        SqlType type = type(column);
        Capabilities warehouse = dialect.capabilities();
        if (type.hasTime()) {
            int keptNanos = (int) Math.pow(10, 9 - warehouse.fractionDigits());
            return value -> cut(column, (Temporal) value, keptNanos);
        } else if (column.type().is(SqlType.Kind.OTHER) && type.isNumber()) {
            return isUnstatedDecimal(column)
                    ? value -> decimal((String) value)
                    : value -> money(column, (String) value);
        } else if (type.isNumber() && !type.isExactNumber() && !warehouse.keepsNonFinite()) {
            return value -> Double.isFinite(((Number) value).doubleValue())
                    ? value
                    : new InvalidValue(value.toString(), InvalidValue.NOT_FINITE);
        } else if (type.isText() && !warehouse.keepsNul()) {
            return value -> value instanceof String text && text.indexOf(0) >= 0
                    ? new InvalidValue(text, "has a NUL character, which the warehouse cannot store")
                    : value;
        }
        return UnaryOperator.identity();
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    /** Gives the columns, without the last if no row has had an invalid value. */
    List<Column> usedColumns() {
        return hasInvalidValues ? columns : columns.subList(0, columns.size() - 1);
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        @Nullable Object[] read = rows.next();
        if (read == null) {
            return null;
        }
        @Nullable Object[] row = new Object[read.length + 1];
        Map<InvalidValues.Kind, String> invalid = null;
        for (int i = 0; i < read.length; i++) {
            Object value = read[i] == null || read[i] instanceof InvalidValue
                    ? read[i]
                    : converters.get(i).apply(read[i]);
            if (value instanceof InvalidValue found) {
                invalid = invalid == null ? new HashMap<>() : invalid;
                invalid.put(new InvalidValues.Kind(columns.get(i), found.reason()), found.text());
            } else {
                row[i] = value;
            }
        }
        if (invalid != null) {
            hasInvalidValues = true;
            row[read.length] =
                    readContext.workspace().observations().invalidValues().pack(invalid);
        }
        return row;
    }

    private Temporal cut(Column column, Temporal time, int keptNanos) {
        int lost = time.get(ChronoField.NANO_OF_SECOND) % keptNanos;
        if (lost == 0) {
            return time;
        }
        readContext.workspace().observations().noteCutByReader(column.name());
        readContext.workspace().warnOfCutDigits(column.name());
        return time.minus(lost, ChronoUnit.NANOS);
    }

    private static Object decimal(String text) {
        try {
            return Values.parse(UNSTATED_DECIMAL, new BigDecimal(text).toPlainString());
        } catch (IllegalArgumentException e) {
            return new InvalidValue(
                    text, "does not fit " + UNSTATED_DECIMAL + " (declare the column's type under 'columns')");
        }
    }

    private static BigDecimal money(Column column, String text) {
        if (!PLAIN_MONEY.matcher(text).matches()) {
            throw new Failure(
                    ErrorCode.INVALID_VALUE,
                    "Column '{}' has money in a format of the server's locale. Cast it to numeric in a query.",
                    safe(column.name()));
        }
        return new BigDecimal(text.replaceAll("[^-\\d.]", ""));
    }

    @Override
    public void close() {
        rows.close();
    }
}
