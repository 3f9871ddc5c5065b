package io.smelter.app;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One page of a list.
 *
 * @param next the cursor that gets the following part; null after the last
 */
public record Page<T>(List<T> items, @Nullable String next) {

    /** Makes a page from up to {@code limit + 1} items. The extra item only shows that there is a next page. */
    static <T> Page<T> of(List<T> found, int limit, Function<T, Long> cursorAfter) {
        return found.size() <= limit
                ? new Page<>(found, null)
                : new Page<>(found.subList(0, limit), String.valueOf(cursorAfter.apply(found.get(limit - 1))));
    }
}
