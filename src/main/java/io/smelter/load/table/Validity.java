package io.smelter.load.table;

import io.smelter.project.Table;
import io.smelter.project.ValidityColumns;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Writes the SQL for a table's validity columns, under the names that its definition gives them. A {@code row} is an alias
 * with its dot, or nothing.
 */
public record Validity(Table table, Dialect dialect) {
    public static final TypedValue BEGINNING = new TypedValue(SqlType.TIMESTAMP, LocalDateTime.of(1900, 1, 1, 0, 0));

    /** The end of a current version, unless a user's table has another. */
    static final TypedValue END = new TypedValue(SqlType.TIMESTAMP, LocalDateTime.of(9999, 12, 31, 0, 0));

    /** With no flag, a version is current if it ends this late. East of Greenwich, 9999-12-31 starts a day earlier in UTC. */
    private static final TypedValue EARLIEST_END =
            new TypedValue(SqlType.TIMESTAMP, LocalDateTime.of(9999, 12, 30, 0, 0));

    /** Writes the end of a current version. A driver reads {@code infinity} as a year past 9999. */
    public String openEnd(TypedValue end) {
        return end.value() instanceof LocalDateTime time && time.getYear() > 9999
                ? dialect.cast(dialect.text("infinity"), SqlType.TIMESTAMP)
                : dialect.literal(end);
    }

    public ValidityColumns names() {
        return table.dimension().validity();
    }

    public String from() {
        return quoted(names().validFrom());
    }

    public String to() {
        return quoted(names().validTo());
    }

    private String quoted(String name) {
        return dialect.quote(table.target(), name);
    }

    public String isCurrent(String row) {
        String flag = names().isCurrent();
        return flag == null
                ? row + to() + " >= " + dialect.literal(EARLIEST_END)
                : row + quoted(flag) + " = " + dialect.truth(true);
    }

    public String isDeleted(String row, boolean value) {
        return row + quoted(names().isDeleted()) + " = " + dialect.truth(value);
    }

    /** Gives a condition for the latest row of each key. Only that row is ever flagged as deleted. */
    public String isLatest(boolean flagsDeletes) {
        return !table.isVersioned()
                ? Conditions.ALWAYS
                : flagsDeletes ? "(" + isCurrent("") + " or " + isDeleted("", true) + ")" : isCurrent("");
    }

    /** Gives the assignment of the current flag, or none if the table has no such column. */
    public Map<String, String> settingCurrent(String value) {
        String flag = names().isCurrent();
        return flag == null ? Map.of() : Map.of(flag, value);
    }

    public Map<String, String> settingDeleted(boolean value) {
        return Map.of(names().isDeleted(), dialect.truth(value));
    }

    /** Gives the columns that the table needs. */
    List<Column> columns(boolean flagsDeletes) {
        List<Column> columns = new ArrayList<>();
        if (table.isVersioned()) {
            columns.add(column(names().validFrom(), SqlType.TIMESTAMP));
            columns.add(column(names().validTo(), SqlType.TIMESTAMP));
            Optional.ofNullable(names().isCurrent()).ifPresent(flag -> columns.add(column(flag, SqlType.BOOLEAN)));
        }
        if (flagsDeletes) {
            columns.add(column(names().isDeleted(), SqlType.BOOLEAN));
        }
        return columns;
    }

    private Column column(String name, SqlType type) {
        return dialect.column(dialect.identifier(name), type);
    }

    /** Gives the columns' values in a key's first row, by their names in any letter case. */
    Map<String, String> initialValues(TypedValue end) {
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        values.put(names().validFrom(), dialect.literal(BEGINNING));
        values.put(names().validTo(), openEnd(end));
        values.putAll(settingCurrent(dialect.truth(true)));
        values.putAll(settingDeleted(false));
        return values;
    }
}
