package io.smelter.load.write;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.cursor.CursorRange;
import io.smelter.load.stage.Stage;
import io.smelter.load.stage.Verdict;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Target;
import io.smelter.project.SourceTrait;
import io.smelter.project.Write;
import io.smelter.source.Range;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;

/**
 * Deletes the stored rows that a batch of {@code write: window} replaces.
 *
 * <p>For a backfill, and for the ordinary range of a database, the whole range is deleted. Any other batch may deliver
 * only some days, or come from a source that no longer has the older ones. Then only the batch's own cursor values and
 * keys are deleted, and {@code missing} decides about the other rows in the range.
 */
public record Window(Session session, Target target, ColumnMapping mapping, CursorRange range, Range read) {

    /** Returns how many rows it deleted. */
    long clearFor(Stage stage) {
        if (target.startsEmpty()) {
            return 0;
        }
        Query inBatch = stage.with(Verdict.ACCEPTED, Verdict.FILTERED);
        String cursor = range.column().quoted();
        String inRange = range.bounds()
                .condition("d." + cursor, session.dialect()::literal)
                .orElse(Conditions.ALWAYS);
        // A row whose cursor has moved into the range would otherwise be there twice.
        long cleared = mapping.key().isEmpty()
                ? 0
                : delete("exists (select 1 from "
                        + stage.byKey(Verdict.ACCEPTED, Verdict.FILTERED).from() + " where "
                        + mapping.sameKey(session.dialect(), "d", "t") + ")");
        // With a key, an older row that reconciling found replaces only the stored row of that key.
        String matchesBatch = "exists (select 1 from %s where t.%s = d.%2$s)%s"
                .formatted(
                        stage.byColumns(List.of(range.column()), Verdict.ACCEPTED, Verdict.FILTERED)
                                .from(),
                        cursor,
                        mapping.key().isEmpty() ? "" : " and " + inRange);
        Write.Missing missing = target.table().write().missing();
        if (isReplacedWhole() || missing == Write.Missing.DELETE) {
            boolean mayHaveOlder = mapping.key().isEmpty() && read instanceof Range.Since;
            return cleared
                    + delete(inRange)
                    + (mayHaveOlder && session.exists(inBatch.select("*", "where " + range.isBehind()))
                            ? delete(matchesBatch)
                            : 0);
        }
        cleared += delete(matchesBatch);
        if (session.exists(inBatch.select("*", "where " + cursor + " is null"))) {
            cleared += delete("d." + cursor + " is null");
        }
        if (missing == Write.Missing.UNSTATED) {
            requireNoneLeft(inRange);
        }
        return cleared;
    }

    private boolean isReplacedWhole() {
        return read instanceof Range.Between
                || (read instanceof Range.Since && target.table().has(SourceTrait.CURRENT_STATE));
    }

    private long delete(String condition) {
        return session.execute(session.dialect().delete(target.quoted(), condition));
    }

    private void requireNoneLeft(String inRange) {
        long left = session.count(Query.of("select 1 as one from " + target.quoted() + " d where " + inRange));
        if (left > 0) {
            throw new Failure(
                    ErrorCode.UNDECIDED_ROWS,
                    "The source no longer has {} of the stored rows in the range that was read, nor their values"
                            + " of '{}'. Add missing: keep if it only sends or keeps recent rows, or missing: delete"
                            + " to delete those rows.",
                    left,
                    safe(range.column().name()));
        }
    }
}
