package io.smelter.source.web;

import java.net.http.HttpClient;

/**
 * The client for all of Smelter's own requests. It is made on first use, because that takes longer than a small run.
 */
public final class Http {
    /** It uses HTTP/1.1. With HTTP/2 it would ask every plain-HTTP server for an upgrade, which makes some fail. */
    public static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Http() {}

    /** Says whether a request that got this status may succeed later. */
    public static boolean isRetryable(int status) {
        return status == 408 || status == 425 || status == 429 || status >= 500;
    }
}
