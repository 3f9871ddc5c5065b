package io.smelter.error;

import org.jspecify.annotations.Nullable;

/** Work that could not be done, for a reason that its message gives in a sentence a user can act on. */
public class Failure extends RuntimeException {
    /** How every message about a full disk begins. */
    public static final String DISK_FULL = "The disk is full. Make room, and try again.";

    public Failure(String sentence) {
        super(sentence);
    }

    public Failure(String sentence, @Nullable Throwable cause) {
        super(sentence, cause);
    }

    /** Whether an operating system's or an engine's message says that a disk is full. */
    public static boolean saysDiskFull(@Nullable String message) {
        return String.valueOf(message)
                .matches("(?s).*(No space left on device|not enough space on the disk|[Qq]uota exceeded).*");
    }

    /** Whether the same work may well succeed in a moment: a deadlock, or a lost connection. */
    public boolean isTransient() {
        return getCause() instanceof Failure cause && cause.isTransient();
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
