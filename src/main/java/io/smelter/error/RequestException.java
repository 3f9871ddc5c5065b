package io.smelter.error;

/** A request that cannot be met as it stands. The message says what to change. */
public final class RequestException extends RuntimeException {
    public enum Kind {
        INVALID,
        NOT_FOUND,
        CONFLICT,
        TOO_LARGE,
        UNSUPPORTED,
        BUSY,
        UNAVAILABLE
    }

    private final Kind kind;

    public RequestException(Kind kind, String sentence) {
        super(sentence);
        this.kind = kind;
    }

    public static RequestException invalid(String sentence) {
        return new RequestException(Kind.INVALID, sentence);
    }

    public static RequestException notFound(String sentence) {
        return new RequestException(Kind.NOT_FOUND, sentence);
    }

    public Kind kind() {
        return kind;
    }
}
