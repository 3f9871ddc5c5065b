package io.smelter.load.stage;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.project.Write;
import io.smelter.project.WriteTrait;
import io.smelter.source.Batch;
import io.smelter.source.Extraction;
import io.smelter.source.SqlBinder;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.source.convert.RejectMarker;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives each row of a batch its one verdict, in the warehouse, where the user's {@code where} has its meaning. */
public record RowValidator(
        Workspace workspace, SqlBinder binder, Table table, ColumnMapping mapping, Extraction.Scope scope) {

    /** A table's {@code where}. */
    public record Filter(Table table) {
        /** A row cannot be filtered on a value that was unreadable: it is a reject instead. */
        public boolean reads(String column) {
            return table.rules().where() != null && table.rules().where().text().names(column);
        }
    }

    /** Either a reject would fail the load, or it is proved that there is none. */
    public static boolean expectsNoRejects(Table table, Batch batch) {
        return table.safeguards().maxRejects().allowsNone()
                || (batch.doubt() == Batch.Doubt.NONE
                        && table.rules().rejectWhen().isEmpty());
    }

    /** For a comparison of the source with the table, which reports no reject and so can mostly do without the trace. */
    public Stage stageForComparison(Batch batch) {
        return stage(batch, true, Conditions.ALWAYS, false);
    }

    /** Just the rows that meet a condition, which sees each with its verdict and its trace. */
    public Stage stageOnly(Batch batch, String keeps) {
        return stage(batch, false, keeps, true);
    }

    /** Stages the batch. If no bad row is expected, it first tries without the trace, which costs more than the values. */
    public Stage stage(Batch batch, boolean expectsNoFault) {
        return stage(batch, expectsNoFault, Conditions.ALWAYS, true);
    }

    private Stage stage(Batch batch, boolean expectsNoFault, String keeps, boolean reportsRejects) {
        Precedence precedence = Precedence.of(mapping, scope);
        boolean tracesOrder = table.has(SourceTrait.DELIVERIES) || scope == Extraction.Scope.CHANGES;
        boolean expectsDuplicateKeys = scope == Extraction.Scope.CHANGES || precedence.byColumn() != null;
        Optional<Stage> untraced = expectsNoFault && !(reportsRejects && tracesOrder && expectsDuplicateKeys)
                ? Optional.of(
                        stage(batch, batch.rows().query(), List.of(Trace.REASON, Trace.DELETED), precedence, keeps))
                : Optional.empty();
        Stage stage = untraced.filter(rows -> (rows.count(Verdict.REJECTED) == 0
                                || (!reportsRejects && table.rules().where() == null))
                        && !(tracesOrder && rows.hasDuplicateKeys()))
                .orElseGet(() -> stage(batch, batch.traced(), Trace.ALL, precedence, keeps));
        if (stage.hasDuplicateKeys()) {
            Query ranked = new Ranking(mapping, precedence, scope, binder.dialect())
                    .of(precedence.sortable(stage.accepted(), workspace));
            stage.applyRanking(Query.allOf(workspace.materialise(ranked)));
        }
        return stage;
    }

    /** Of the trace, it keeps only the named columns. */
    private Stage stage(Batch batch, Query read, List<String> trace, Precedence precedence, String keeps) {
        Session session = workspace.load();
        Query rows = batch.session() == session ? read : copyToLoadSession(batch, read, trace);
        table.conditions().forEach(condition -> binder.requireValid(session, rows, condition));
        String values = Column.list(mapping.stageColumns()) + ", " + Verdict.COLUMN;
        // The verdict says as much as a reason that has no place to go with it.
        boolean isBare = !trace.equals(Trace.ALL);
        List<String> kept = isBare ? List.of(Trace.DELETED) : trace;
        Query judged = applyRejectWhen(withVerdicts(rejectMisfits(rows)))
                .select(
                        values + ", " + String.join(", ", kept),
                        keeps.equals(Conditions.ALWAYS) ? "" : "where " + keeps);
        // Rows that have just been received are in a temporary table already, and only ranking changes a stage.
        boolean isCopyEnough = batch.session() != session
                && mapping.key().isEmpty()
                && table.conditions().isEmpty()
                && isBare;
        String name = isCopyEnough ? null : workspace.materialise(judged);
        return new Stage(
                session,
                mapping,
                precedence,
                name,
                withAllTraceColumns(name == null ? judged : Query.allOf(name), values, kept));
    }

    private Query copyToLoadSession(Batch batch, Query read, List<String> trace) {
        List<Column> values =
                mapping.conversions().stream().map(ColumnConversion::to).toList();
        List<Column> columns = Stream.concat(
                        values.stream(),
                        Trace.columns(binder.dialect()).stream().filter(column -> trace.contains(column.name())))
                .toList();
        try (Rows rows = batch.rows().with(read, columns).stream()) {
            return withAllTraceColumns(
                    workspace.receive(workspace.load(), columns, rows).query(), Column.list(values), trace);
        }
    }

    private Query withAllTraceColumns(Query rows, String values, List<String> known) {
        return rows.select(values + ", "
                + Trace.selectList(binder.dialect(), known.stream().collect(toMap(name -> name, name -> name))));
    }

    /** A table that the user made may be narrower than its types say: a varchar, a datetime. */
    private Query rejectMisfits(Query rows) {
        Dialect dialect = binder.dialect();
        RejectMarker faults = new RejectMarker(dialect);
        for (int i = 0; i < mapping.stageColumns().size(); i++) {
            Column from = mapping.conversions().get(i).to();
            Column stored = mapping.stageColumns().get(i);

            boolean isPlain = stored.hasTypeOf(dialect.column(stored.name(), stored.type()));
            if (!stored.hasTypeOf(from)
                    && !(isPlain && stored.type().holds(from.type()))
                    && !stored.type().is(SqlType.Kind.OTHER)) {
                faults.addDoesNotFit(from.quoted(), from, stored, stored.nativeType());
            }
        }
        return faults.mark(rows, Column.list(mapping.stageColumns()), rowAsJson());
    }

    private Query withVerdicts(Query rows) {
        Dialect dialect = binder.dialect();
        String flawed = Trace.REASON + " is not null";
        String deleted = Trace.DELETED;
        UserSql deletedWhen = table.write().deletedWhen();
        if (deletedWhen != null) {
            deleted = "coalesce(%s, case when %s then %d end)"
                    .formatted(deleted, binder.condition(deletedWhen), DeleteReason.FLAGGED);
        }
        String verdict =
                "case when " + flawed + " then " + Verdict.REJECTED.sql() + " else " + Verdict.ACCEPTED.sql() + " end";
        UserSql where = table.rules().where();
        if (where != null) {
            String unreadable = Column.names(mapping.stageColumns()).stream()
                    .filter(new Filter(table)::reads)
                    .map(name -> " or (" + Trace.COLUMN + " = " + dialect.text(name) + " and " + Trace.VALUE
                            + " is not null and " + dialect.quote(name) + " is null)")
                    .collect(joining("", flawed + " and (" + Trace.COLUMN + " is null", ")"));
            String passes = deleted + " is not null or " + binder.condition(where);
            String removes = removesFiltered()
                    ? mapping.key().stream()
                            .map(key -> key.quoted() + " is not null")
                            .collect(joining(" and "))
                    : Conditions.NEVER;
            verdict = "case when %s then %s when %s then %s when %s then %s else %s end"
                    .formatted(
                            unreadable,
                            Verdict.REJECTED.sql(),
                            passes,
                            verdict,
                            removes,
                            Verdict.ACCEPTED.sql(),
                            Verdict.FILTERED.sql());
            deleted = "case when %s then %s when %s then %d end"
                    .formatted(passes, deleted, removes, DeleteReason.FILTERED_OUT);
        }
        List<String> values = new ArrayList<>();
        for (int i = 0; i < mapping.stageColumns().size(); i++) {
            Column stored = mapping.stageColumns().get(i);
            boolean same = stored.hasTypeOf(mapping.conversions().get(i).to())
                    || stored.type().is(SqlType.Kind.OTHER);
            values.add((same ? stored.quoted() : dialect.tryCast(stored.quoted(), stored)) + " as " + stored.quoted());
        }
        Trace.ALL.forEach(name -> values.add(name.equals(Trace.DELETED) ? "_sm_deletion as " + name : name));
        // The user's conditions are in a select of their own, so that they see the values before these are cast.
        return rows.select("t.*, " + verdict + " as " + Verdict.COLUMN + ", " + deleted + " as _sm_deletion")
                .select(String.join(", ", values) + ", " + Verdict.COLUMN);
    }

    /** {@code reject_when}, which has no say over filtered rows and deletes. */
    private Query applyRejectWhen(Query rows) {
        if (table.rules().rejectWhen().isEmpty()) {
            return rows;
        }
        RejectMarker faults = new RejectMarker(binder.dialect());
        String open = Verdict.ACCEPTED.condition() + " and " + Trace.DELETED + " is null and ";
        table.rules()
                .rejectWhen()
                .forEach((reason, condition) -> faults.add(null, open + binder.condition(condition), reason, "null"));
        String values = Column.list(mapping.stageColumns());
        return faults.mark(rows, values + ", " + Verdict.COLUMN, rowAsJson())
                .select("%s, %s, case when %s%s is not null then %s else %s end as %6$s"
                        .formatted(
                                values,
                                String.join(", ", Trace.ALL),
                                open,
                                Trace.REASON,
                                Verdict.REJECTED.sql(),
                                Verdict.COLUMN));
    }

    private String rowAsJson() {
        Map<String, String> record = new LinkedHashMap<>();
        mapping.stageColumns()
                .forEach(column -> record.put(column.name(), binder.dialect().forJson(column)));
        return binder.dialect().jsonObject(record);
    }

    /** Whether a filtered row is its key's present state, in a table that is to lose the keys that its source lacks. */
    private boolean removesFiltered() {
        boolean isLog = table.has(SourceTrait.DELIVERIES)
                || table.rules().latestBy() != null
                || table.dimension().changedAt() != null;
        return table.has(WriteTrait.UPDATES_BY_KEY)
                && table.write().missing() == Write.Missing.DELETE
                && (scope == Extraction.Scope.CHANGES || (scope == Extraction.Scope.PARTIAL && !isLog));
    }
}
