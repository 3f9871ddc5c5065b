package io.smelter.warehouse;

import static io.smelter.sql.Names.quote;

import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import java.util.List;
import java.util.Optional;

/**
 * A column of a query or a table.
 *
 * @param nativeType how the engine spells its type, which may be narrower than {@code type}: a varchar, a datetime
 */
public record Column(String name, SqlType type, String nativeType) {

    public String quoted() {
        return quote(name);
    }

    public Column named(String otherName) {
        return new Column(otherName, type, nativeType);
    }

    public boolean hasTypeOf(Column other) {
        return nativeType.equalsIgnoreCase(other.nativeType);
    }

    public static Optional<Column> find(List<Column> columns, String name) {
        return columns.stream()
                .filter(column -> column.name.equalsIgnoreCase(name))
                .findFirst();
    }

    public static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    /** Gives the quoted names, separated by commas. */
    public static String list(List<Column> columns) {
        return Names.quoteAll(names(columns));
    }
}
