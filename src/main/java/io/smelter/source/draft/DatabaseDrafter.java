package io.smelter.source.draft;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.StampColumns;
import io.smelter.project.yaml.YamlText;
import io.smelter.source.jdbc.Inventory;
import io.smelter.source.jdbc.ValueSurvey;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Drafts the tables of a database. Their columns keep the source's types, so a draft declares few or none. */
public record DatabaseDrafter(String connection, Inventory inventory) {

    /**
     * Gives the tables and views that the patterns match, or every table if there are no patterns. A partition is given only
     * by its full name, since its table has its rows.
     *
     * @param patterns names with or without their schema, in which * stands for anything
     */
    public List<Inventory.Entry> chosen(List<String> patterns) {
        List<Inventory.Entry> all = inventory.tables();
        if (patterns.isEmpty()) {
            return all.stream()
                    .filter(table -> !table.isView() && !table.isPartition())
                    .toList();
        }
        return patterns.stream()
                .flatMap(pattern -> matching(all, pattern).stream())
                .distinct()
                .toList();
    }

    private List<Inventory.Entry> matching(List<Inventory.Entry> all, String pattern) {

        List<Inventory.Entry> found = all.stream()
                .filter(table -> Names.matches(pattern, table.toString()) || Names.matches(pattern, table.name()))
                .filter(table -> !table.isPartition() || !pattern.contains("*"))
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
        List<Column> own = inventory.columns(table);
        List<String> names = Inventory.usableNames(own);
        boolean isRenamed = !names.equals(Column.names(own));
        Map<String, String> source = new LinkedHashMap<>();
        source.put("connection", YamlText.value(connection));
        source.put(
                isRenamed ? "query" : "table",
                YamlText.value(isRenamed ? inventory.renamingQuery(table, own) : inventory.quotedName(table)));
        Map<String, ValueSurvey> surveys = inventory.survey(table, own);
        List<DraftColumn> declared = new ArrayList<>();
        List<Column> undeclared = new ArrayList<>();
        for (int i = 0; i < own.size(); i++) {
            Column column = own.get(i).named(names.get(i));
            Optional<DraftColumn> declaration = Optional.ofNullable(
                            surveys.get(own.get(i).name()))
                    .flatMap(survey -> declaration(column, survey))
                    // Undeclared, a column with the name of one of Smelter's stamps would be left out.
                    .or(() -> Optional.of(DraftColumn.of(column.name(), column.type()))
                            .filter(stamp -> StampColumns.include(stamp.name())));
            declaration.ifPresent(declared::add);
            // The source filters by a cursor before any rule applies, so a column that needs one cannot be it.
            if (declaration.isEmpty()) {
                undeclared.add(column);
            }
        }
        List<String> key = inventory.primaryKey(table).stream()
                .map(name -> Column.names(own).contains(name)
                        ? names.get(Column.names(own).indexOf(name))
                        : name)
                .toList();
        return new Draft(
                "",
                source,
                declared,
                0,
                isRenamed
                        ? List.of("The query renames columns whose names the warehouse cannot keep or tell apart.")
                        : List.of(),
                new Suggestions(key, "This is the source's primary key.", cursor(undeclared)));
    }

    /** Declares a column whose own type would reject some of its values. */
    private static Optional<DraftColumn> declaration(Column column, ValueSurvey survey) {
        return survey.reasonForText()
                .map(reason -> DraftColumn.of(column.name(), SqlType.TEXT)
                        .withComment("A value " + reason
                                + ". To load such values as null, use another type with on_invalid: set_null."))
                .or(() -> survey.zeroDate()
                        .map(zero -> new DraftColumn(
                                column.name(),
                                column.type(),
                                List.of(zero),
                                null,
                                "The zero date stands for no date.")))
                .or(() -> survey.otherDecimal()
                        .map(type -> DraftColumn.of(column.name(), type)
                                .withComment("The source states no precision. This holds its present values.")));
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
