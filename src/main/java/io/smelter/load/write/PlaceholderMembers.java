package io.smelter.load.write;

import static java.util.stream.Collectors.joining;

import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Inserter;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Target;
import io.smelter.project.Table;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Maintains a dimension's members -1 (Unknown) and -2 (Corrupt), which facts point at when they have no real member.
 */
public record PlaceholderMembers(Session session, Target target, ColumnMapping mapping, Inserter inserter) {

    /** Inserts the two members or updates their labels, and says whether it updated any. */
    public boolean ensure() {
        String key = target.table().dimension().surrogateKey();
        if (key == null) {
            return false;
        }
        List<Long> present = session.query(
                "select " + target.quote(key) + " from " + target.quoted() + " where "
                        + target.quote(key) + " between " + SystemColumns.CORRUPT + " and "
                        + SystemColumns.UNKNOWN,
                row -> row.getLong(1));
        List<Column> columns = Stream.concat(Stream.of(mapping.column(key)), mapping.writtenColumns().stream())
                .distinct()
                .toList();
        long relabelled = 0;
        for (int member : List.of(SystemColumns.UNKNOWN, SystemColumns.CORRUPT)) {
            Map<String, String> values = new LinkedHashMap<>();
            columns.forEach(column -> values.put(column.name(), value(column, member, key)));
            if (!present.contains((long) member)) {
                String row = values.entrySet().stream()
                        .map(value -> value.getValue() + " as " + target.quote(value.getKey()))
                        .collect(joining(", ", "select ", ""));
                inserter.insert(new Relation(session, Query.of(row), columns));
            } else if (target.wasAltered()) {
                // A column that is new needs its labels too.
                String differs = Conditions.any(columns.stream()
                        .map(column ->
                                session.dialect().differs(column.quoted(), value(column, member, key), column.type())));
                relabelled += session.execute(inserter.stamp()
                        .update(target, values, "", target.quote(key) + " = " + member + " and " + differs));
            }
        }
        return relabelled > 0;
    }

    private String value(Column column, int member, String surrogateKey) {
        Dialect dialect = session.dialect();
        Table table = target.table();
        String name = column.name();
        if (name.equalsIgnoreCase(surrogateKey) || table.lookup(name).isPresent()) {
            return String.valueOf(member);
        }
        SqlType type = mapping.conversion(name).to().type();
        String label = member == SystemColumns.UNKNOWN ? "Unknown" : "Corrupt";
        boolean nullable = target.stored()
                .filter(stored -> stored.notNull().contains(name))
                .isEmpty();
        if (nullable
                && !(type.isText()
                        && !table.rules().isKey(name)
                        && type.holds(SqlType.text(SystemColumns.LONGEST_LABEL)))) {
            return dialect.tryCast("null", column, column);
        }
        return switch (type.kind()) {
            case TEXT ->
                dialect.text(label.substring(
                        0,
                        type.size() == 0
                                ? SystemColumns.LONGEST_LABEL
                                : Math.min(type.size(), SystemColumns.LONGEST_LABEL)));
            case DATE, TIMESTAMP, TIMESTAMPTZ -> dialect.cast(dialect.text("1900-01-01"), type);
            case TIME -> dialect.cast(dialect.text("00:00:00"), type);
            case UUID -> dialect.literal(new TypedValue(type, new UUID(0, -member)));
            case BINARY -> dialect.literal(new TypedValue(type, new byte[] {(byte) member}));
            // These cannot be negative.
            case TINYINT, BOOLEAN -> dialect.cast("0", type);
            default -> dialect.cast(String.valueOf(member), type);
        };
    }
}
