package io.smelter.load;

import static java.util.stream.Collectors.joining;

import io.smelter.source.Trace;
import java.util.Arrays;

/** What a merge does about one accepted row. */
enum Action {
    /** Its key is new. */
    INSERT,
    /** It overwrites columns, or brings a flagged row back. */
    UPDATE,
    /** It ends the current version, if there is one, and starts another. */
    VERSION,
    /** It changes a version at the very moment that this started. */
    CORRECT,
    DELETE,
    /** A delete of what is not there. */
    GONE,
    /** Older than the stored row. */
    LATE,
    /** The same values at a later time, which the stored row has to know so as to tell what is late. */
    CONFIRM,
    NONE;

    static final String COLUMN = Trace.PREFIX + "action";

    String sql() {
        return "'" + name() + "'";
    }

    static String isAny(Action... actions) {
        return Arrays.stream(actions).map(Action::sql).collect(joining(", ", COLUMN + " in (", ")"));
    }
}
