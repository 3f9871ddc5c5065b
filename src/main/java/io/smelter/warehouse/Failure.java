package io.smelter.warehouse;

import org.jspecify.annotations.Nullable;

/** Work that could not be done, for a reason that its message gives in a sentence a user can act on. */
public class Failure extends RuntimeException {
    public Failure(String sentence) {
        super(sentence);
    }

    public Failure(String sentence, @Nullable Throwable cause) {
        super(sentence, cause);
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
