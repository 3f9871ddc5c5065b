package io.smelter.api.resource;

import io.smelter.app.Page;
import jakarta.ws.rs.core.UriInfo;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list, as the API serves it.
 *
 * @param next the path and query of the next page; null on the last
 */
public record Listing<T>(List<T> items, @Nullable String next) {

    /** Adds the link to the next page, which is the request's own URL with a new cursor parameter. */
    static <T> Listing<T> of(Page<T> page, UriInfo request, String cursorName) {
        if (page.next() == null) {
            return new Listing<>(page.items(), null);
        }
        URI next = request.getRequestUriBuilder()
                .replaceQueryParam(cursorName, page.next())
                .build();
        return new Listing<>(page.items(), next.getRawPath() + "?" + next.getRawQuery());
    }
}
