package io.smelter.source.draft;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.yaml.YamlText;
import io.smelter.source.jdbc.Inventory;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Drafts the tables of a database. Their columns keep the source's types, so a draft declares few or none. */
public record DatabaseDrafter(String connection, Inventory inventory) {

    /**
     * Gives the tables and views that the patterns match, or every table if there are no patterns.
     *
     * @param patterns names with or without their schema, in which * stands for anything
     */
    public List<Inventory.Entry> chosen(List<String> patterns) {
        List<Inventory.Entry> all = inventory.tables();
        if (patterns.isEmpty()) {
            return all.stream().filter(table -> !table.isView()).toList();
        }
        return patterns.stream()
                .flatMap(pattern -> matching(all, pattern).stream())
                .distinct()
                .toList();
    }

    private List<Inventory.Entry> matching(List<Inventory.Entry> all, String pattern) {

        List<Inventory.Entry> found = all.stream()
                .filter(table -> Names.matches(pattern, table.toString()) || Names.matches(pattern, table.name()))
                .toList();
        if (found.isEmpty()) {
            throw new Failure(
                    ErrorCode.UNKNOWN_OBJECT,
                    "The connection '{}' has no table '{}'.{}",
                    safe(connection),
                    safe(pattern),
                    safe(Names.hint(pattern, all.stream().map(Object::toString).toList())));
        }
        return found;
    }

    public Draft draft(Inventory.Entry table) {
        List<Column> columns = inventory.columns(table);
        Map<String, String> source = new LinkedHashMap<>();
        source.put("connection", YamlText.value(connection));
        source.put("table", YamlText.value(inventory.quotedName(table)));
        return new Draft(
                "",
                source,
                columns.stream()
                        .flatMap(column -> declaration(table, column).stream())
                        .toList(),
                0,
                List.of(),
                new Suggestions(inventory.primaryKey(table), "This is the source's primary key.", cursor(columns)));
    }

    private Optional<DraftColumn> declaration(Inventory.Entry table, Column column) {
        return inventory
                .neededType(table, column)
                .map(type -> DraftColumn.of(column.name(), type)
                        .withComment("The source states no precision. This holds its present values."));
    }

    /** Suggests a cursor, preferably a rowversion, which SQL Server's driver calls timestamp. */
    private static Optional<String> cursor(List<Column> columns) {
        return columns.stream()
                .filter(column -> column.type().is(SqlType.Kind.BINARY)
                        && column.nativeType().matches("(?i)timestamp|rowversion"))
                .map(Column::name)
                .findFirst()
                .or(() -> Suggestions.cursorAmong(columns.stream()
                        .map(column -> DraftColumn.of(column.name(), column.type()))
                        .toList()));
    }
}
