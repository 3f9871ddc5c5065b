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

/** Picks the winner among the rows that share a key. The others are superseded, or tied with it. */
record Ranking(ColumnMapping mapping, Precedence precedence, Extraction.Scope scope, Dialect dialect) {
    /** Just the rows that have rivals, with their new verdicts: sorting is dear, and most rows have none. */
    Query of(Query accepted) {
        Query repeated = mapping.keyComparison(dialect).duplicates(accepted, mapping.key());
        Query rivals = Query.of("select * from (%s) d where exists (select 1 from %s where %s)"
                .formatted(accepted.sql(), repeated.from(), mapping.sameKey(dialect, "d", "t")));
        return rivals.select(Column.list(mapping.stageColumns()) + ", " + verdict() + " as " + Verdict.COLUMN + ", "
                + String.join(", ", Trace.ALL));
    }

    private String verdict() {
        String rivals = mapping.keyComparison(dialect).grouping(precedence.identity());
        String overtaken = "";
        if (Precedence.keepsEveryChange(mapping.table())) {
            String key = mapping.keyComparison(dialect).grouping(mapping.key());
            overtaken = isSupersededFutureRow(key) + " or ";
            if (scope == Extraction.Scope.CHANGES) {
                // A feed's delete has no time to place it among the versions, so it counts only as its key's last
                // change.
                String timeless = DeleteReason.hasNoEventTime(Trace.DELETED);
                overtaken += timeless + " and row_number()" + over(key) + " > 1 or ";
                rivals += ", " + Conditions.asNumber(timeless);
            }
        }
        return "case when %srank()%s > 1 then %s when row_number()%2$s > 1 then %s else %s end"
                .formatted(
                        overtaken, over(rivals), Verdict.SUPERSEDED.sql(), Verdict.TIED.sql(), Verdict.ACCEPTED.sql());
    }

    /**
     * A condition that a row is from the future, and its key has one that is not. Where a file or a feed shows that the
     * future row came last, it blocks nothing, and may start a version that is planned.
     */
    private String isSupersededFutureRow(String key) {
        Table table = mapping.table();
        Column time = mapping.column(Objects.requireNonNull(table.dimension().changedAt()));
        if (!time.type().hasDate()) {
            return Conditions.NEVER;
        }
        String future = Conditions.asNumber("not (" + DeleteReason.hasNoEventTime(Trace.DELETED) + ") and "
                + mapping.futureRows().isFuture("t", time));
        boolean showsArrival =
                scope == Extraction.Scope.CHANGES || (table.isVersioned() && table.has(SourceTrait.DELIVERIES));
        String lastFirst = showsArrival
                ? " order by %s%s desc, %s rows unbounded preceding"
                        .formatted(
                                scope == Extraction.Scope.CHANGES ? "" : Precedence.FILE_RANK + " desc, ",
                                Trace.LINE,
                                future)
                : "";
        return "%1$s > min(%1$s) over (partition by %2$s%3$s)".formatted(future, key, lastFirst);
    }

    private String over(String rivals) {
        String order = precedence.order().isEmpty() ? Verdict.COLUMN : String.join(", ", precedence.order());
        return " over (partition by " + rivals + " order by " + order + ")";
    }
}
