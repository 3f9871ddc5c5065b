package io.smelter.project;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The surrogate keys of a dimension's placeholder members: {@code members}. Where one is absent, the dimension has no such
 * row, and facts get null in its place.
 */
public record Members(@Nullable Long unknown, @Nullable Long corrupt) {
    public static final Members DEFAULT = new Members(-1L, -2L);

    public List<Long> keys() {
        return Stream.of(unknown, corrupt).filter(Objects::nonNull).toList();
    }
}
