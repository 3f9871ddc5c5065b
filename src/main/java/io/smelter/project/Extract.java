package io.smelter.project;

import static io.smelter.sql.Names.fold;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Which of a source's rows a load reads. */
public sealed interface Extract {

    /** Says whether a run's {@code from} and {@code to} apply. They do not to a cursor on the load id. */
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
     * When a cursor table is automatically compared with its source, and over which range.
     *
     * @param automatic false under {@code reconcile: never}; a run can still ask for it
     * @param every the interval, or null for the source's default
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

    /**
     * Names the column or the change feed that the watermark belongs to. A watermark stored for another one is ignored.
     */
    default Optional<String> watermarkOf() {
        if (this instanceof Cursor cursor) {
            return Optional.of(fold(cursor.column()));
        } else if (this instanceof Cdc cdc) {
            return Optional.of("cdc:" + fold(cdc.captureInstance()));
        }
        return this instanceof ChangeTracking ? Optional.of("change_tracking") : Optional.empty();
    }
}
