package io.smelter.warehouse;

import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import org.jspecify.annotations.Nullable;

/** An error from an engine or its driver. The transaction that met it is dead, whatever {@code commit} would say. */
public final class SqlFailure extends Failure {
    private int line;
    private int character;
    private final boolean isTransient;
    private String statement = "";

    public SqlFailure(CodedMessage error, int line, boolean isTransient, @Nullable Throwable cause) {
        super(error, cause);
        this.line = line;
        this.isTransient = isTransient;
    }

    /** Makes an error of an engine's own words. They may quote data, so the form without data has the code's meaning. */
    public static CodedMessage quoting(ErrorCode code, String words) {
        return new CodedMessage(
                code,
                new Message(
                        words.matches("(?s).*[.?!]") ? words : words + ".", code.meaning() + " " + Message.WITHHELD));
    }

    /** Gives the line of the statement that the engine blames, or 0. */
    public int line() {
        return line;
    }

    /** Blames a character of the statement, counted from 1, for an engine that names no line. */
    public SqlFailure atCharacter(int position) {
        character = position;
        return this;
    }

    SqlFailure of(String sql) {
        statement = sql;
        if (character > 0) {
            line = 1
                    + (int) sql.codePoints()
                            .limit(character - 1L)
                            .filter(c -> c == '\n')
                            .count();
        }
        return this;
    }

    /** Gives the line that the engine blames, counted in a part of the statement, or 0 if it is not in that part. */
    public int lineIn(String part) {
        int start = statement.indexOf(part);
        long inPart = line
                - statement
                        .chars()
                        .limit(Math.max(start, 0))
                        .filter(c -> c == '\n')
                        .count();
        return start >= 0 && inPart >= 1 && inPart <= part.lines().count() ? (int) inPart : 0;
    }

    @Override
    public boolean isTransient() {
        return isTransient;
    }
}
