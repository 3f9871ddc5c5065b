package io.smelter.load.stage;

import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.source.Extraction;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.Objects;

/**
 * Picks the winner among the accepted rows that share a key.
 *
 * <p>The rows are partitioned by their {@link Precedence#identity} and sorted by its order. A row whose {@code rank()}
 * is above 1 is superseded. Of those with rank 1, the first is accepted and the others are tied, which {@link
 * Stage#requireOneRowPerKey} then examines. Where every change is kept, the identity includes the time, so two more
 * rules apply across a whole key: one for rows dated in the future, and one for a change feed's deletes.
 */
record Ranking(ColumnMapping mapping, Precedence precedence, Extraction.Scope scope, Dialect dialect) {
    /**
     * Selects only the rows of duplicate keys, with new verdicts, because sorting is costly and most keys are unique.
     */
    Query of(Query accepted) {
        Query duplicateKeys = mapping.keyComparison(dialect).duplicates(accepted, mapping.key());
        Query duplicates = Query.of("select * from (%s) d where exists (select 1 from %s where %s)"
                .formatted(accepted.sql(), duplicateKeys.from(), mapping.sameKey(dialect, "d", "t")));
        return duplicates.select(Column.list(mapping.stageColumns()) + ", " + verdict() + " as " + Verdict.COLUMN + ", "
                + String.join(", ", Trace.ALL));
    }

    private String verdict() {
        String duplicates = mapping.keyComparison(dialect).grouping(precedence.identity());
        String superseded = "";
        if (Precedence.keepsEveryChange(mapping.table())) {
            String key = mapping.keyComparison(dialect).grouping(mapping.key());
            superseded = isSupersededFutureRow(key) + " or ";
            if (scope == Extraction.Scope.CHANGES) {
                // A feed's delete has no time to place it among the versions, so it counts only as its key's last
                // change.
                String noEventTime = DeleteReason.hasNoEventTime(Trace.DELETED);
                superseded += noEventTime + " and row_number()" + over(key) + " > 1 or ";
                duplicates += ", " + Conditions.asNumber(noEventTime);
            }
        }
        return "case when %srank()%s > 1 then %s when row_number()%2$s > 1 then %s else %s end"
                .formatted(
                        superseded,
                        over(duplicates),
                        Verdict.SUPERSEDED.sql(),
                        Verdict.TIED.sql(),
                        Verdict.ACCEPTED.sql());
    }

    /**
     * Gives a condition that a row is dated in the future, and its key has a row that is not. If a file or a feed shows
     * that the future row arrived last, it is kept: it hides no later row, and may start a planned version.
     */
    private String isSupersededFutureRow(String key) {
        Table table = mapping.table();
        Column time = mapping.column(Objects.requireNonNull(table.dimension().changedAt()));
        if (!time.type().hasDate()) {
            return Conditions.NEVER;
        }
        String future = Conditions.asNumber("not (" + DeleteReason.hasNoEventTime(Trace.DELETED) + ") and "
                + mapping.futureRows().isFuture("t", time));
        boolean hasArrivalOrder =
                scope == Extraction.Scope.CHANGES || (table.isVersioned() && table.has(SourceTrait.DELIVERIES));
        String lastFirst = hasArrivalOrder
                ? " order by %s%s desc, %s rows unbounded preceding"
                        .formatted(
                                scope == Extraction.Scope.CHANGES ? "" : Precedence.FILE_RANK + " desc, ",
                                Trace.LINE,
                                future)
                : "";
        return "%1$s > min(%1$s) over (partition by %2$s%3$s)".formatted(future, key, lastFirst);
    }

    private String over(String duplicates) {
        String order = precedence.order().isEmpty() ? Verdict.COLUMN : String.join(", ", precedence.order());
        return " over (partition by " + duplicates + " order by " + order + ")";
    }
}
