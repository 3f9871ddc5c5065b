package io.smelter.control;

import static io.smelter.sql.Names.fold;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.List;
import java.util.Locale;

/** The state of a run or a step. The API and the control tables use the same words. */
public enum Status {
    QUEUED,
    RUNNING,
    SUCCEEDED,
    FAILED,
    CANCELLED,
    /** Of a step only: something that it needs did not succeed. */
    SKIPPED,
    /** Of a step only: its inputs had not changed, so it had nothing to do. */
    UNCHANGED;

    /** Gives the statuses that a run can have. */
    public static List<Status> ofRuns() {
        return List.of(QUEUED, RUNNING, SUCCEEDED, FAILED, CANCELLED);
    }

    public static Status of(String word) {
        return valueOf(word.toUpperCase(Locale.ROOT));
    }

    public boolean isFinished() {
        return this != QUEUED && this != RUNNING;
    }

    public boolean isSuccess() {
        return this == SUCCEEDED || this == UNCHANGED;
    }

    @JsonValue
    @Override
    public String toString() {
        return fold(name());
    }
}
