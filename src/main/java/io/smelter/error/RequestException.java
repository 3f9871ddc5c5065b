package io.smelter.error;

/**
 * A request that cannot be met as it stands. The message says what to change. Every role sees it whole, so it quotes
 * only the request and the project.
 */
public final class RequestException extends RuntimeException {

    private final ErrorCode code;

    public RequestException(ErrorCode code, String message) {
        super(message);
        this.code = code;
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
