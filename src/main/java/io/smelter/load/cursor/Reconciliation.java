package io.smelter.load.cursor;

import static java.util.Objects.requireNonNull;

import io.smelter.control.state.IncrementalState;
import io.smelter.load.merge.MissingKeys;
import io.smelter.load.stage.RowValidator;
import io.smelter.load.stage.Stage;
import io.smelter.load.stage.Verdict;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.WriteResult;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Batch;
import io.smelter.source.Bounds;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.SqlBinder;
import io.smelter.source.Workspace;
import io.smelter.sql.Names;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares a cursor table with its source, and adds to the batch what the cursor has missed.
 *
 * <ol>
 *   <li>The source is scanned. A database sends only the key, the cursor and the columns that conditions name, and of a
 *       large table only the {@link DifferingKeyRanges}. A file or a model is read whole, so its values are compared
 *       too. The scan goes through the table's own rules, masks and ranking.
 *   <li>{@link MissedRows} finds the scanned rows behind the watermark that the table lacks or has with other values.
 *   <li>The rows at those cursor values join the batch. Validation keeps just the missed ones, and they are then
 *       written like any others.
 * </ol>
 *
 * <p>Stored keys that the scan lacks are deleted only on request, since the source may merely have purged old rows.
 */
final class Reconciliation {
    /** More values than this are fetched as one range. SQL Server takes 2,100 params, and a time needs two. */
    private static final int MAX_VALUES_FETCHED = 900;

    private final Workspace workspace;
    private final StoredRows stored;
    private final Table table;
    private final CursorRange range;
    private final Column cursor;
    private final Range.Reconcile reconcile;
    private final SkippedRanges skipped;
    private final Bounds scanned;
    private final Optional<DifferingKeyRanges> differing;
    private final MissedRows comparison;
    private final Query missed;
    /** The missed rows, plus the other rows of their keys that the merge needs. */
    private final Query needed;

    private final boolean batchWins;

    Reconciliation(
            Workspace workspace,
            SqlBinder binder,
            StoredRows stored,
            CursorRange range,
            Range.Reconcile reconcile,
            SkippedRanges skipped) {
        this.workspace = workspace;
        this.stored = stored;
        this.table = stored.target().table();
        this.range = range;
        this.cursor = range.column();
        this.reconcile = reconcile;
        this.skipped = skipped;
        // Without a stored cursor, only the whole source can show that a key is gone.
        this.scanned = deletes() && !storesCursor() ? Bounds.NONE : range.reachingBack(reconcile.from());
        ColumnMapping mapping =
                scansValues() ? stored.mapping() : stored.mapping().only(this::isScanned);
        this.differing = range.probe()
                .filter(probe -> reconcile.purpose() != Range.Reconcile.Purpose.LATE_NUMBERS && !mayWinOverNewerRows())
                .flatMap(probe -> DifferingKeyRanges.find(stored, range, probe, scanned, deletes()));
        Batch rows = range.scan(mapping.conversions(), scanned, differing.map(DifferingKeyRanges::inSource));
        Stage scan = new RowValidator(workspace, binder, stored.target(), mapping, Extraction.Scope.PARTIAL)
                .stageForComparison(rows);
        this.comparison = new MissedRows(workspace, stored, scan, cursor, isCandidate(), compared(binder));
        requireNoJsonFieldLost();
        boolean isCurrent =
                table.has(SourceTrait.CURRENT_STATE) || table.write().missing() == Write.Missing.DELETE;
        Query lacking = mapping.key().isEmpty()
                ? comparison.byCount(
                        isCurrent && !hasNewParams(), table.has(SourceTrait.IN_WAREHOUSE) && !hasNewParams())
                : comparison.byKey(() -> isCurrent || cannotBeStale(binder) || hasEveryStoredKey());
        Optional<Query> winning =
                mayWinOverNewerRows() ? comparison.rowsToOverwriteNewer(range.isBehind()) : Optional.empty();
        this.missed = union(lacking, winning);
        this.needed = union(missed, comparison.rowsForLateChangeCheck());
        this.batchWins = winning.isPresent();
    }

    static Query union(Query rows, Optional<Query> more) {
        return more.map(others -> Query.of(rows.sql() + " union all " + others.sql()))
                .orElse(rows);
    }

    /** Counts the stage's rows that the table had missed. */
    long countMissed(Stage stage) {
        return stored.session().count(stage.accepted().select("*", "where " + isAmong(missed)));
    }

    private String isAmong(Query identities) {
        ColumnMapping mapping = stored.mapping();
        return "exists (select 1 from (%s) d where d.%s = t.%2$s%s)"
                .formatted(
                        identities.sql(),
                        cursor.quoted(),
                        mapping.key().isEmpty() ? "" : " and " + mapping.sameKey(stored.dialect(), "d", "t"));
    }

    /**
     * Says whether the source wins over newer stored rows. It does in a reconcile that deletes, as in a complete read.
     */
    private boolean mayWinOverNewerRows() {
        return deletes()
                && scanned.equals(Bounds.NONE)
                && (table.rules().latestBy() != null || table.dimension().changedAt() != null);
    }

    boolean batchWins() {
        return batchWins;
    }

    private boolean hasNewParams() {
        return reconcile.purpose() == Range.Reconcile.Purpose.NEW_PARAMS;
    }

    /**
     * Says whether the scan reads all columns. A database has to send them only if nothing less tells its rows from the
     * stored ones: if the cursor is not stored, or if there is no key and a param now picks other rows.
     */
    private boolean scansValues() {
        return !range.isFilteredBySource()
                || !storesCursor()
                || (hasNewParams() && stored.mapping().key().isEmpty());
    }

    private boolean deletes() {
        return reconcile.purpose() == Range.Reconcile.Purpose.MISSED_ROWS_AND_DELETES;
    }

    private boolean storesCursor() {
        return Column.find(stored.mapping().writtenColumns(), cursor.name()).isPresent();
    }

    private boolean isScanned(String column) {
        return table.rules().isKey(column)
                || stored.target().placement().isBy(column)
                || Stream.of(
                                cursor.name(),
                                table.rules().latestBy(),
                                table.dimension().changedAt())
                        .anyMatch(column::equalsIgnoreCase)
                || table.conditions().stream()
                        .anyMatch(condition -> condition.text().names(column));
    }

    /** Gives the columns whose stored values would equal the source's if the cursor had missed nothing. */
    private List<Column> compared(SqlBinder binder) {
        if (!scansValues() || !table.logic().rereadOnChange()) {
            return List.of();
        }
        ColumnMapping mapping = stored.mapping();
        // A value that the clock or a param computes is meant to stay as the row was read.
        return mapping.attributes().stream()
                .filter(column -> Names.contains(mapping.sourceColumnNames(), column.name())
                        && !binder.project().analysis().dependsOnTimeOfReading(table, column.name()))
                .toList();
    }

    /**
     * Fails if a JSON field is in no record any more, although records with the same key and cursor had a value for it.
     * Otherwise the field may just be optional.
     */
    private void requireNoJsonFieldLost() {
        ColumnMapping mapping = stored.mapping();
        if (mapping.key().isEmpty() || !storesCursor()) {
            return;
        }
        workspace
                .observations()
                .absentKeys()
                .forEach((name, failure) -> Column.find(comparison.compared(), name)
                        .ifPresent(column -> {
                            String wasSet =
                                    "select 1 as one from (%s) d where d.%s is not null and exists (select 1 from %s where %s and t.%2$s is null and not %s)"
                                            .formatted(
                                                    stored.target().liveRows().sql(),
                                                    column.quoted(),
                                                    comparison.present().from(),
                                                    stored.sameKey(),
                                                    stored.differIn(List.of(cursor)));
                            if (stored.session().exists(Query.of(wasSet))) {
                                throw failure.get();
                            }
                        }));
    }

    /** Gives a condition that a row ({@code t}) lies behind the watermark and is to be compared. */
    private String isCandidate() {
        Dialect dialect = stored.dialect();
        String value = "t." + cursor.quoted();
        Bounds behind = new Bounds(
                range.reachingBack(reconcile.from()).lower(), range.bounds().lower());
        return behind.contains(value, dialect::literal) + " and not " + skipped.isSkipped(value, dialect);
    }

    /**
     * Says whether the source is a model that cannot pass on a stale delivery, because it reads only the project's
     * tables and none that each load replaces.
     */
    private boolean cannotBeStale(SqlBinder binder) {
        return table.source()
                        .warehouseQuery()
                        .filter(sql -> !binder.project().resolver().readsBeyondProject(sql.text()))
                        .isPresent()
                && binder.project().analysis().readBy(table).stream().noneMatch(Table::isEmptiedEachLoad);
    }

    /**
     * Says whether the source has every stored key, which makes it a full export and not a delivery of some changes.
     */
    private boolean hasEveryStoredKey() {
        return !stored.session()
                .exists(Query.of(
                        "select 1 as one from (" + stored.target().liveRows().sql() + ") d where " + isScannedRow()
                                + " and not " + stored.hasKeyIn(comparison.present())));
    }

    private String isScannedRow() {
        return scanned.condition("d." + cursor.quoted(), stored.dialect()::literal)
                        .filter(within -> storesCursor())
                        .orElse(Conditions.ALWAYS)
                + differing.map(keys -> " and " + keys.containsStoredRow()).orElse("");
    }

    /** Gives the number of rows in the source, if the scan covered all of it. */
    Optional<Long> rowsOfWholeSource() {
        return Optional.of(comparison.scan().size()).filter(rows -> scanned.equals(Bounds.NONE));
    }

    Range.Reconcile reason() {
        return reconcile;
    }

    /** Gives the watched ranges, with new checksums for those that the scan covered. */
    List<IncrementalState.Gap> recount(NumberGaps gaps, List<IncrementalState.Gap> watched) {
        if (differing.isPresent()) {
            return watched;
        }
        List<IncrementalState.Gap> counted =
                gaps.count(stored.session(), comparison.scan().all(), watched);
        Optional<BigDecimal> start = NumberGaps.lowerBound(scanned);
        return IntStream.range(0, watched.size())
                .mapToObj(i -> {
                    BigDecimal from = watched.get(i).from();
                    boolean isCovered = start.isEmpty() || (from != null && from.compareTo(start.get()) >= 0);
                    return (isCovered ? counted : watched).get(i);
                })
                .toList();
    }

    /** Gives the rows of the ordinary range and those at the missed cursor values, or nothing if none was missed. */
    Optional<Batch> extendedBatch() {
        Query distinct = needed.select("distinct " + range.asRead() + " as " + cursor.quoted());
        List<TypedValue> values = values(stored.dialect().first(MAX_VALUES_FETCHED + 1, "*", distinct.from()));
        if (values.isEmpty()) {
            return Optional.empty();
        }
        TypedValue lowest =
                values(needed.select("min(" + range.asRead() + ")").sql()).get(0);
        return Optional.of(range.typedWith(lowest, values.size() > MAX_VALUES_FETCHED ? List.of() : values));
    }

    private List<TypedValue> values(String select) {
        List<TypedValue> values = new ArrayList<>();
        try (Rows rows = stored.session().stream(select)) {
            for (Object[] row; (row = rows.next()) != null; ) {
                values.add(new TypedValue(range.type(), requireNonNull(row[0])));
            }
        }
        return values;
    }

    /** Gives a condition that a validated row ({@code t}) of the extended batch is to be written or rejected. */
    String keepCondition(PreviousRejects rejects) {
        ColumnMapping mapping = stored.mapping();
        String isMissed = isAmong(needed);

        return "not (%s) or (%s and ((%s and %s) or (%s and (%4$s or %s) and not %s)))"
                .formatted(
                        range.isBehind(),
                        isCandidate(),
                        Verdict.ACCEPTED.condition(),
                        isMissed,
                        Verdict.REJECTED.condition(),
                        Conditions.anyIsNull(mapping.key()),
                        rejects.isKnown());
    }

    /** Deletes the stored keys that the source lacks, if this reconcile deletes. */
    WriteResult deleteMissing() {
        MissingKeys missing = new MissingKeys(stored, workspace::warn);
        if (deletes()) {
            missing.deleteLacking(comparison.scan(), comparison.present(), isScannedRow());
        }
        return missing.written();
    }
}
