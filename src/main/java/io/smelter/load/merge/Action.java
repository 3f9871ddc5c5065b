package io.smelter.load.merge;

import static java.util.stream.Collectors.joining;

import io.smelter.source.Trace;
import java.util.Arrays;

/** What a merge does about one accepted row. */
public enum Action {
    /** Its key is new. */
    INSERT(1),
    /** It overwrites columns, or brings a flagged row back. */
    UPDATE(2),
    /** It ends the current version, if there is one, and starts another. */
    VERSION(3),
    DELETE(4),
    /** It deletes a key that is absent or deleted already. */
    DELETE_ABSENT(5),
    /** It is older than the stored row. */
    LATE(6),
    /**
     * Only its {@code changed_at} differs. The new time is stored, so that later loads can tell which rows are late.
     */
    RETIME(7),
    NONE(0);

    public static final String COLUMN = Trace.PREFIX + "action";

    private final int code;

    Action(int code) {
        this.code = code;
    }

    public String sql() {
        return String.valueOf(code);
    }

    static Action of(int code) {
        return Arrays.stream(values())
                .filter(action -> action.code == code)
                .findFirst()
                .orElseThrow();
    }

    static String isAny(Action... actions) {
        return Arrays.stream(actions).map(Action::sql).collect(joining(", ", COLUMN + " in (", ")"));
    }
}
