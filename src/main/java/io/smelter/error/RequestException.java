package io.smelter.error;

/**
 * A request that cannot be met as it stands. The message says what to change. Every role sees it whole, so it quotes
 * only the request and the project.
 */
public final class RequestException extends RuntimeException {
    // TRANSITIONAL
    public enum Kind {
        CONFLICT,
        BUSY,
        UNAVAILABLE
    }

    private final ErrorCode code;

    public RequestException(ErrorCode code, String message) {
        super(message);
        this.code = code;
    }

    // TRANSITIONAL
    public RequestException(Kind kind, String message) {
        this(ErrorCode.valueOf(kind.name()), message);
    }

    public static RequestException invalid(String message) {
        return new RequestException(ErrorCode.INVALID_REQUEST, message);
    }

    public static RequestException notFound(String message) {
        return new RequestException(ErrorCode.NOT_FOUND, message);
    }

    public ErrorCode code() {
        return code;
    }
}
