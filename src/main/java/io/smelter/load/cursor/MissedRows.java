package io.smelter.load.cursor;

import static java.util.stream.Collectors.joining;

import io.smelter.error.Message;
import io.smelter.load.stage.DeleteReason;
import io.smelter.load.stage.Stage;
import io.smelter.load.stage.Verdict;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Duplicates;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.Target;
import io.smelter.project.Scd;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Compares a scan of the source with the stored rows, and selects the keys and cursor values that the table has missed
 * behind its watermark.
 *
 * @param scan the source's rows, with at least the columns that decide a row's identity and verdict
 * @param candidate a condition that a scanned row ({@code t}) lies behind the watermark and was not skipped
 * @param compared the columns whose values are compared besides the cursor
 */
record MissedRows(
        Workspace workspace, StoredRows stored, Stage scan, Column cursor, String candidate, List<Column> compared) {
    private static final String IS_OLDER = Trace.PREFIX + "is_older";

    /**
     * Finds the rows whose key is not stored, or is stored with other values.
     *
     * @param isCurrent whether the source is known to hold each key's present state. If it is not, a row whose cursor
     *     is lower than the stored one may be a stale delivery, and is left out
     */
    Query byKey(BooleanSupplier isCurrent) {
        Target target = stored.target();
        ColumnMapping mapping = stored.mapping();
        String absent = "d." + mapping.key().get(0).quoted() + " is null";
        String flagged = stored.isDeleted();
        String accepted = Verdict.ACCEPTED.condition();
        List<Column> storedCursor =
                Column.find(mapping.writtenColumns(), cursor.name()).filter(this::followsSource).stream()
                        .toList();
        String differs = "(%s or %s or (%s and %s))"
                .formatted(
                        flagged,
                        stored.differIn(storedCursor),
                        accepted,
                        stored.differIn(
                                compared.stream().filter(this::followsSource).toList()));
        String deletes = accepted + " and coalesce(t." + Trace.DELETED + ", 0) = " + DeleteReason.FLAGGED;
        String missed = target.table().has(WriteTrait.INSERTS_ONLY)
                ? absent
                : "(not (%s) and %s) or (not %2$s and %s = 0 and ((%1$s and not %s) or (not (%1$s) and %s)))"
                        .formatted(
                                deletes,
                                "(" + absent + ")",
                                Conditions.asNumber(isOlder(ordering())),
                                "(" + flagged + ")",
                                differs);

        // If the table stores nothing that orders a key's rows, any row of a stored key may be the older one.
        String mayBeStale =
                storedCursor.isEmpty() && ordering().isEmpty() ? "not (" + absent + ")" : isOlder(storedCursor);
        Query found = present()
                .select(
                        identity() + ", " + Conditions.asNumber(mayBeStale) + " as " + IS_OLDER,
                        "left join (%s) d on %s where %s and (%s)"
                                .formatted(
                                        target.latestRows().sql(),
                                        mapping.sameKey(stored.dialect(), "d", "t"),
                                        candidate,
                                        missed));
        // A row with a null in its key is never stored.
        Optional<Query> keyless =
                scan.notByKey(Verdict.REJECTED).map(rows -> rows.select(identity() + ", 0", "where " + candidate));
        Query all = Query.allOf(workspace.materialise(Reconciliation.union(found, keyless)));
        boolean hasStale =
                stored.session().exists(all.select("*", "where " + IS_OLDER + " = 1")) && !isCurrent.getAsBoolean();
        return hasStale ? all.select("*", "where " + IS_OLDER + " = 0") : all;
    }

    private String identity() {
        return Stream.concat(stored.mapping().key().stream(), Stream.of(cursor))
                .distinct()
                .map(column -> "t." + column.quoted())
                .collect(joining(", "));
    }

    /**
     * Finds the further rows that a batch needs in order to overwrite stored rows which are newer, by {@code latest_by}
     * or {@code changed_at}, than all the source's rows of their key. Those are all the rows behind the watermark of
     * these keys and of the batch's own keys. It is empty if no stored row is newer.
     */
    Optional<Query> rowsToOverwriteNewer(String isBehind) {
        String newerStoredRows = "select * from (%s) d where %s and not exists (select 1 from %s where %s and %s = 0)"
                .formatted(
                        stored.target().latestRows().sql(),
                        stored.hasKeyIn(present()),
                        present().from(),
                        stored.sameKey(),
                        Conditions.asNumber(isOlder(ordering())));
        if (ordering().isEmpty() || !stored.session().exists(Query.of(newerStoredRows))) {
            return Optional.empty();
        }
        Query inRange = scan.byKey(Verdict.values()).select("*", "where not (" + isBehind + ")");
        return Optional.of(olderRowsWhere(hasKeyOf(newerStoredRows) + " or " + hasKeyOf(inRange.sql())));
    }

    /**
     * Finds the rows behind the watermark of each key that has a row which contradicts the stored versions. The merge
     * needs them all to tell a late change from an old row that is read again.
     */
    Optional<Query> rowsForLateChangeCheck() {
        Table table = stored.target().table();
        List<Column> versioned = compared.stream()
                .filter(column -> table.scd(column.name()) == Scd.VERSIONED)
                .toList();
        if (table.dimension().changedAt() == null || table.dimension().skipsLateChanges() || versioned.isEmpty()) {
            return Optional.empty();
        }
        Column changedAt = stored.mapping().column(table.dimension().changedAt());
        String time = stored.dialect().inUtc("t." + changedAt.quoted(), changedAt.type());
        String anyVersion =
                "exists (select 1 from " + stored.target().quoted() + " d where " + stored.sameKey() + " and ";
        Query suspects = scan.accepted()
                .select(
                        "*",
                        "where %s and %s is null and %s%s >= d.%s and %4$s < d.%s and %s and %s) and not %3$sd.%s = t.%9$s)"
                                .formatted(
                                        candidate,
                                        Trace.DELETED,
                                        anyVersion,
                                        time,
                                        stored.validity().from(),
                                        stored.validity().to(),
                                        "(not (" + stored.isCurrent() + ") or " + isOlder(List.of(changedAt)) + ")",
                                        stored.differIn(versioned),
                                        changedAt.quoted()));
        if (!stored.session().exists(suspects)) {
            return Optional.empty();
        }
        return Optional.of(olderRowsWhere(hasKeyOf(suspects.sql())));
    }

    private String hasKeyOf(String rows) {
        return "exists (select 1 from (" + rows + ") d where "
                + stored.mapping().sameKey(stored.dialect(), "d", "t") + ")";
    }

    private Query olderRowsWhere(String condition) {
        return Query.allOf(workspace.materialise(scan.accepted()
                .select(identity() + ", 0 as " + IS_OLDER, "where " + candidate + " and (" + condition + ")")));
    }

    /** Selects the scanned rows whose keys count as present in the source, rejects included. */
    Query present() {
        return scan.byKey(Verdict.ACCEPTED, Verdict.REJECTED).select("*", "where " + DeleteReason.isNotFilteredOut());
    }

    /**
     * Says whether a stored column should equal the source's. A type 0 column keeps its first value, so it need not.
     */
    private boolean followsSource(Column column) {
        return stored.target().table().scd(column.name()) != Scd.FIXED
                || !stored.mapping().attributes().contains(column);
    }

    private List<Column> ordering() {
        Table table = stored.target().table();
        return Stream.of(table.dimension().changedAt(), table.rules().latestBy())
                .filter(Objects::nonNull)
                .flatMap(name -> Column.find(stored.mapping().writtenColumns(), name).stream())
                .limit(1)
                .toList();
    }

    private String isOlder(List<Column> ordering) {
        return Conditions.any(ordering.stream()
                .map(column -> "t.%1$s < d.%1$s".formatted(column.quoted()) + " and not ("
                        + stored.mapping().futureRows().isFuture("d", column) + ")"));
    }

    /**
     * Finds the cursor values whose rows are to be replaced, in a table with no key.
     *
     * <p>Each distinct row is counted +1 in the source and -1 in the table, and the sums are grouped by cursor value. A
     * value is replaced if that only adds rows or, in a source that is current, if the source has no fewer rows. Other
     * differences get a warning, since a row that the table lacks may be a new row or a correction of a stored one.
     *
     * @param isCurrentIfWhole whether the source also counts as current if it has fewer rows than the table at no
     *     cursor value
     */
    Query byCount(boolean isCurrent, boolean isCurrentIfWhole) {
        Dialect dialect = stored.dialect();
        List<Column> columns = Stream.concat(
                        Stream.of(cursor),
                        compared.stream().filter(column -> !column.type().is(SqlType.Kind.OTHER)))
                .distinct()
                .toList();
        String values = columns.stream()
                .map(column -> dialect.inDefaultCollation(column.quoted(), column.type()) + " as " + column.quoted())
                .collect(joining(", "));
        Query inSource = scan.with(Verdict.ACCEPTED, Verdict.REJECTED)
                .select(values + ", 1 as _sm_surplus", "where " + candidate);
        Query inTable =
                Query.allOf(stored.target().quoted()).select(values + ", -1 as _sm_surplus", "where " + candidate);
        Query unequal = Query.allOf(workspace.materialise(Query.of(inSource.sql() + " union all " + inTable.sql())
                .select(
                        cursor.quoted() + ", sum(_sm_surplus) as _sm_surplus",
                        "group by " + Duplicates.grouping(columns, dialect))
                .select(
                        cursor.quoted()
                                + ", sum(_sm_surplus) as _sm_growth, min(_sm_surplus) as _sm_least, max(_sm_surplus) as _sm_most",
                        "group by " + cursor.quoted() + " having max(abs(_sm_surplus)) > 0")));
        Query differing = unequal.select("*", "where _sm_most > 0");
        boolean hasShrunk = stored.session().exists(unequal.select("*", "where _sm_growth < 0"));
        String replaceable = isCurrent || (isCurrentIfWhole && !hasShrunk) ? "_sm_growth >= 0" : "_sm_least >= 0";
        long undecided = stored.session().count(differing.select("*", "where not (" + replaceable + ")"));
        if (undecided > 0) {
            workspace.warn(Message.of(
                    "Behind the watermark, the source and the table each have rows that the other lacks, at {}"
                            + " of the cursor's values. With no key, nothing tells a correction from a new row, so they"
                            + " were left. Backfill them, or add a key.",
                    undecided));
        }
        Query replaced = differing.select(cursor.quoted(), "where " + replaceable);
        if (hasShrunk
                && !stored.target().table().has(SourceTrait.DELIVERIES)
                && stored.session().exists(replaced)) {
            workspace.warn(
                    Message.of(
                            "Behind the watermark, the source has gained rows at some of the cursor's values and lost rows at"
                                    + " others. With no key, a row that has moved is now in the table twice. Backfill them, or add a key."));
        }
        return replaced;
    }
}
