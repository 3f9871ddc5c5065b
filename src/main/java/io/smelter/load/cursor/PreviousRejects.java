package io.smelter.load.cursor;

import static java.util.stream.Collectors.joining;

import io.smelter.control.state.KnownRejects;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.stage.Stage;
import io.smelter.load.stage.Verdict;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Target;
import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Session;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The rows that a cursor table has rejected before. The lookback and reconciling read them again, and they must not use up
 * {@code max_rejects} each time. A row is known by its key and its cursor value or, if its key is unreadable, by all its
 * values.
 */
record PreviousRejects(
        Session session, Target target, ColumnMapping mapping, CursorRange range, PreviousLoad previousLoad) {

    /** Gives a condition that a rejected row ({@code t}) was also rejected by an earlier load. */
    String isKnown() {
        return previousLoad.incremental().hasRejects() ? known().includes(identity()) : "(" + Conditions.NEVER + ")";
    }

    /** Counts the rejects of a partial read that have counted toward the limit already. */
    long counted(Stage stage) {
        // A table that has never reconciled has no record of the rejects that its earlier loads were allowed.
        boolean hasNoRecord = previousLoad.state().isPresent()
                && previousLoad.incremental().reconciledIn() == 0
                && !target.table().safeguards().maxRejects().allowsNone();
        return session.count(stage.with(Verdict.REJECTED)
                .select("*", "where " + isKnown() + (hasNoRecord ? " or " + range.isBehind() : "")));
    }

    /** Stores the stage's rejects, and says whether any are stored now. A complete read replaces the earlier ones. */
    boolean store(Optional<Stage> stage, boolean isComplete) {
        if (isComplete && target.previousLoad().incremental().hasRejects()) {
            known().forget();
        }
        Optional<Stage> rejecting = stage.filter(rows -> rows.count(Verdict.REJECTED) > 0);
        rejecting.ifPresent(rows -> known().add(rows.with(Verdict.REJECTED).select(identity() + " as row_identity")));
        return rejecting.isPresent()
                || (!isComplete && previousLoad.incremental().hasRejects());
    }

    private KnownRejects known() {
        return new KnownRejects(session, previousLoad.recordedAs());
    }

    private String identity() {
        Dialect dialect = session.dialect();
        String record = Conditions.choice(
                mapping.key().isEmpty() ? Conditions.ALWAYS : Conditions.anyIsNull(mapping.key()), Trace.RECORD, "''");
        return Stream.concat(
                        Stream.concat(mapping.key().stream(), Stream.of(range.column()))
                                .map(column -> dialect.asText("t." + column.quoted(), column.type())),
                        Stream.of(record))
                .map(part -> dialect.inDefaultCollation(part, SqlType.TEXT))
                .collect(joining(", '|', ", "concat(", ")"));
    }
}
