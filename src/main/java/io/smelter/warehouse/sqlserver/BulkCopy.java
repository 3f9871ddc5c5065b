package io.smelter.warehouse.sqlserver;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import microsoft.sql.DateTimeOffset;
import org.jspecify.annotations.Nullable;

/** Streams rows into SQL Server, inside the session's transaction, with every value as it was. */
@SuppressWarnings("serial") // The driver's interface is Serializable; this is never serialised.
final class BulkCopy implements ISQLServerBulkData {
    private static final int UNBOUNDED = Integer.MAX_VALUE;

    private final Session session;
    private final List<Column> columns;
    private final Rows rows;
    private @Nullable Object @Nullable [] row;
    private @Nullable RuntimeException sourceFailure;
    private long sent;

    BulkCopy(Session session, List<Column> columns, Rows rows) {
        this.session = session;
        this.columns = columns;
        this.rows = rows;
    }

    /** Fills an empty table, and counts what arrived. */
    long into(String table) {
        boolean isTemporary = table.startsWith("#");
        try (SQLServerBulkCopy copy = new SQLServerBulkCopy(session.unwrap(SQLServerConnection.class))) {
            SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
            options.setBulkCopyTimeout(0);
            options.setKeepNulls(true);
            // The driver would otherwise pass over an identity column that it is given.
            options.setKeepIdentity(true);
            options.setCheckConstraints(true);
            options.setFireTriggers(true);
            options.setTableLock(((SqlServerCatalog) session.catalog()).takesTableLock(table));
            copy.setBulkCopyOptions(options);
            copy.setDestinationTableName(table);
            // The driver, unlike the server, needs the table's own spelling. A temporary one has ours.
            List<Column> destination = isTemporary ? columns : session.catalog().describe(Query.allOf(table));
            for (int i = 0; i < columns.size(); i++) {
                Column column = columns.get(i);
                copy.addColumnMapping(
                        i + 1,
                        Column.find(destination, column.name()).orElse(column).name());
            }
            copy.writeToServer(this);
        } catch (SQLException e) {
            throw session.failure(e);
        }
        if (sourceFailure != null) {
            throw sourceFailure;
        }
        long arrived = session.count(Query.allOf(table));
        if (arrived != sent) {
            throw new Failure(
                    ErrorCode.ROW_COUNT_MISMATCH,
                    "{} rows were sent to the server, but {} arrived in {}. Look for a trigger on it, or an index that ignores duplicates.",
                    sent,
                    arrived,
                    safe(table));
        }
        return sent;
    }

    /** A failure of the source ends the copy in good order, so that the connection can still roll back. */
    @Override
    public boolean next() {
        try {
            session.requireNotCancelled();
            row = rows.next();
            for (int i = 0; row != null && i < row.length; i++) {
                Object value = row[i];
                row[i] = value == null ? null : forDriver(columns.get(i).type(), value);
            }
        } catch (RuntimeException e) {
            sourceFailure = e;
            row = null;
        }
        sent += row == null ? 0 : 1;
        return row != null;
    }

    private static Object forDriver(SqlType type, Object given) {
        Object value = type.hasTime() && given instanceof String text ? Values.parse(type, text) : given;
        return switch (type.kind()) {
            case TEXT, JSON, OTHER, UUID -> Values.format(value);
            // The driver would round without a word.
            case DECIMAL -> ((BigDecimal) value).setScale(type.scale(), RoundingMode.UNNECESSARY);
            case TINYINT, SMALLINT -> ((Number) value).shortValue();
            case REAL -> ((Number) value).floatValue();
            case DATE -> sendable((LocalDate) value);
            case TIME -> timestamp(LocalDate.EPOCH.atTime((LocalTime) value));
            case TIMESTAMP -> timestamp((LocalDateTime) value);
            case TIMESTAMPTZ -> zoned((OffsetDateTime) value);
            default -> value;
        };
    }

    /** Given an OffsetDateTime, the driver adds the offset where it should subtract it, and misreads the fraction. */
    private static DateTimeOffset zoned(OffsetDateTime value) {
        return DateTimeOffset.valueOf(
                timestamp(value.withOffsetSameInstant(ZoneOffset.UTC).toLocalDateTime()),
                value.getOffset().getTotalSeconds() / 60);
    }

    private static Timestamp timestamp(LocalDateTime value) {
        sendable(value.toLocalDate());
        return Timestamp.valueOf(value);
    }

    /** The driver counts in the old Java calendar, which would move the days that the Gregorian reform left out. */
    private static LocalDate sendable(LocalDate day) {
        if (day.getYear() == 1582 && day.getMonthValue() == 10 && day.getDayOfMonth() > 4 && day.getDayOfMonth() < 15) {
            throw new Failure(
                    ErrorCode.INVALID_VALUE,
                    "The driver cannot send {}, a day that its calendar lacks. Load the column as text.",
                    day);
        }
        return day;
    }

    @Override
    public Object[] getRowData() {
        return requireNonNull(row);
    }

    @Override
    public Set<Integer> getColumnOrdinals() {
        return IntStream.rangeClosed(1, columns.size()).boxed().collect(Collectors.toCollection(TreeSet::new));
    }

    @Override
    public String getColumnName(int ordinal) {
        return columns.get(ordinal - 1).name();
    }

    @Override
    public int getColumnType(int ordinal) {
        return switch (type(ordinal).kind()) {
            case TEXT, JSON, OTHER, UUID -> Types.NVARCHAR;
            case TINYINT -> Types.TINYINT;
            case SMALLINT -> Types.SMALLINT;
            case INT -> Types.INTEGER;
            case BIGINT -> Types.BIGINT;
            case DECIMAL -> Types.DECIMAL;
            case REAL -> Types.REAL;
            case DOUBLE -> Types.DOUBLE;
            case BOOLEAN -> Types.BIT;
            case DATE -> Types.DATE;
            case TIME -> Types.TIME;
            case TIMESTAMP -> Types.TIMESTAMP;
            case TIMESTAMPTZ -> microsoft.sql.Types.DATETIMEOFFSET;
            case BINARY -> Types.VARBINARY;
        };
    }

    @Override
    public int getPrecision(int ordinal) {
        int size = type(ordinal).size();
        return size == 0 && Set.of(Types.NVARCHAR, Types.VARBINARY).contains(getColumnType(ordinal)) ? UNBOUNDED : size;
    }

    @Override
    public int getScale(int ordinal) {
        return type(ordinal).hasTime()
                ? session.dialect().capabilities().fractionDigits()
                : type(ordinal).scale();
    }

    private SqlType type(int ordinal) {
        return columns.get(ordinal - 1).type();
    }
}
