package io.smelter.load.stage;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Placement;
import io.smelter.load.table.Target;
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
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Gives each row of a batch one {@link Verdict}, and stores the result as a {@link Stage}. It runs in the warehouse,
 * because the user's conditions are written in the warehouse's SQL.
 *
 * <ol>
 *   <li>A batch that another session read is copied into the load's session.
 *   <li>A row is rejected if it could not be read or converted, or if a value does not fit the stored column.
 *   <li>{@code deleted_when} marks deletes, {@code where} filters rows, and {@code reject_when} rejects more.
 *   <li>If accepted rows share a key, {@link Ranking} picks the winners.
 * </ol>
 *
 * <p>The {@link Trace} columns (file, line, reason and so on) cost more than the values. So if no reject is expected,
 * the batch is first staged without them, and again with them only if they are needed to report a reject or to order
 * duplicates.
 */
public record RowValidator(
        Workspace workspace, SqlBinder binder, Target target, ColumnMapping mapping, Extraction.Scope scope) {

    /** A table's {@code where}. */
    public record Filter(Table table) {
        /** Says whether the condition uses the column. A row with an invalid value there is rejected, not filtered. */
        public boolean reads(String column) {
            return table.rules().where() != null && table.rules().where().text().names(column);
        }
    }

    /**
     * Says whether a load that succeeds has no rejects: either one would fail it, or it is proved that there is none.
     */
    public static boolean expectsNoRejects(Table table, Batch batch) {
        return table.safeguards().maxRejects().allowsNone()
                || (batch.doubt() == Batch.Doubt.NONE
                        && table.rules().rejectWhen().isEmpty());
    }

    private Table table() {
        return mapping.table();
    }

    /** Stages a batch to compare the source with the table. That reports no rejects, and so rarely needs the trace. */
    public Stage stageForComparison(Batch batch) {
        return stage(batch, true, Kept.ALL, false);
    }

    /**
     * The conditions that a row ({@code t}) must meet to be staged. They may use its verdict and its trace.
     *
     * @param byStoredRow one that reads the target's rows of the same key, and holds for every row that has no key
     */
    public record Kept(Optional<String> condition, Optional<String> byStoredRow) {
        public static final Kept ALL = new Kept(Optional.empty(), Optional.empty());
    }

    /** Stages only some of the rows. */
    public Stage stageOnly(Batch batch, Kept kept) {
        return stage(batch, false, kept, true);
    }

    /** Stages the whole batch. */
    public Stage stage(Batch batch, boolean expectsNoRejects) {
        return stage(batch, expectsNoRejects, Kept.ALL, true);
    }

    private Stage stage(Batch batch, boolean expectsNoRejects, Kept rowFilter, boolean reportsRejects) {
        Precedence precedence = Precedence.of(mapping, scope);
        boolean ordersByTrace = table().has(SourceTrait.DELIVERIES) || scope == Extraction.Scope.CHANGES;
        boolean expectsDuplicateKeys = scope == Extraction.Scope.CHANGES || precedence.byColumn() != null;
        boolean replacesParents = ordersByTrace && !table().write().within().isEmpty();
        Optional<Stage> untraced = expectsNoRejects
                        && !replacesParents
                        && !(reportsRejects && ordersByTrace && expectsDuplicateKeys)
                ? Optional.of(
                        stage(batch, batch.rows().query(), List.of(Trace.REASON, Trace.DELETED), precedence, rowFilter))
                : Optional.empty();
        Stage stage = untraced.filter(rows -> (rows.count(Verdict.REJECTED) == 0
                                || (!reportsRejects && table().rules().where() == null))
                        && !(ordersByTrace && rows.hasDuplicateKeys()))
                .orElseGet(() -> stage(batch, batch.traced(), Trace.ALL, precedence, rowFilter));
        if (replacesParents) {
            stage = new EarlierDeliveries(workspace, target.placement(), mapping, precedence).supersededIn(stage);
        }
        if (stage.hasDuplicateKeys()) {
            Query ranked = new Ranking(mapping, precedence, scope, binder.dialect())
                    .of(precedence.sortable(stage.accepted(), workspace));
            stage.applyRanking(Query.allOf(target.placement().materialise(workspace, ranked)));
        }
        return stage;
    }

    /** Makes one pass over the batch, and keeps only the named trace columns. */
    private Stage stage(Batch batch, Query read, List<String> trace, Precedence precedence, Kept rowFilter) {
        Session session = workspace.load();
        Query rows = batch.session() == session ? read : copyToLoadSession(batch, read, trace);
        table().conditions().forEach(condition -> binder.requireValid(session, rows, condition));
        String values = Column.list(mapping.stageColumns()) + ", " + Verdict.COLUMN;
        // Without the file and line, a reason is never reported, so the verdict alone is kept.
        boolean isUntraced = !trace.equals(Trace.ALL);
        List<String> kept = isUntraced ? List.of(Trace.DELETED) : trace;
        Placement placement = target.placement();
        String where = Stream.concat(
                        rowFilter.condition().stream(),
                        rowFilter.byStoredRow().filter(condition -> !placement.isSharded()).stream())
                .map(condition -> "(" + condition + ")")
                .collect(joining(" and "));
        UnaryOperator<Query> addVerdicts = query -> applyRejectWhen(withVerdicts(query))
                .select(values + ", " + String.join(", ", kept), where.isEmpty() ? "" : "where " + where);
        Query marked = rejectMisfits(rows);
        // Copied rows are in a temporary table already. With no key there is no ranking, so nothing will change them.
        boolean needsNoSecondCopy = batch.session() != session
                && placement.isLocal()
                && mapping.key().isEmpty()
                && table().conditions().isEmpty()
                && isUntraced;
        if (needsNoSecondCopy) {
            return new Stage(
                    session,
                    mapping,
                    precedence,
                    null,
                    withAllTraceColumns(addVerdicts.apply(marked), values, kept),
                    Optional.empty());
        }
        if (!placement.isLocal()) {
            // The stage is distributed like the table, which therefore has to be as it will be.
            target.prepare(mapping);
        }
        Optional<ShardedRows> sharded = ShardedRows.of(placement, mapping);
        Function<Query, String> store = addVerdicts.andThen(query -> placement.materialise(
                workspace, sharded.map(shards -> shards.toStore(query, kept)).orElse(query)));
        // These conditions use the trace several times, and it holds a test of every column.
        boolean reusesTrace =
                table().rules().where() != null || !table().rules().rejectWhen().isEmpty() || !where.isEmpty();
        String name = reusesTrace ? session.catalog().withComputed(marked, store) : store.apply(marked);
        // Only now is a sharded row on the worker that has the stored rows of its key.
        sharded.ifPresent(
                shards -> rowFilter.byStoredRow().ifPresent(condition -> shards.keepOnly(session, name, condition)));
        String stored = sharded.isPresent() ? values + ", " + ShardedRows.HAS_NULL : values;
        return new Stage(
                session, mapping, precedence, name, withAllTraceColumns(Query.allOf(name), stored, kept), sharded);
    }

    private Query copyToLoadSession(Batch batch, Query read, List<String> trace) {
        List<Column> values =
                mapping.conversions().stream().map(ColumnConversion::to).toList();
        List<Column> columns = Stream.concat(
                        values.stream(),
                        Trace.columns(binder.dialect()).stream().filter(column -> trace.contains(column.name())))
                .toList();
        return withAllTraceColumns(workspace.receive(batch.rows().with(read, columns)), Column.list(values), trace);
    }

    private Query withAllTraceColumns(Query rows, String values, List<String> known) {
        return rows.select(values + ", "
                + Trace.selectList(binder.dialect(), known.stream().collect(toMap(name -> name, name -> name))));
    }

    /**
     * Rejects values that do not fit the stored columns. A user's table may have a narrow type, such as varchar or
     * datetime.
     */
    private Query rejectMisfits(Query rows) {
        Dialect dialect = binder.dialect();
        RejectMarker rejects = new RejectMarker(dialect);
        for (int i = 0; i < mapping.stageColumns().size(); i++) {
            Column from = mapping.conversions().get(i).to();
            Column stored = mapping.stageColumns().get(i);

            boolean isPlain = stored.hasTypeOf(dialect.column(stored.name(), stored.type()));
            if (!stored.hasTypeOf(from)
                    && !(isPlain && stored.type().holds(from.type()))
                    && !stored.type().is(SqlType.Kind.OTHER)) {
                rejects.addDoesNotFit(from.quoted(), from, stored, stored.nativeType());
            }
        }
        return rejects.mark(rows, Column.list(mapping.stageColumns()), rowAsJson());
    }

    /** Adds the verdict and the delete reason, from {@code where} and {@code deleted_when}, and casts to the stored types. */
    private Query withVerdicts(Query rows) {
        Dialect dialect = binder.dialect();
        String hasReason = Trace.REASON + " is not null";
        String deleted = Trace.DELETED;
        UserSql deletedWhen = table().write().deletedWhen();
        if (deletedWhen != null) {
            deleted = "coalesce(%s, case when %s then %d end)"
                    .formatted(deleted, binder.condition(deletedWhen), DeleteReason.FLAGGED);
        }
        String verdict = "case when " + hasReason + " then " + Verdict.REJECTED.sql() + " else "
                + Verdict.ACCEPTED.sql() + " end";
        UserSql where = table().rules().where();
        if (where != null) {
            String unreadable = Column.names(mapping.stageColumns()).stream()
                    .filter(new Filter(table())::reads)
                    .map(name -> " or (" + Trace.COLUMN + " = " + dialect.text(name) + " and " + Trace.VALUE
                            + " is not null and " + mapping.column(name).quoted() + " is null)")
                    .collect(joining("", hasReason + " and (" + Trace.COLUMN + " is null", ")"));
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
            Column from = mapping.conversions().get(i).to();
            boolean same = stored.hasTypeOf(from)
                    || (stored.type().is(SqlType.Kind.OTHER)
                            && dialect.capabilities().convertsOnAssignment());
            values.add((same ? stored.quoted() : dialect.tryCast(stored.quoted(), from, stored)) + " as "
                    + stored.quoted());
        }
        Trace.ALL.forEach(name -> values.add(name.equals(Trace.DELETED) ? "_sm_deletion as " + name : name));
        // The user's conditions are in a select of their own, so that they see the values before these are cast.
        return rows.select("t.*, " + verdict + " as " + Verdict.COLUMN + ", " + deleted + " as _sm_deletion")
                .select(String.join(", ", values) + ", " + Verdict.COLUMN);
    }

    /** Applies {@code reject_when} to the accepted rows that are not deletes. */
    private Query applyRejectWhen(Query rows) {
        if (table().rules().rejectWhen().isEmpty()) {
            return rows;
        }
        String isCandidate = Verdict.ACCEPTED.condition() + " and " + Trace.DELETED + " is null";
        RejectMarker rejects = new RejectMarker(binder.dialect(), isCandidate);
        table().rules()
                .rejectWhen()
                .forEach((reason, condition) -> rejects.add(null, binder.condition(condition), reason, "null"));
        String values = Column.list(mapping.stageColumns());
        return rejects.mark(rows, values + ", " + Verdict.COLUMN, rowAsJson())
                .select("%s, %s, case when %s and %s is not null then %s else %s end as %6$s"
                        .formatted(
                                values,
                                String.join(", ", Trace.ALL),
                                isCandidate,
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

    /**
     * Says whether a row that fails {@code where} deletes its stored key. It does if the row is the key's present
     * state, and the table has {@code missing: delete}.
     */
    private boolean removesFiltered() {
        boolean isLog = table().has(SourceTrait.DELIVERIES)
                || table().rules().latestBy() != null
                || table().dimension().changedAt() != null;
        return table().has(WriteTrait.UPDATES_BY_KEY)
                && table().write().missing() == Write.Missing.DELETE
                && (scope == Extraction.Scope.CHANGES || (scope == Extraction.Scope.PARTIAL && !isLog));
    }
}
