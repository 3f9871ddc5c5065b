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
 *   <li>The source is surveyed. A database sends only the key, the cursor and the columns that conditions name, and of a
 *       large table only the {@link DifferingKeyRanges}. A file or a model is at hand whole, so its values are compared too.
 *       The survey goes through the table's own rules, masks and ranking.
 *   <li>{@link MissedRows} finds the surveyed rows behind the watermark that the table lacks or holds otherwise.
 *   <li>The rows at those cursor values join the batch. Screening keeps just the missed ones, and from there on they are
 *       written like any others.
 * </ol>
 *
 * <p>Stored keys that the survey lacks are deleted only if that was asked for, since a source may merely have forgotten.
 */
final class Reconciliation {
    /** More values than this are fetched as one range. SQL Server takes 2,100 params, and a time needs two. */
    private static final int MOST_VALUES_FETCHED = 900;

    private final Workspace workspace;
    private final StoredRows stored;
    private final Table table;
    private final CursorRange range;
    private final Column cursor;
    private final Range.Reconcile reconcile;
    private final SkippedRanges skipped;
    private final Bounds surveyed;
    private final Optional<DifferingKeyRanges> differing;
    private final MissedRows comparison;
    private final Query found;
    /** The rows that were found, and those that the merge needs beside them. */
    private final Query missed;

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
        this.surveyed = deletes() && !storesCursor() ? Bounds.NONE : range.reachingBack(reconcile.from());
        ColumnMapping mapping =
                surveysValues() ? stored.mapping() : stored.mapping().only(this::isSurveyed);
        this.differing = range.probe()
                .filter(probe -> reconcile.purpose() != Range.Reconcile.Purpose.LATE_NUMBERS && !mayWinOverNewerRows())
                .flatMap(probe -> DifferingKeyRanges.find(stored, range, probe, surveyed, deletes()));
        Batch rows = range.survey(mapping.conversions(), surveyed, differing.map(DifferingKeyRanges::inSource));
        Stage survey =
                new RowValidator(workspace, binder, table, mapping, Extraction.Scope.PARTIAL).stageForComparison(rows);
        this.comparison = new MissedRows(workspace, stored, survey, cursor, isCandidate(), compared(binder));
        requireNoKeyLost();
        boolean isCurrent =
                table.has(SourceTrait.CURRENT_STATE) || table.write().missing() == Write.Missing.DELETE;
        Query lacking = mapping.key().isEmpty()
                ? comparison.byCount(
                        isCurrent && !hasNewParams(), table.has(SourceTrait.IN_WAREHOUSE) && !hasNewParams())
                : comparison.byKey(() -> isCurrent || readsNoDelivery(binder) || holdsEveryStoredKey());
        Optional<Query> winning =
                mayWinOverNewerRows() ? comparison.toWinOverNewerRows(range.isBehind()) : Optional.empty();
        this.found = union(lacking, winning);
        this.missed = union(found, comparison.toJudgeLateChanges());
        this.batchWins = winning.isPresent();
    }

    private static Query union(Query rows, Optional<Query> more) {
        return more.map(others -> Query.of(rows.sql() + " union all " + others.sql()))
                .orElse(rows);
    }

    /** How many of the stage's rows the table had missed. */
    long countFound(Stage stage) {
        return stored.session().count(stage.accepted().select("*", "where " + isAmong(found)));
    }

    private String isAmong(Query identities) {
        ColumnMapping mapping = stored.mapping();
        return "exists (select 1 from (%s) d where d.%s = t.%2$s%s)"
                .formatted(
                        identities.sql(),
                        cursor.quoted(),
                        mapping.key().isEmpty() ? "" : " and " + mapping.sameKey(stored.dialect(), "d", "t"));
    }

    /** Like a complete read, one that deletes makes the table follow the source even where the stored row is newer. */
    private boolean mayWinOverNewerRows() {
        return deletes()
                && surveyed.equals(Bounds.NONE)
                && (table.rules().latestBy() != null || table.dimension().changedAt() != null);
    }

    boolean batchWins() {
        return batchWins;
    }

    private boolean hasNewParams() {
        return reconcile.purpose() == Range.Reconcile.Purpose.NEW_PARAMS;
    }

    /**
     * A database has to send its values too where nothing less tells its rows from the stored ones: if the cursor is not
     * stored, or if there is no key and a param picks other rows now.
     */
    private boolean surveysValues() {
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

    private boolean isSurveyed(String column) {
        return table.rules().isKey(column)
                || Stream.of(
                                cursor.name(),
                                table.rules().latestBy(),
                                table.dimension().changedAt())
                        .anyMatch(column::equalsIgnoreCase)
                || table.conditions().stream()
                        .anyMatch(condition -> condition.text().names(column));
    }

    /** The columns whose stored values would be the same as the source's if the cursor had missed nothing. */
    private List<Column> compared(SqlBinder binder) {
        if (!surveysValues() || !table.logic().rereadOnChange()) {
            return List.of();
        }
        ColumnMapping mapping = stored.mapping();
        // A value that the clock or a param computes is meant to stay as the row was read.
        return mapping.attributes().stream()
                .filter(column -> Names.contains(mapping.sourceColumnNames(), column.name())
                        && !binder.project().analysis().dependsOnTimeOfReading(table, column.name()))
                .toList();
    }

    /** A key that no record has any more may be optional, unless records that are otherwise as stored had values for it. */
    private void requireNoKeyLost() {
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

    /** A condition for the rows ({@code t}) behind the watermark that are compared. */
    private String isCandidate() {
        Dialect dialect = stored.dialect();
        String value = "t." + cursor.quoted();
        Bounds behind = new Bounds(
                range.reachingBack(reconcile.from()).lower(), range.bounds().lower());
        return behind.contains(value, dialect::literal) + " and not " + skipped.contain(value, dialect);
    }

    /** A model can pass on a stale delivery only from a table that is replaced by each one. */
    private boolean readsNoDelivery(SqlBinder binder) {
        return table.source()
                        .warehouseQuery()
                        .filter(sql -> !binder.project().resolver().readsBeyondProject(sql.text()))
                        .isPresent()
                && binder.project().analysis().readBy(table).stream().noneMatch(Table::isEmptiedEachLoad);
    }

    /** A source that has forgotten no key is a whole export, and not a delivery of some changes. */
    private boolean holdsEveryStoredKey() {
        return !stored.session()
                .exists(Query.of(
                        "select 1 as one from (" + stored.target().liveRows().sql() + ") d where " + isSurveyedRow()
                                + " and not " + stored.hasKeyIn(comparison.present())));
    }

    private String isSurveyedRow() {
        return surveyed.condition("d." + cursor.quoted(), stored.dialect()::literal)
                        .filter(within -> storesCursor())
                        .orElse(Conditions.ALWAYS)
                + differing.map(keys -> " and " + keys.includeStoredRow()).orElse("");
    }

    /** How many rows the source has, if the survey covered all of it. */
    Optional<Long> rowsOfWholeSource() {
        return Optional.of(comparison.survey().size()).filter(rows -> surveyed.equals(Bounds.NONE));
    }

    Range.Reconcile reason() {
        return reconcile;
    }

    /** The watched ranges, with new checksums for those that the survey covered. */
    List<IncrementalState.Gap> recount(NumberGaps gaps, List<IncrementalState.Gap> watched) {
        if (differing.isPresent()) {
            return watched;
        }
        List<IncrementalState.Gap> counted =
                gaps.count(stored.session(), comparison.survey().all(), watched);
        Optional<BigDecimal> start = surveyed.lower().map(lower -> new BigDecimal(lower.toString()));
        return IntStream.range(0, watched.size())
                .mapToObj(i -> {
                    BigDecimal from = watched.get(i).from();
                    boolean isCovered = start.isEmpty() || (from != null && from.compareTo(start.get()) >= 0);
                    return (isCovered ? counted : watched).get(i);
                })
                .toList();
    }

    /** The rows of the ordinary range together with those at the missed cursor values; none if nothing was missed. */
    Optional<Batch> widenedBatch() {
        Query distinct = missed.select("distinct " + range.asRead() + " as " + cursor.quoted());
        List<TypedValue> values = values(stored.dialect().first(MOST_VALUES_FETCHED + 1, "*", distinct.from()));
        if (values.isEmpty()) {
            return Optional.empty();
        }
        TypedValue lowest =
                values(missed.select("min(" + range.asRead() + ")").sql()).get(0);
        return Optional.of(range.typedWith(lowest, values.size() > MOST_VALUES_FETCHED ? List.of() : values));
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

    /** A condition for the screened rows ({@code t}) of the widened batch that are to be written or rejected. */
    String keeps(PreviousRejects rejects) {
        ColumnMapping mapping = stored.mapping();
        String isMissed = isAmong(missed);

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

    /** Deletes the stored keys that the source lacks, if this reconcile is to. */
    WriteResult deleteMissing() {
        MissingKeys missing = new MissingKeys(stored, workspace::warn);
        if (deletes()) {
            missing.deleteLacking(comparison.survey(), comparison.present(), isSurveyedRow());
        }
        return missing.written();
    }
}
