package io.smelter.load;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.project.Rules;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.source.Batch;
import io.smelter.source.Faults;
import io.smelter.source.SqlBinder;
import io.smelter.source.Trace;
import io.smelter.source.Wanted;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Gives each row of a batch its one verdict, in the warehouse, where the user's {@code where} has its meaning. */
record Screen(Workspace workspace, SqlBinder binder, Table table, Landing landing) {

    /** A table's {@code where}. */
    record Filter(Table table) {
        /** A row cannot be filtered on a value that was unreadable: it is a reject instead. */
        boolean reads(String column) {
            return table.rules().where() != null && table.rules().where().text().names(column);
        }
    }

    Stage stage(Batch batch) {
        Session session = workspace.load();
        Relation traced = batch.tracedRows();
        Query rows = batch.session() == session ? traced.query() : received(traced);
        Query judged = ranked(judged(fitted(rows)));
        return new Stage(session, table, workspace.materialise(judged), landing.columns());
    }

    private Query received(Relation traced) {
        Session session = workspace.load();
        List<Column> columns = Stream.concat(
                        landing.wanted().stream().map(Wanted::to), Trace.columns(session.dialect()).stream())
                .toList();
        try (Rows rows = traced.stream()) {
            return workspace.receive(session, columns, rows).query();
        }
    }

    /** A table that the user made may be narrower than its types say: a varchar, a datetime. */
    private Query fitted(Query rows) {
        Dialect dialect = binder.dialect();
        Faults faults = new Faults(dialect);
        Map<String, String> record = new LinkedHashMap<>();
        for (int i = 0; i < landing.columns().size(); i++) {
            Column from = landing.wanted().get(i).to();
            Column stored = landing.columns().get(i);
            record.put(from.name(), from.quoted());
            boolean isPlain = stored.hasTypeOf(dialect.column(stored.name(), stored.type()));
            if (!stored.hasTypeOf(from)
                    && !(isPlain && stored.type().holds(from.type()))
                    && !stored.type().is(SqlType.Kind.OTHER)) {
                faults.addMisfit(from.quoted(), from, stored, stored.nativeType());
            }
        }
        return faults.mark(rows, Column.list(landing.columns()), dialect.jsonObject(record));
    }

    private Query judged(Query rows) {
        Dialect dialect = binder.dialect();
        String flawed = Trace.REASON + " is not null";
        String verdict =
                "case when " + flawed + " then " + Verdict.REJECTED.sql() + " else " + Verdict.ACCEPTED.sql() + " end";
        UserSql where = table.rules().where();
        if (where != null) {
            String unreadable = Column.names(landing.columns()).stream()
                    .filter(new Filter(table)::reads)
                    .map(name -> " or (" + Trace.COLUMN + " = " + dialect.text(name) + " and " + Trace.VALUE
                            + " is not null)")
                    .collect(joining("", flawed + " and (" + Trace.COLUMN + " is null", ")"));
            verdict = "case when %s then %s when %s then %s else %s end"
                    .formatted(
                            unreadable,
                            Verdict.REJECTED.sql(),
                            binder.condition(where),
                            verdict,
                            Verdict.FILTERED.sql());
        }
        List<String> values = new ArrayList<>();
        for (int i = 0; i < landing.columns().size(); i++) {
            Column stored = landing.columns().get(i);
            boolean same = stored.hasTypeOf(landing.wanted().get(i).to())
                    || stored.type().is(SqlType.Kind.OTHER);
            values.add((same ? stored.quoted() : dialect.tryCast(stored.quoted(), stored)) + " as " + stored.quoted());
        }
        // The verdict is taken in a select of its own, so that 'where' sees the values before they are cast.
        return rows.select("t.*, " + verdict + " as " + Verdict.COLUMN)
                .select(String.join(", ", values) + ", " + String.join(", ", Trace.ALL) + ", " + Verdict.COLUMN);
    }

    private Query ranked(Query rows) {
        Rules rules = table.rules();
        if (rules.key().isEmpty()) {
            return rows;
        }
        List<Column> key = landing.columns().stream()
                .filter(column -> rules.isKey(column.name()))
                .toList();
        String latest = rules.latestBy() == null ? "" : quote(rules.latestBy()) + " desc";
        // Nulls sort last under desc on both engines.
        String window = " over (partition by " + Verdict.COLUMN + ", " + Repeats.grouping(key, binder.dialect())
                + " order by " + (latest.isEmpty() ? Verdict.COLUMN : latest) + ")";
        String verdict =
                "case when not (%s) then %s when rank()%s > 1 then %s when row_number()%3$s > 1 then %s else %2$s end"
                        .formatted(
                                Verdict.ACCEPTED.holds(),
                                Verdict.COLUMN,
                                window,
                                Verdict.SUPERSEDED.sql(),
                                Verdict.TIED.sql());
        return rows.select(Column.list(landing.columns()) + ", " + String.join(", ", Trace.ALL) + ", " + verdict
                + " as " + Verdict.COLUMN);
    }
}
