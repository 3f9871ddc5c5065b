package io.smelter.load.table;

import io.smelter.project.Table;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.StoredTable;
import java.util.List;
import java.util.stream.Stream;

/** Gives the order in which a table's rows are paged. Rows that tied could appear on two pages, or on none. */
public final class RowOrder {
    private RowOrder() {}

    /** Gives the quoted key, validity and surrogate key columns, as far as the stored table has them. */
    public static List<String> of(Table table, StoredTable stored) {
        return Stream.of(
                        table.rules().key().stream(),
                        table.isVersioned()
                                ? Stream.of(
                                        table.dimension().validity().validFrom(),
                                        table.dimension().validity().validTo())
                                : Stream.<String>empty(),
                        Stream.ofNullable(table.dimension().surrogateKey()))
                .flatMap(names -> names)
                .flatMap(name -> stored.column(name).stream())
                .map(Column::quoted)
                .toList();
    }
}
