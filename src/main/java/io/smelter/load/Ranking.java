package io.smelter.load;

import io.smelter.source.Extraction;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;

/** Picks the winner among the rows that share a key. The others are superseded, or tied with it. */
record Ranking(Landing landing, Precedence precedence, Extraction.Scope scope, Dialect dialect) {
    /** Just the rows that have rivals, with their new verdicts: sorting is dear, and most rows have none. */
    Query of(Query accepted) {
        Query repeated = Repeats.of(accepted, landing.key(), dialect);
        Query rivals = Query.of("select * from (%s) d where exists (select 1 from %s where %s)"
                .formatted(accepted.sql(), repeated.from(), landing.sameKey(dialect, "d", "t")));
        return rivals.select(Column.list(landing.columns()) + ", " + verdict() + " as " + Verdict.COLUMN + ", "
                + String.join(", ", Trace.ALL));
    }

    private String verdict() {
        String rivals = Repeats.grouping(precedence.identity(), dialect);
        String overtaken = "";
        if (scope == Extraction.Scope.CHANGES && Precedence.keepsEveryChange(landing.table())) {
            // A feed's delete has no time to place it among the versions, so it counts only as its key's last change.
            String timeless = Deletion.isTimeless(Trace.DELETED);
            overtaken = timeless + " and row_number()" + among(Repeats.grouping(landing.key(), dialect)) + " > 1 or ";
            rivals += ", " + Conditions.asNumber(timeless);
        }
        return "case when %srank()%s > 1 then %s when row_number()%2$s > 1 then %s else %s end"
                .formatted(
                        overtaken, among(rivals), Verdict.SUPERSEDED.sql(), Verdict.TIED.sql(), Verdict.ACCEPTED.sql());
    }

    private String among(String rivals) {
        String order = precedence.order().isEmpty() ? Verdict.COLUMN : String.join(", ", precedence.order());
        return " over (partition by " + rivals + " order by " + order + ")";
    }
}
