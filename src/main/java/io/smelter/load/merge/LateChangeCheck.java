package io.smelter.load.merge;

import static io.smelter.error.Message.safe;
import static io.smelter.load.table.Conditions.asNumber;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Validity;
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds the late rows that contradict the stored versions; most late rows are only old ones read again. Such a change
 * cannot be inserted, because a version does not keep the times of all its source rows, so nothing says how long the
 * change was valid. The user chooses between a rebuild and a history without it.
 *
 * <ol>
 *   <li>A late row is a suspect if the version that was valid at its time has other values, or if it deletes that
 *       version.
 *   <li>A version counts as read again if the batch has its last source row. The definition may have changed since the
 *       version was written, so a column then counts only if it changes among the batch's rows of that version.
 *   <li>A change in a column that may have been added after the version was written only gets a warning.
 * </ol>
 */
final class LateChangeCheck {
    /** The {@code changed_at} of the key's previous version, or of its previous row in the batch. */
    private static final String TIME_BEFORE = Trace.PREFIX + "time_before";
    /** 1 if no row of the batch has the time at which the version starts. */
    private static final String STARTED_AT_LOAD = Trace.PREFIX + "started_at_load";

    private final Workspace workspace;
    private final StoredRows stored;
    private final Table table;
    private final Column changedAt;
    private final List<Column> versioned;
    private final String partitionByKey;
    private final Query accepted;
    private final ChangeSet changes;
    private final boolean readsAll;

    /**
     * @param rows the batch's rows of the suspects' keys, except deletes, each with a flag for each column that it
     *     changes
     */
    private record Evidence(Query suspects, Query rows) {}

    /** @param readsAll whether the batch starts where the source does */
    LateChangeCheck(
            Workspace workspace,
            StoredRows stored,
            ColumnPolicies policies,
            Query accepted,
            ChangeSet changes,
            boolean readsAll) {
        this.workspace = workspace;
        this.stored = stored;
        this.table = stored.target().table();
        this.changedAt = policies.changedAt().orElseThrow();
        // A late row's lookups find the members of today, which says nothing about its own values.
        this.versioned = policies.attributes(Scd.VERSIONED).stream()
                .filter(column -> table.lookup(column.name()).isEmpty())
                .toList();
        this.partitionByKey = policies.partitionByKey();
        this.accepted = accepted;
        this.changes = changes;
        this.readsAll = readsAll;
    }

    /**
     * @param batchWins whether the table is to follow the source anyway, in which case a lost change only gets a
     *     warning
     */
    void check(boolean batchWins) {
        if (!changes.include(Action.LATE)) {
            return;
        }
        long deletes = stored.session().count(unknownDeletes());
        Optional<Evidence> evidence =
                Optional.of(suspects()).filter(stored.session()::exists).map(this::gatherEvidence);
        long lost = deletes
                + evidence.map(found -> stored.session().count(unknownChanges(found, column -> Conditions.ALWAYS)))
                        .orElse(0L);

        if (lost == 0) {
            return;
        }
        Message problem = Message.of(
                "The stored history lacks changes that arrived after newer ones of their key, in {} {}.",
                lost,
                safe(lost == 1 ? "row" : "rows"));
        if (!batchWins
                && !table.dimension().skipsLateChanges()
                && (deletes > 0
                        || stored.session().exists(unknownChanges(evidence.orElseThrow(), this::wasWrittenWith)))) {
            throw new Failure(
                    ErrorCode.LATE_CHANGE,
                    "{} Add late_changes: skip to go on without them, or rebuild the table from a source that has all changes.",
                    problem);
        }
        workspace.warn(Message.of("{} A rebuild from a source that has all changes would put them in.", problem));
    }

    private Query unknownDeletes() {
        // A delete that came before its key's first row left nothing behind, and that row's version starts in 1900.
        String cameFirst = !readsAll
                ? Conditions.NEVER
                : "d.%s = %s and not %s and %s"
                        .formatted(
                                stored.validity().from(),
                                stored.dialect().literal(Validity.BEGINNING),
                                inBatch("o.%s is null and o.%s < t.%2$s".formatted(Trace.DELETED, changedAt.quoted())),
                                isReadAgain());
        return late(Trace.DELETED + " is not null and "
                + anyOf(allVersions(), isValidAt(time("t")) + " and not (" + cameFirst + ")"));
    }

    private Query suspects() {
        // A change that happened when it was loaded lies outside its version, which then starts after its own time.
        String startedLate = "%s <= %s and %2$s < d.%s"
                .formatted(time("t"), time("d"), stored.validity().from());
        return late(Trace.DELETED + " is null and not "
                + anyOf(
                        allVersions(),
                        "(%s or (%s)) and not %s"
                                .formatted(isValidAt(time("t")), startedLate, stored.differIn(versioned))));
    }

    private Evidence gatherEvidence(Query found) {
        Query suspects = Query.allOf(stored.target().placement().materialise(workspace, found));
        String inOrder = " over (" + partitionByKey + " order by " + changedAt.quoted() + ")";
        List<String> withPrevious =
                new ArrayList<>(List.of("t.*", "lag(" + time("t") + ")" + inOrder + " as " + TIME_BEFORE));
        List<String> flags =
                new ArrayList<>(List.of(Column.list(stored.mapping().key()), changedAt.quoted(), TIME_BEFORE));
        for (Column column : versioned) {
            String before = Trace.PREFIX + "value_before" + versioned.indexOf(column);
            withPrevious.add("lag(" + column.quoted() + ")" + inOrder + " as " + before);
            flags.add(asNumber(stored.dialect().differs(before, column.quoted(), column.type())) + " as "
                    + changesIn(column));
        }
        Query rows = Query.of("select * from (%s) d where %s is null and %s"
                        .formatted(accepted.sql(), Trace.DELETED, stored.hasKeyIn(suspects)))
                .select(String.join(", ", withPrevious))
                .select(String.join(", ", flags));
        return new Evidence(suspects, Query.allOf(stored.target().placement().materialise(workspace, rows)));
    }

    /**
     * Selects the suspects that are not explained by a version which is read again.
     *
     * @param counts gives the condition under which a change of a column counts
     */
    private Query unknownChanges(Evidence evidence, Function<Column, String> counts) {
        String contradicts = Conditions.any(versioned.stream()
                .map(column -> "(o.%s = 1 and %s and %s)"
                        .formatted(changesIn(column), stored.differIn(List.of(column)), counts.apply(column))));
        String isContradicted = anyRow(
                evidence.rows(), String.join(" and ", covers(time("o")), covers("o." + TIME_BEFORE), contradicts));
        return evidence.suspects()
                .select(
                        "*",
                        "where not "
                                + anyOf(
                                        versionsReadAgain(evidence.suspects()),
                                        covers(time("t")) + " and not " + isContradicted));
    }

    private Query versionsReadAgain(Query suspects) {
        // A stored changed_at may be null. Whether such versions sort first or last, lag() gives the others the same.
        String inOrder = " over (%s order by %s, %s)"
                .formatted(partitionByKey, changedAt.quoted(), stored.validity().from());
        Query versions = Query.of("select d.*, lag(%s)%s as %s from (%s) d where %s"
                .formatted(time("d"), inOrder, TIME_BEFORE, allVersions().sql(), stored.hasKeyIn(suspects)));
        return Query.of("select d.*, %s as %s from (%s) d where %s"
                .formatted(
                        asNumber("not "
                                + inBatch(
                                        time("o") + " = d." + stored.validity().from())),
                        STARTED_AT_LOAD,
                        versions.sql(),
                        isReadAgain()));
    }

    /** Gives a condition that the table had the column when the version was written. Surrogate keys rise with time. */
    private String wasWrittenWith(Column column) {
        String key = table.dimension().surrogateKey();
        if (key == null) {
            return stored.target().addedColumn(column.name()) ? Conditions.NEVER : Conditions.ALWAYS;
        }
        Query first = allVersions()
                .select(
                        "coalesce(min(" + stored.target().quote(key) + "), 0)",
                        "where " + column.quoted() + " is not null");
        long firstKey = stored.session().number(first.sql());
        return firstKey == 0 ? Conditions.NEVER : "d." + stored.target().quote(key) + " >= " + firstKey;
    }

    /** Selects the late rows that meet the condition, except those whose {@code changed_at} is a stored version's. */
    private Query late(String condition) {
        String isKnown = anyOf(allVersions(), "d.%1$s = t.%1$s".formatted(changedAt.quoted()));
        return changes.with(Action.LATE).select("*", "where " + condition + " and not " + isKnown);
    }

    private Query allVersions() {
        return Query.of("select * from " + stored.target().quoted() + " where "
                + SystemColumns.isRealMember(table, stored.dialect()));
    }

    /**
     * Gives a condition that one of these versions ({@code d}) has the row's key ({@code t}) and meets the condition.
     */
    private String anyOf(Query versions, String condition) {
        return "exists (select 1 from (%s) d where %s and %s)".formatted(versions.sql(), stored.sameKey(), condition);
    }

    /**
     * Gives a condition that one of these rows ({@code o}) has the version's key ({@code d}) and meets the condition.
     */
    private String anyRow(Query rows, String condition) {
        return "exists (select 1 from (%s) o where %s and %s)"
                .formatted(rows.sql(), stored.mapping().sameKey(stored.dialect(), "d", "o"), condition);
    }

    private String inBatch(String condition) {
        return anyRow(accepted, condition);
    }

    private String isReadAgain() {
        return inBatch("o.%1$s = d.%1$s".formatted(changedAt.quoted()));
    }

    private String isValidAt(String time) {
        return "(%s >= d.%s and %1$s < d.%s)"
                .formatted(time, stored.validity().from(), stored.validity().to());
    }

    /** Gives a condition that a row of this time belongs to the version ({@code d}) that is read again. */
    private String covers(String time) {
        return "(%s or (d.%s = 1 and %s > d.%s and %3$s <= %s))"
                .formatted(isValidAt(time), STARTED_AT_LOAD, time, TIME_BEFORE, time("d"));
    }

    private String time(String row) {
        return stored.dialect().inUtc(row + "." + changedAt.quoted(), changedAt.type());
    }

    private String changesIn(Column column) {
        return Trace.PREFIX + "changes" + versioned.indexOf(column);
    }
}
