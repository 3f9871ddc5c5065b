package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.Trace;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Finds the names of a source's columns that no table of the warehouse can have. */
final class SourceNames {
    private SourceNames() {}

    /** Gives the names in their order, with a new one for each that is unusable: {@code id, ID} becomes {@code id, ID_2}. */
    static List<String> usable(List<String> names) {
        Set<String> taken = names.stream().map(Names::fold).collect(Collectors.toCollection(HashSet::new));
        Set<String> seen = new HashSet<>();
        List<String> usable = new ArrayList<>();
        for (String name : names) {
            String stem = isReserved(name) ? "column" + name : name;
            String free = stem;
            if (!seen.add(fold(name)) || isReserved(name)) {
                for (int number = 2; !taken.add(fold(free)); number++) {
                    free = stem + "_" + number;
                }
            }
            usable.add(free);
        }
        return usable;
    }

    private static boolean isReserved(String name) {
        return name.isEmpty() || fold(name).startsWith(Trace.PREFIX);
    }

    /** Asks for a rename, since a name that Smelter chose by position would move to another column if their order changed. */
    static void requireUsable(List<String> names, UnaryOperator<String> quoting) {
        List<String> usable = usable(names);
        for (int i = 0; i < names.size(); i++) {
            String name = names.get(i);
            if (name.equals(usable.get(i))) {
                continue;
            }
            String example = (name.isEmpty() ? "…" : quoting.apply(name)) + " as " + quoting.apply(usable.get(i));
            if (isReserved(name)) {
                throw new Failure(
                        ErrorCode.MALFORMED_INPUT,
                        "Column {} has no name, or one that starts with {}. List the columns in a 'query', and rename it: {}",
                        i + 1,
                        safe(Trace.PREFIX),
                        safe(example));
            }
            String first = names.stream()
                    .filter(other -> fold(other).equals(fold(name)))
                    .findFirst()
                    .orElseThrow();
            throw new Failure(
                    ErrorCode.DUPLICATE_COLUMN,
                    "The columns '{}' and '{}' would have the same name in the warehouse, which ignores letter case. List the columns in a 'query', and rename one: {}",
                    safe(first),
                    safe(name),
                    safe(example));
        }
    }
}
