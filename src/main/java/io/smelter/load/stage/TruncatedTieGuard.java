package io.smelter.load.stage;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Target;
import io.smelter.project.Scd;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.Range;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Refuses differing rows of one key whose {@code latest_by} or {@code changed_at} is equal once digits of a second have
 * been cut. Otherwise the file's name or the order of arrival would pick the winner, which may be the older row.
 */
public record TruncatedTieGuard(Workspace workspace, Target target, ColumnMapping mapping) {

    /** Looks for such ties. Call it after the table is prepared, and before the rows are written. */
    public void check(Stage stage, Range range) {
        Table table = target.table();
        List<Column> order = Stream.of(
                        table.dimension().changedAt(), table.rules().latestBy())
                .filter(Objects::nonNull)
                .map(mapping::column)
                .toList();
        Optional<Column> cut = order.stream()
                .filter(column -> workspace.observations().isCut(column.name()))
                .findFirst();
        if (cut.isEmpty() || mapping.key().isEmpty()) {
            return;
        }
        boolean inBatch = stage.count(Verdict.SUPERSEDED) > 0
                && hasTies(stage, stage.with(Verdict.SUPERSEDED), order, mapping.stageColumns());
        if (inBatch || (mayBringOlderRows(range, order) && hasTies(stage, target.latestRows(), order, overwritten()))) {
            throw new Failure(
                    ErrorCode.PRECISION_LOSS,
                    "Rows of one key differ, and tie once digits of a second are cut from '{}'."
                            + " Point latest_by at a finer column, such as the same value with type: text.",
                    safe(cut.get().name()));
        }
    }

    /** A complete read, a database and a model give each key's present row. Only more files can bring an older one. */
    private boolean mayBringOlderRows(Range range, List<Column> order) {
        return target.table().has(SourceTrait.DELIVERIES)
                && target.table().has(WriteTrait.UPDATES_BY_KEY)
                && !target.startsEmpty()
                && !(range instanceof Range.All)
                && mapping.writtenColumns().containsAll(order);
    }

    private List<Column> overwritten() {
        return mapping.attributes().stream()
                .filter(mapping.stageColumns()::contains)
                .filter(column ->
                        !target.addedColumn(column.name()) && target.table().scd(column.name()) != Scd.FIXED)
                .toList();
    }

    private boolean hasTies(Stage stage, Query others, List<Column> order, List<Column> values) {
        String condition = "%s and not (%s) and (%s)"
                .formatted(mapping.sameKey(target.dialect(), "d", "t"), differIn(order), differIn(values));
        return workspace
                .load()
                .exists(Query.of("select 1 as one from (%s) d where exists (select 1 from %s where %s)"
                        .formatted(others.sql(), stage.accepted().from(), condition)));
    }

    private String differIn(List<Column> columns) {
        return Conditions.any(columns.stream()
                .map(column -> "case when %s then 1 else 0 end = 1"
                        .formatted(target.dialect()
                                .differs("d." + column.quoted(), "t." + column.quoted(), column.type()))));
    }
}
