package io.smelter.warehouse;

import org.jspecify.annotations.Nullable;

/** An error from an engine or its driver. The transaction that met it is dead, whatever {@code commit} would say. */
public final class SqlFailure extends Failure {
    private final int line;
    private final boolean isTransient;

    public SqlFailure(String message, int line, boolean isTransient, @Nullable Throwable cause) {
        super(message.matches("(?s).*[.?!]") ? message : message + ".", cause);
        this.line = line;
        this.isTransient = isTransient;
    }

    boolean isDiskFull() {
        return getMessage().startsWith(DISK_FULL);
    }

    /** The line of the statement that the engine blames, or 0. */
    public int line() {
        return line;
    }

    @Override
    public boolean isTransient() {
        return isTransient;
    }
}
