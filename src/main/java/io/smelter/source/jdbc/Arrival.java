package io.smelter.source.jdbc;

import io.smelter.project.Rules;
import io.smelter.source.Batch;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Rows;
import java.math.BigDecimal;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A source's rows on their way into the warehouse: given its types, and checked for what those cannot keep. */
final class Arrival implements Rows {
    /** For a number whose source states no precision. Anything that does not fit is refused, never rounded. */
    private static final SqlType UNSTATED_DECIMAL = SqlType.decimal(38, 10);

    private final Rows rows;
    private final Workspace workspace;
    private final List<Column> columns;
    private final int[] checked;
    private final int keptNanos;

    private Arrival(Rows rows, Rules rules, boolean countsAsSqlServer, Workspace workspace) {
        Dialect dialect = workspace.load().dialect();
        this.rows = rows;
        this.workspace = workspace;
        this.columns = rows.columns().stream()
                .map(column -> dialect.column(column.name(), type(column, rules, countsAsSqlServer)))
                .toList();
        this.checked = IntStream.range(0, columns.size())
                .filter(i -> columns.get(i).type().hasDate()
                        || columns.get(i).type().hasTime()
                        || isUnstatedDecimal(rows.columns().get(i)))
                .toArray();
        this.keptNanos = (int) Math.pow(10, 9 - dialect.fractionDigits());
    }

    /** Streams the rows into the load's session. Those of their columns that are trace columns stay so. */
    static Batch receive(Rows rows, Rules rules, Remote remote, Workspace workspace) {
        try (Arrival arrival = new Arrival(rows, rules, remote.isSqlServer(), workspace)) {
            return Batch.of(workspace.receive(workspace.load(), arrival.columns, arrival));
        }
    }

    private static SqlType type(Column column, Rules rules, boolean countsAsSqlServer) {
        SqlType type = column.type();
        if (isUnstatedDecimal(column)) {
            boolean declared = rules.columns().stream()
                    .anyMatch(rule -> rule.from().equalsIgnoreCase(column.name()) && rule.type() != null);
            return declared ? SqlType.TEXT : UNSTATED_DECIMAL;
        }
        if (type.is(SqlType.Kind.OTHER)) {
            return SqlType.TEXT;
        }
        // Other databases count characters, and one may take two of nvarchar's units.
        return type.isText() && !countsAsSqlServer ? SqlType.text(2 * type.size()) : type;
    }

    private static boolean isUnstatedDecimal(Column column) {
        return column.type().is(SqlType.Kind.OTHER)
                && List.of("numeric", "decimal", "number").contains(column.nativeType());
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        @Nullable Object[] row = rows.next();
        for (int i = 0; row != null && i < checked.length; i++) {
            Object value = row[checked[i]];
            if (value != null) {
                row[checked[i]] = kept(columns.get(checked[i]), value);
            }
        }
        return row;
    }

    private Object kept(Column column, Object value) {
        if (value instanceof Temporal time) {
            if (column.type().hasDate() && (time.get(ChronoField.YEAR) < 1 || time.get(ChronoField.YEAR) > 9999)) {
                throw new Failure(
                        "Column '" + column.name()
                                + "' has a date outside the years 1 to 9999, such as infinity. Map it to null or a real date in a query.");
            }
            int lost = column.type().hasTime() ? time.get(ChronoField.NANO_OF_SECOND) % keptNanos : 0;
            if (lost != 0) {
                workspace.warnOfCutDigits(column.name());
            }
            return lost == 0 ? time : time.minus(lost, ChronoUnit.NANOS);
        }
        try {
            return column.type().isText()
                    ? value
                    : Values.parse(column.type(), new BigDecimal((String) value).toPlainString());
        } catch (IllegalArgumentException e) {
            throw new Failure(
                    "Column '" + column.name() + "' has no stated precision, and '" + value + "' does not fit "
                            + column.type() + ". Declare its type under 'columns', or round it in a query.",
                    e);
        }
    }

    @Override
    public void close() {
        rows.close();
    }
}
