package io.smelter.load.stage;

import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Placement;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Supersedes the rows of a parent's earlier files, for a table with {@code within}. One load of several files then gives
 * what a load of each in turn would.
 */
record EarlierDeliveries(Workspace workspace, Placement placement, ColumnMapping mapping, Precedence precedence) {
    private static final String DROPPED = Trace.PREFIX + "dropped";

    /** Takes a stage with its whole trace. */
    Stage supersededIn(Stage stage) {
        Dialect dialect = workspace.load().dialect();
        List<Column> parent =
                mapping.table().write().within().stream().map(mapping::column).toList();
        List<Column> row = Stream.concat(parent.stream(), mapping.key().stream())
                .distinct()
                .toList();
        // A later file drops a row if it has the parent without the row. One that has it as a reject does not.
        String isDropped = "%s > %s and not %s"
                .formatted(filesFromLast(parent, dialect), filesFromLast(row, dialect), Conditions.anyIsNull(parent));
        // A row is also superseded by a later one of its key, which may have another parent.
        String isEarlier = "(%s) or %s".formatted(isDropped, hasLaterValidRow(dialect));
        String values = Column.list(mapping.stageColumns()) + ", " + String.join(", ", Trace.ALL);
        String verdict = Conditions.choice(
                Verdict.ACCEPTED.condition() + " and (" + isEarlier + ")", Verdict.SUPERSEDED.sql(), Verdict.COLUMN);
        Query judged = precedence
                .sortable(stage.all(), workspace)
                .select("%s, %s as %s, %s as %s"
                        .formatted(values, verdict, Verdict.COLUMN, Conditions.asNumber(isDropped), DROPPED));
        Optional<ShardedRows> sharded = ShardedRows.of(placement, mapping);
        List<String> kept =
                Stream.concat(Trace.ALL.stream(), Stream.of(DROPPED)).toList();
        String name = placement.materialise(
                workspace, sharded.map(shards -> shards.toStore(judged, kept)).orElse(judged));
        Query stored = Query.allOf(name);
        String columns = sharded.isPresent()
                ? "*"
                : Column.list(mapping.stageColumns()) + ", " + Verdict.COLUMN + ", " + String.join(", ", Trace.ALL);
        Stage result = new Stage(workspace.load(), mapping, precedence, name, stored.select(columns), sharded);
        // Ranking may put rows back without the flag. It ranks only those that were not dropped.
        result.setLatestRows(stored.select(columns, "where coalesce(" + DROPPED + ", 0) = 0"));
        return result;
    }

    /** Gives SQL that counts the files which have the row's values in these columns, from the row's own to the last. */
    private String filesFromLast(List<Column> columns, Dialect dialect) {
        return "dense_rank() over (partition by %s order by %s desc)"
                .formatted(mapping.keyComparison(dialect).grouping(columns), Precedence.FILE_RANK);
    }

    /** Gives a condition that a later file has the row's key in a row that is not rejected. */
    private String hasLaterValidRow(Dialect dialect) {
        return "%s < max(%s) over (partition by %s)"
                .formatted(
                        Precedence.FILE_RANK,
                        Conditions.choice(Verdict.REJECTED.condition(), "null", Precedence.FILE_RANK),
                        mapping.keyComparison(dialect).grouping(mapping.key()));
    }
}
