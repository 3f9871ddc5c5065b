package io.smelter.load.stage;

import io.smelter.source.Trace;
import java.util.Arrays;

/** What validation decides about a row. */
public enum Verdict {
    ACCEPTED(0),
    FILTERED(1),
    REJECTED(2),
    SUPERSEDED(3),
    /** The row has the key of an accepted row, and nothing says which of them is the later. */
    TIED(4);

    public static final String COLUMN = Trace.PREFIX + "verdict";

    private final int code;

    Verdict(int code) {
        this.code = code;
    }

    static Verdict of(int code) {
        return Arrays.stream(values())
                .filter(verdict -> verdict.code == code)
                .findFirst()
                .orElseThrow();
    }

    /** Gives a SQL condition for the rows with this verdict. */
    public String condition() {
        return COLUMN + " = " + code;
    }

    public String sql() {
        return String.valueOf(code);
    }
}
