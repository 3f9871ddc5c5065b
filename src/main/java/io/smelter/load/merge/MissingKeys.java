package io.smelter.load.merge;

import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import io.smelter.control.history.RowCounts;
import io.smelter.error.Message;
import io.smelter.load.stage.Stage;
import io.smelter.load.stage.Verdict;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.Target;
import io.smelter.load.table.WriteResult;
import io.smelter.project.Scd;
import io.smelter.project.Write;
import io.smelter.sql.Names;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;

/** Finds the stored keys that the source no longer has, and deletes, keeps or reports them as {@code missing} says. */
public final class MissingKeys {
    private final StoredRows stored;
    private final Session session;
    private final Target target;
    private final Consumer<Message> warn;
    private long found;
    private long deleted;

    public MissingKeys(StoredRows stored, Consumer<Message> warn) {
        this.stored = stored;
        this.session = stored.session();
        this.target = stored.target();
        this.warn = warn;
    }

    long found() {
        return found;
    }

    long deleted() {
        return deleted;
    }

    /** Handles the keys that a complete read lacks. It must run before the changes are applied. */
    void handle(Write.Missing policy, Stage stage, ChangeSet changes) {
        // When every live row was matched, the counts alone show that none is missing.
        if (!changes.severalPerKey()
                && session.count(target.liveRows()) == stage.count(Verdict.ACCEPTED) - changes.unmatched()) {
            return;
        }
        handle(
                policy,
                keyless(stage.with(Verdict.REJECTED)),
                "not " + stored.hasKeyIn(stage.byKey(Verdict.ACCEPTED, Verdict.REJECTED)));
    }

    /**
     * Deletes the stored rows whose parent the batch has, and whose key it lacks. A reject whose key is unreadable may be
     * any row of its parent, so that parent loses none.
     */
    void deleteWithinParents(Stage stage) {
        ColumnMapping mapping = stored.mapping();
        List<Column> parent =
                target.table().write().within().stream().map(mapping::column).toList();
        String sameParent = parent.stream()
                .map(column -> mapping.keyComparison(stored.dialect())
                        .equal(column, "d." + column.quoted(), "t." + column.quoted(), column.type()))
                .collect(joining(" and "));
        Function<Query, String> hasParentIn =
                rows -> "exists (select 1 from " + rows.from() + " where " + sameParent + ")";
        Query keyless = target.placement().gathered(keyless(stage.latestWith(Verdict.REJECTED)));
        Query ofAnyParent = keyless.select("*", "where " + Conditions.anyIsNull(parent));
        String lacks = "not " + stored.hasKeyIn(stage.latestByKey(Verdict.ACCEPTED, Verdict.REJECTED)) + " and "
                + target.isRealMember() + " and ";
        String isDelivered = hasParentIn.apply(stage.byColumns(parent, Verdict.values()));
        if (stage.count(Verdict.REJECTED) > 0) {
            handle(Write.Missing.DELETE, keyless, lacks + hasParentIn.apply(keyless));
        }
        handle(Write.Missing.DELETE, ofAnyParent, lacks + isDelivered + " and not " + hasParentIn.apply(keyless));
        if (stage.count(Verdict.SUPERSEDED) > 0 && !mapping.key().containsAll(parent)) {
            // One file has moved these rows to another parent, and a later file of that parent lacks them.
            handle(
                    Write.Missing.DELETE,
                    ofAnyParent,
                    lacks + stored.hasKeyIn(stage.with(Verdict.SUPERSEDED)) + " and not " + isDelivered);
        }
    }

    private Query keyless(Query rows) {
        return rows.select("*", "where " + Conditions.anyIsNull(stored.mapping().key()));
    }

    public WriteResult written() {
        boolean keepsDeleted = target.flagsDeletes() || target.table().isVersioned();
        return new WriteResult(
                RowCounts.missing(found), 0, deleted, OptionalLong.of(keepsDeleted ? 0 : -deleted), false);
    }

    /** Deletes the stored rows ({@code d}) that meet a condition and whose keys are not among the present ones. */
    public void deleteLacking(Stage scan, Query present, String among) {
        handle(
                Write.Missing.DELETE,
                keyless(scan.with(Verdict.REJECTED)),
                among + " and not " + stored.hasKeyIn(present));
    }

    /**
     * Deletes the keys that a change feed's pending changes would have deleted, when a full read under new params skips
     * those changes. These are the keys that are gone, or that have changed and are filtered. A filtered row that is
     * still as stored was picked by an earlier value of the param, and stays.
     */
    public void deleteUnlessOnlyFiltered(Stage stage) {
        ColumnMapping mapping = stored.mapping();
        List<Column> following = mapping.attributes().stream()
                .filter(column -> Names.contains(mapping.sourceColumnNames(), column.name())
                        && target.table().scd(column.name()) != Scd.FIXED
                        && !target.addedColumn(column.name()))
                .toList();
        deleteLacking(
                stage,
                stage.byKey(Verdict.ACCEPTED, Verdict.REJECTED),
                "not exists (select 1 from %s where %s and not %s)"
                        .formatted(stage.byKey(Verdict.FILTERED).from(), stored.sameKey(), stored.differIn(following)));
    }

    /**
     * Applies the policy. A rejected row is not missing, so the condition must leave out the rejects' keys.
     *
     * @param keylessRejects the rejects that could be any of the missing keys; if there is one, nothing is deleted
     */
    private void handle(Write.Missing policy, Query keylessRejects, String isMissing) {
        long keys = session.count(
                Query.of("select 1 as one from (" + target.liveRows().sql() + ") d where " + isMissing));
        found += keys;
        if (keys == 0 || policy == Write.Missing.KEEP) {
            return;
        }
        Message gone =
                Message.of("{} stored {} no longer in the source", keys, safe(keys == 1 ? "key is" : "keys are"));
        if (policy == Write.Missing.UNSTATED) {
            warn.accept(Message.of(
                    "{}, and {} in the table. Add missing: delete or missing: keep to say what is wanted.",
                    gone,
                    safe(keys == 1 ? "stays" : "stay")));
        } else if (session.exists(keylessRejects)) {
            warn.accept(
                    Message.of("{}, unless it is in a rejected row whose key is unreadable. None was deleted.", gone));
        } else {
            deleted += target.table().isVersioned() ? closeVersions(isMissing) : stored.delete(isMissing);
        }
    }

    /** Warns of stored keys that a partial read brings with values which {@code where} no longer lets through. */
    void warnOfFiltered(Stage stage) {
        if (stage.count(Verdict.FILTERED) == 0) {
            return;
        }
        long stale = session.count(Query.of("select 1 as one from ("
                + target.liveRows().sql() + ") d where " + stored.hasKeyIn(stage.byKey(Verdict.FILTERED)) + " and not "
                + stored.hasKeyIn(stage.accepted())));
        if (stale > 0) {
            warn.accept(Message.of(
                    "'where' no longer holds for {} of the stored keys, which keep their old values."
                            + " Add missing: delete or missing: keep to say what is wanted.",
                    stale));
        }
    }

    /** Ends the current versions now. One that starts later than now ends at its start, and never before it. */
    private long closeVersions(String isMissing) {
        Dialect dialect = session.dialect();
        String start = "d." + stored.validity().from();
        String now = stored.stamp().time(dialect);
        VersionWriter.cancelFuture(stored, isMissing);
        return stored.updateWhere(
                isMissing + " and " + stored.isCurrent(),
                stored.closingAssignments(Conditions.choice(start + " > " + now, start, now), dialect.truth(true)));
    }
}
