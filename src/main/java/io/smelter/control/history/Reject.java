package io.smelter.control.history;

import org.jspecify.annotations.Nullable;

/**
 * A row that was not loaded, and why.
 *
 * @param row the whole row as JSON: an object by column, or the list of its fields if they did not match the header
 */
public record Reject(
        long runId,
        @Nullable String file,
        @Nullable Long line,
        @Nullable String column,
        @Nullable String value,
        String reason,
        @Nullable String row) {

    /** Describes the reject in a sentence, without its file and line. */
    public String describe() {
        if (column == null) {
            return "the row " + (reason.matches("(has|is|repeats|stands) .*") ? "" : "is refused: ") + reason + ".";
        }
        String shown = value == null ? "" : " '" + (value.length() > 80 ? value.substring(0, 80) + "..." : value) + "'";
        return column + shown + " " + reason + ".";
    }
}
