package io.smelter.load.merge;

import static io.smelter.load.merge.LateRows.LATE;
import static io.smelter.load.merge.PreviousRows.ABSENT;
import static io.smelter.load.merge.PreviousRows.AT;
import static io.smelter.load.merge.PreviousRows.DELETED;
import static io.smelter.load.merge.PreviousRows.LIVE;
import static io.smelter.load.merge.PreviousRows.RETIMED;
import static io.smelter.load.merge.PreviousRows.SEQUENCE;
import static io.smelter.load.merge.PreviousRows.STATE;
import static java.util.stream.Collectors.joining;

import io.smelter.load.lookup.Lookups;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.StoredRows;
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives each accepted row its {@link Action}, in one query.
 *
 * <p>The row's lookups are resolved, and {@link PreviousRows} joins it to the row before it. The first case that
 * applies then decides: a late row, a delete, a new key, a change of a type 2 column, a change of a type 1 or 3 column,
 * or a new {@code changed_at}. A deleted key that returns counts as a change. Rows that need no action are dropped, so
 * the writes that follow see only what changed.
 */
record Classifier(StoredRows stored, ColumnPolicies policies, LateRows lateRows, Lookups lookups) {

    /** Selects the rows that need an action, with that action. */
    Query changes(Query accepted) {
        List<String> kept = new ArrayList<>(
                List.of(Column.list(stored.mapping().writtenColumns()), Trace.DELETED, STATE, SEQUENCE, AT));
        policies.attributes(Scd.FIXED, Scd.WITH_PREVIOUS).forEach(column -> kept.add(policies.before(column)));
        policies.attributes(Scd.WITH_PREVIOUS).forEach(column -> kept.add(policies.storedPrevious(column)));
        if (lateRows.hasFutureVersions()) {
            kept.add(LateRows.STORED_TIME);
        }
        kept.add(new ChangedColumns(stored.target().table(), policies).ofRow() + " as " + ChangedColumns.COLUMN);
        return new PreviousRows(stored, policies, lateRows, lookups)
                .join(lookups.resolve(accepted))
                .select(String.join(", ", kept) + ", " + action() + " as " + Action.COLUMN)
                .select("*", "where " + Action.COLUMN + " <> " + Action.NONE.sql());
    }

    private String action() {
        Table table = stored.target().table();
        Map<String, Action> cases = new LinkedHashMap<>();
        cases.put(LATE + " = 1", Action.LATE);
        cases.put(Trace.DELETED + " is not null and " + STATE + " = " + LIVE, Action.DELETE);
        cases.put(Trace.DELETED + " is not null", Action.DELETE_ABSENT);
        cases.put(STATE + " = " + ABSENT, Action.INSERT);
        if (table.has(WriteTrait.UPDATES_BY_KEY)) {
            String returns = STATE + " = " + DELETED;
            if (table.isVersioned()) {
                cases.put(returns + " or " + differs(Scd.VERSIONED), Action.VERSION);
            }
            cases.put(returns + " or " + differs(Scd.OVERWRITTEN, Scd.WITH_PREVIOUS), Action.UPDATE);
            cases.put(RETIMED + " = 1", Action.RETIME);
        }
        return cases.entrySet().stream()
                .map(entry ->
                        " when " + entry.getKey() + " then " + entry.getValue().sql())
                .collect(joining("", "case", " else " + Action.NONE.sql() + " end"));
    }

    private String differs(Scd... types) {
        return Conditions.any(policies.attributes(types).stream().map(policies::isChanged));
    }
}
