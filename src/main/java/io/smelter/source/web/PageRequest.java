package io.smelter.source.web;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/** What is sent for one page: a POST if it has a body, and else a GET. It may hold secrets. */
record PageRequest(URI url, @Nullable String body) {
    PageRequest to(URI other) {
        return new PageRequest(other, body);
    }

    @Override
    public String toString() {
        return "a request";
    }
}
