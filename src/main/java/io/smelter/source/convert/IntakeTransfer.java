package io.smelter.source.convert;

import io.smelter.source.Batch;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import java.util.List;

/** Copies a batch from the warehouse into intake, the DuckDB session in which all text is parsed. */
public final class IntakeTransfer {
    private IntakeTransfer() {}

    static Batch toIntake(Workspace workspace, Batch batch) {
        Dialect intake = workspace.intake().dialect();
        Relation traced = batch.tracedRows();
        List<Column> carried = carried(traced.columns(), intake);
        try (Rows rows = traced.stream()) {
            return Batch.of(workspace.receive(workspace.intake(), carried, rows));
        }
    }

    /** Gives the columns as intake receives them. A time travels as text, to keep its seventh digit and its offset. */
    public static List<Column> carried(List<Column> columns, Dialect intake) {
        return columns.stream()
                .map(column -> intake.column(
                        column.name(),
                        column.type().hasTime()
                                        || column.type().is(SqlType.Kind.OTHER)
                                        || column.type().equals(SqlType.UNBOUNDED_DECIMAL)
                                ? SqlType.TEXT
                                : column.type()))
                .toList();
    }
}
