package io.smelter.source;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import java.util.List;

/** Moves a batch from the warehouse into intake, where alone text is parsed. */
final class Detour {
    private Detour() {}

    static Batch toIntake(Workspace workspace, Batch batch) {
        Dialect intake = workspace.intake().dialect();
        Relation traced = batch.tracedRows();
        // As text, a time keeps its seventh digit and its offset.
        List<Column> carried = traced.columns().stream()
                .map(column -> intake.column(
                        column.name(),
                        column.type().hasTime() || column.type().is(SqlType.Kind.OTHER) ? SqlType.TEXT : column.type()))
                .toList();
        try (Rows rows = traced.stream()) {
            return Batch.of(workspace.receive(workspace.intake(), carried, rows));
        }
    }
}
