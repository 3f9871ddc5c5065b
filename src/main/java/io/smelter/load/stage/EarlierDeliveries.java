package io.smelter.load.stage;

import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.List;

/**
 * Supersedes the rows of a parent's earlier files, for a table with {@code within}. One load of several files then gives
 * what a load of each in turn would.
 */
record EarlierDeliveries(Workspace workspace, ColumnMapping mapping, Precedence precedence) {
    /** Takes a stage with its whole trace. */
    Stage supersededIn(Stage stage) {
        Dialect dialect = workspace.load().dialect();
        List<Column> parent =
                mapping.table().write().within().stream().map(mapping::column).toList();
        // A row that a later file has moved to another parent is superseded too.
        String isEarlier = "(%s and not %s) or %s"
                .formatted(
                        hasLaterFile(parent, "", dialect),
                        Conditions.anyIsNull(parent),
                        hasLaterFile(mapping.key(), Verdict.REJECTED.condition(), dialect));
        String values = Column.list(mapping.stageColumns()) + ", " + String.join(", ", Trace.ALL);
        String verdict = Conditions.choice(
                Verdict.ACCEPTED.condition() + " and (" + isEarlier + ")", Verdict.SUPERSEDED.sql(), Verdict.COLUMN);
        String name = workspace.materialise(
                precedence.sortable(stage.all(), workspace).select(values + ", " + verdict + " as " + Verdict.COLUMN));
        return new Stage(
                workspace.load(),
                mapping,
                precedence,
                name,
                Query.allOf(name)
                        .select(Column.list(mapping.stageColumns()) + ", " + Verdict.COLUMN + ", "
                                + String.join(", ", Trace.ALL)));
    }

    /** Gives a condition that a later file has a row with the same values, leaving out the rows that meet {@code unless}. */
    private String hasLaterFile(List<Column> columns, String unless, Dialect dialect) {
        String rank = unless.isEmpty() ? Precedence.FILE_RANK : Conditions.choice(unless, "null", Precedence.FILE_RANK);
        return "%s < max(%s) over (partition by %s)"
                .formatted(
                        Precedence.FILE_RANK,
                        rank,
                        mapping.keyComparison(dialect).grouping(columns));
    }
}
