package io.smelter.load;

import io.smelter.project.Extract;
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.sql.Names;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import java.util.List;

/** Refuses a definition that the stored rows cannot follow without losing their history or their keys. */
final class Succession {
    private static final String REBUILD =
            " Change the definition back, or rebuild the table, which drops its rows and history.";

    private Succession() {}

    static void requireNoHistoryLost(Target target) {
        Table table = target.table();
        target.layout().ifPresent(was -> {
            boolean irreplaceable = was.write().equals("append")
                    || !was.versioned().isEmpty()
                    || (was.surrogateKey() != null && was.write().equals("merge"));
            if (irreplaceable
                    && (table.isFlushed()
                            || table.write() instanceof Write.View
                            || table.write() instanceof Write.Window)) {
                throw new Failure("The table was loaded with write: " + was.write()
                        + ", and has rows or keys that write: " + table.write().mode() + " would destroy." + REBUILD);
            }
        });
    }

    static void requireFollowable(Target target, Landing landing) {
        requireNoHistoryLost(target);
        if (target.startsEmpty()) {
            return;
        }
        Table table = target.table();
        String surrogateKey = table.dimension().surrogateKey();
        if (surrogateKey != null
                && target.stored().orElseThrow().column(surrogateKey).isEmpty()) {
            throw new Failure("The stored rows have no surrogate key '" + surrogateKey + "'." + REBUILD);
        }
        target.layout().ifPresent(was -> {
            if (was.surrogateKey() != null && !was.surrogateKey().equalsIgnoreCase(surrogateKey)) {
                throw new Failure("The stored rows have the surrogate key '" + was.surrogateKey()
                        + "', which new rows would lack." + REBUILD);
            }
            if ((was.surrogateKey() != null || !was.versioned().isEmpty())
                    && !sameNames(was.key(), table.rules().key())) {
                throw new Failure("The stored members are told apart by " + was.key()
                        + ", and another key would mix them up." + REBUILD);
            }
            for (String column : was.versioned()) {
                if (!table.isVersioned()
                        || (table.scd(column) != Scd.VERSIONED
                                && Column.find(landing.attributes(), column).isPresent())) {
                    throw new Failure("The stored rows have versions of '" + column
                            + "' (scd: 2), which another type would overwrite." + REBUILD);
                }
            }
            if (table.isKeylessAppend()
                    && table.extract() instanceof Extract.NewFiles
                    && target.past().files().isEmpty()
                    && !was.write().equals("append")) {
                throw new Failure("The stored rows came from files that an append would load again." + REBUILD);
            }
        });
    }

    /** Whether the stored rows are known to have been written under the present key. */
    static boolean keyIsProven(Target target) {
        return target.startsEmpty()
                || (target.isSmelters()
                        && target.layout()
                                .filter(was -> sameNames(
                                        was.key(), target.table().rules().key()))
                                .isPresent());
    }

    private static boolean sameNames(List<String> some, List<String> others) {
        return some.size() == others.size() && some.stream().allMatch(name -> Names.contains(others, name));
    }
}
