package io.smelter.error;

import com.google.errorprone.annotations.CompileTimeConstant;
import org.jspecify.annotations.Nullable;

/** Work that could not be done, for a reason that a user can act on. */
public class Failure extends RuntimeException {
    /** How every message about a full disk begins. */
    public static final String DISK_FULL = "The disk is full. Make room, and try again.";

    private final transient CodedMessage error;

    /** The template and its arguments are those of {@link Message#of}. */
    public Failure(ErrorCode code, @CompileTimeConstant String template, @Nullable Object... arguments) {
        this(code.with(template, arguments), null);
    }

    public Failure(CodedMessage error, @Nullable Throwable cause) {
        super(error.message().text(), cause);
        this.error = error;
    }

    /** Says whether an operating system's or an engine's message reports a full disk. */
    public static boolean saysDiskFull(@Nullable String message) {
        return String.valueOf(message)
                .matches("(?s).*(No space left on device|not enough space on the disk|[Qq]uota exceeded).*");
    }

    public CodedMessage error() {
        return error;
    }

    public ErrorCode code() {
        return error.code();
    }

    public Message message() {
        return error.message();
    }

    /** Says whether the same work may well succeed in a moment, as after a deadlock or a lost connection. */
    public boolean isTransient() {
        return getCause() instanceof Failure cause && cause.isTransient();
    }

    /** Gives the whole message, with its data. The log gets {@link #error} instead. */
    @Override
    public String getMessage() {
        return error.message().text();
    }
}
