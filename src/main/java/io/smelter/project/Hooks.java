package io.smelter.project;

import java.util.List;
import java.util.stream.Stream;

/** The user's statements that run in a load's transaction, before its rows are read and after they are written. */
public record Hooks(List<UserSql> before, List<UserSql> after) {
    public List<UserSql> all() {
        return Stream.concat(before.stream(), after.stream()).toList();
    }

    public boolean isAny() {
        return !all().isEmpty();
    }
}
