package io.smelter.load.stage;

import static java.util.stream.Collectors.joining;

import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Placement;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The rows of a stage that is sharded like its target.
 *
 * <p>A rejected or filtered row may have a null in the distribution column, which no shard takes. It is stored with a
 * stand-in and a flag, so the rows are read in one of two ways: {@link #placed} for joins on the key, which then run inside
 * each worker, and {@link #withNulls} for everything else. Neither ever shows a stand-in.
 */
record ShardedRows(Placement placement, List<Column> columns) {
    static final String HAS_NULL = Trace.PREFIX + "has_null";

    static Optional<ShardedRows> of(Placement placement, ColumnMapping mapping) {
        return placement.isSharded()
                ? Optional.of(new ShardedRows(placement, mapping.stageColumns()))
                : Optional.empty();
    }

    /** Selects what is stored of rows that have their verdict and the named trace columns. */
    Query toStore(Query rows, List<String> trace) {
        String others = "%s, %s, %s is null as %s"
                .formatted(
                        Verdict.COLUMN,
                        String.join(", ", trace),
                        placement.columnIn(columns).orElseThrow().quoted(),
                        HAS_NULL);
        return placement.withoutNulls(rows, columns, others);
    }

    void keepOnly(Session session, String table, String condition) {
        session.execute(
                "delete from %s t where not %s and not coalesce(%s, false)".formatted(table, HAS_NULL, condition));
    }

    /** Adds accepted rows again. They have all trace columns, of which the table may have only some. */
    void add(Session session, String table, Query accepted) {
        Query marked = accepted.select("t.*, false as " + HAS_NULL);
        List<String> present = Column.names(session.catalog().describe(marked));
        List<Column> shared = session.catalog().describe(Query.allOf(table)).stream()
                .filter(column -> present.contains(column.name()))
                .toList();
        session.catalog().insert(table, new Relation(session, marked, shared));
    }

    /** Selects the rows that have a value in the distribution column. */
    Query placed(Query stored) {
        return stored.select(selectList(Column::quoted), "where not " + HAS_NULL);
    }

    /** Selects the rows that have none. */
    Query unplaced(Query stored) {
        return withNulls(stored.select("*", "where " + HAS_NULL));
    }

    Query withNulls(Query stored) {
        return stored.select(selectList(column -> placement.isBy(column.name())
                ? "case when not %s then %s end as %2$s".formatted(HAS_NULL, column.quoted())
                : column.quoted()));
    }

    private String selectList(Function<Column, String> value) {
        return columns.stream()
                .map(value)
                .collect(joining(", ", "", ", " + Verdict.COLUMN + ", " + String.join(", ", Trace.ALL)));
    }
}
