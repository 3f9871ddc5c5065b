package io.smelter.load;

import static java.util.stream.Collectors.joining;

import io.smelter.control.Rejects;
import io.smelter.control.RowCounts;
import io.smelter.project.Limit;
import io.smelter.project.Rules;
import io.smelter.project.Table;
import io.smelter.source.PlacedFailure;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A batch in a temporary table, each row with its verdict. */
final class Stage {
    private final Session session;
    private final Table table;
    private final Query rows;
    private final List<Column> columns;
    private final Map<Verdict, Long> counts = new EnumMap<>(Verdict.class);

    Stage(Session session, Table table, String name, List<Column> columns) {
        this.session = session;
        this.table = table;
        this.rows = Query.allOf(name);
        this.columns = columns;
        session.query(
                        rows.select(Verdict.COLUMN + ", " + session.dialect().count(), "group by " + Verdict.COLUMN)
                                .sql(),
                        row -> Map.entry(Verdict.of(row.getInt(1)), row.getLong(2)))
                .forEach(count -> counts.put(count.getKey(), count.getValue()));
    }

    Relation accepted() {
        return new Relation(session, with(Verdict.ACCEPTED), columns);
    }

    private Query with(Verdict verdict) {
        return rows.select("*", "where " + verdict.holds());
    }

    private long count(Verdict verdict) {
        return counts.getOrDefault(verdict, 0L);
    }

    RowCounts screenedOut() {
        return RowCounts.screenedOut(
                count(Verdict.SUPERSEDED) + count(Verdict.TIED), count(Verdict.FILTERED), count(Verdict.REJECTED));
    }

    /** Stores the rejects, and fails if there are too many. */
    void keepRejects(long runId, StepReport report) {
        long rejected = count(Verdict.REJECTED);
        if (rejected == 0) {
            return;
        }
        Rejects rejects = new Rejects(session);
        rejects.add(
                runId,
                table.name(),
                with(Verdict.REJECTED),
                List.of(Trace.FILE, Trace.LINE, Trace.COLUMN, Trace.VALUE, Trace.REASON, Trace.RECORD));
        long read = counts.values().stream().mapToLong(Long::longValue).sum();
        String summary = rejects.page(runId, table.name(), 0, 1).get(0).describe() + " " + rejected + " of " + read
                + " rows " + (rejected == 1 ? "was" : "were") + " rejected";
        Limit limit = table.safeguards().maxRejects();
        if (limit.isExceededBy(rejected, read)) {
            throw new Failure(summary + " (see etl.rejects), and max_rejects is " + limit
                    + ". Correct the data, or the rules in " + table.place() + ".");
        }
        report.warn(summary + " (see etl.rejects).");
    }

    /** Rows that tie on {@code latest_by} are harmless only if they are the same throughout. */
    void requireOneRowPerKey() {
        if (count(Verdict.TIED) == 0) {
            return;
        }
        Dialect dialect = session.dialect();
        Rules rules = table.rules();
        List<Column> key =
                columns.stream().filter(column -> rules.isKey(column.name())).toList();
        Query contenders = rows.select("*", "where " + Verdict.ACCEPTED.holds() + " or " + Verdict.TIED.holds());
        String grouping = Repeats.grouping(rules.latestBy() == null ? key : columns, dialect);
        String place = "min(%1$s) as %1$s, min(%2$s) as %2$s".formatted(Trace.FILE, Trace.LINE);
        Query distinct = rules.latestBy() == null
                ? contenders
                : contenders.select(Column.list(key) + ", " + place, "group by " + grouping);
        Query repeated = distinct.select(
                Column.list(key) + ", min(" + Trace.FILE + ") as " + Trace.FILE + ", min(" + Trace.LINE
                        + ") as first_line, max(" + Trace.LINE + ") as last_line, max(" + Trace.FILE + ") as last_file",
                "group by " + Repeats.grouping(key, dialect) + " having count(*) > 1");
        try (Rows found = session.stream(dialect.first(1, "*", repeated.from() + " order by first_line"))) {
            found.toMaps(1).forEach(row -> {
                throw new PlacedFailure(table.place(), repeatedKey(row, key));
            });
        }
    }

    private String repeatedKey(Map<String, @Nullable Object> row, List<Column> key) {
        String values = key.stream()
                .map(column -> column.name() + " = " + row.get(column.name()))
                .collect(joining(", "));
        Object file = row.get(Trace.FILE);
        String place = file == null
                ? ""
                : file.equals(row.get("last_file"))
                        ? " (" + file + ", lines " + row.get("first_line") + " and " + row.get("last_line") + ")"
                        : " (in " + file + " and " + row.get("last_file") + ")";
        String latestBy = table.rules().latestBy();
        return latestBy == null
                ? "The key " + values + " occurs more than once" + place
                        + ". Correct the data, or add latest_by to pick a winner."
                : "Rows with the key " + values + " differ but have the same " + latestBy + place
                        + ", so none is the latest. Correct the data, or choose a finer latest_by.";
    }
}
