package io.smelter.project;

import static io.smelter.sql.Names.fold;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which of a source's rows a load reads. */
public sealed interface Extract {

    /** Whether a run's {@code from} and {@code to} apply. They are never meant as load ids. */
    default boolean canBackfill() {
        return this instanceof Cursor cursor && !cursor.isLoadId();
    }

    record Everything() implements Extract {}

    /**
     * The rows at or past the watermark.
     *
     * @param lookback how far before it to start; absent for the type's default
     */
    record Cursor(String column, @Nullable Lookback lookback, Reconcile reconcile) implements Extract {

        public boolean isLoadId() {
            return column.equalsIgnoreCase(StampColumns.LOAD_ID);
        }
    }

    /**
     * When a cursor table compares itself with its source by itself, and how far.
     *
     * @param automatic false under {@code reconcile: never}; a run can still ask for it
     * @param every absent for the source's default
     * @param from the lowest cursor value that is compared
     * @param deletes whether stored rows that the source lacks are deleted, given {@code missing: delete}
     */
    record Reconcile(
            boolean automatic,
            @Nullable Duration every,
            @Nullable String from,
            boolean deletes) {}

    sealed interface Lookback {
        record Time(Duration duration) implements Lookback {}

        record Amount(BigDecimal amount) implements Lookback {}
    }

    /** Changes that SQL Server keeps a record of, deletes among them. */
    sealed interface ChangeFeed extends Extract {}

    record Cdc(String captureInstance) implements ChangeFeed {}

    record ChangeTracking() implements ChangeFeed {}

    record NewFiles() implements Extract {}

    /** What its watermark is a position of, if it has one. A watermark of anything else is of no use. */
    default Optional<String> watermarkOf() {
        if (this instanceof Cursor cursor) {
            return Optional.of(fold(cursor.column()));
        } else if (this instanceof Cdc cdc) {
            return Optional.of("cdc:" + fold(cdc.captureInstance()));
        }
        return this instanceof ChangeTracking ? Optional.of("change_tracking") : Optional.empty();
    }
}
