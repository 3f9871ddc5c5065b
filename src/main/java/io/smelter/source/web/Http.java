package io.smelter.source.web;

import java.net.http.HttpClient;

/** What all of Smelter's own requests share. The client is made on first use: it takes longer than a small run. */
public final class Http {
    /** Over HTTP/2, the client would ask every plain server for an upgrade, which some answer with an error. */
    public static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Http() {}

    /** Whether a request that got this status may get a better one later. */
    public static boolean isRetryable(int status) {
        return status == 408 || status == 425 || status == 429 || status >= 500;
    }
}
