package io.smelter.source;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.NameLimit;
import io.smelter.sql.Names;
import io.smelter.warehouse.Dialect;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns the names that a source gives its columns into names that a table can have. */
public final class SourceNames {
    private SourceNames() {}

    /** Gives the limit to which undeclared columns' names are shortened in this warehouse. */
    public static NameLimit limit(Dialect warehouse) {
        OptionalInt bytes = warehouse.capabilities().maxNameBytes();
        return new NameLimit(bytes.orElse(Names.MAX_LENGTH), bytes.isPresent());
    }

    /** Numbers the names that repeat an earlier one in any letter case: amount, amount_2. A number that is taken is skipped. */
    public static List<String> distinct(List<String> names) {
        Set<String> taken = names.stream().map(Names::fold).collect(Collectors.toCollection(HashSet::new));
        Set<String> seen = new HashSet<>();
        List<String> distinct = new ArrayList<>();
        for (String name : names) {
            String free = name;
            if (!seen.add(fold(name))) {
                for (int number = 2; !taken.add(fold(free)); number++) {
                    free = name + "_" + number;
                }
            }
            distinct.add(free);
        }
        return distinct;
    }
}
