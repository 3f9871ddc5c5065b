package io.smelter.load.table;

import io.smelter.project.Table;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Creates the indexes of a table that Smelter made: on its key, on its surrogate key, and those that it declares. */
public final class Indexes {
    private Indexes() {}

    public static void ensure(Target target, ColumnMapping mapping) {
        if (!target.isMadeBySmelter()) {
            return;
        }
        Table table = target.table();
        // The names take the table's letter case, which matters in a case-sensitive database.
        UnaryOperator<List<String>> inStoredCase =
                names -> names.stream().map(name -> mapping.column(name).name()).toList();
        List<List<String>> indexes = Stream.concat(
                        table.storage().indexes().stream(),
                        Stream.ofNullable(table.dimension().surrogateKey()).map(List::of))
                .map(inStoredCase)
                .toList();
        target.catalog()
                .index(
                        target.name(),
                        inStoredCase.apply(table.rules().key()),
                        indexes,
                        table.storage().columnstore());
    }
}
