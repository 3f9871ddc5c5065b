package io.smelter.source.convert;

import io.smelter.source.Batch;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import java.util.List;

/** Moves a batch from the warehouse into intake, where alone text is parsed. */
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

    /** The columns that intake receives these as. As text, a time keeps its seventh digit and its offset. */
    public static List<Column> carried(List<Column> columns, Dialect intake) {
        return columns.stream()
                .map(column -> intake.column(
                        column.name(),
                        column.type().hasTime() || column.type().is(SqlType.Kind.OTHER) ? SqlType.TEXT : column.type()))
                .toList();
    }
}
