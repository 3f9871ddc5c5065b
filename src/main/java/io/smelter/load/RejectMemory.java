package io.smelter.load;

import static java.util.stream.Collectors.joining;

import io.smelter.control.KnownRejects;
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
record RejectMemory(Session session, Target target, Landing landing, CursorRange range, Past past) {

    /** A condition that the rejected row ({@code t}) was rejected before. */
    String isKnown() {
        return past.incremental().hasRejects() ? known().includes(identity()) : "(" + Conditions.NEVER + ")";
    }

    /** How many of a partial read's rejects have counted toward the limit already. */
    long counted(Stage stage) {
        // A table that has never reconciled has no record of the rejects that its earlier loads were allowed.
        boolean hasNoRecord = past.state().isPresent()
                && past.incremental().reconciledIn() == 0
                && !target.table().safeguards().maxRejects().allowsNone();
        return session.count(stage.with(Verdict.REJECTED)
                .select("*", "where " + isKnown() + (hasNoRecord ? " or " + range.isBehind() : "")));
    }

    /** Remembers the stage's rejects, after a complete read in place of the earlier ones. Says whether it has any now. */
    boolean remember(Optional<Stage> stage, boolean isComplete) {
        if (isComplete && target.past().incremental().hasRejects()) {
            known().forget();
        }
        Optional<Stage> rejecting = stage.filter(rows -> rows.count(Verdict.REJECTED) > 0);
        rejecting.ifPresent(rows -> known().add(rows.with(Verdict.REJECTED).select(identity() + " as row_identity")));
        return rejecting.isPresent() || (!isComplete && past.incremental().hasRejects());
    }

    private KnownRejects known() {
        return new KnownRejects(session, past.recordedAs());
    }

    private String identity() {
        Dialect dialect = session.dialect();
        String record = Conditions.choice(
                landing.key().isEmpty() ? Conditions.ALWAYS : Conditions.anyIsNull(landing.key()), Trace.RECORD, "''");
        return Stream.concat(
                        Stream.concat(landing.key().stream(), Stream.of(range.column()))
                                .map(column -> dialect.asText("t." + column.quoted(), column.type())),
                        Stream.of(record))
                .map(part -> dialect.inDefaultCollation(part, SqlType.TEXT))
                .collect(joining(", '|', ", "concat(", ")"));
    }
}
