package io.smelter.warehouse.sqlserver;

import static io.smelter.sql.Names.quote;

import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.warehouse.ForeignKey;
import io.smelter.warehouse.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads SQL Server's foreign keys, each with the statements that make it again. */
record SqlServerForeignKeys(Session session) {
    List<ForeignKey> to(TableName parent) {
        return List.copyOf(find("referenced", parent).keySet());
    }

    /** Gives a table's own foreign keys, each with its columns there. */
    Map<ForeignKey, List<String>> from(TableName child) {
        return find("parent", child);
    }

    /** The catalog calls the table that has a key its parent, and the table that it points at the referenced one. */
    private Map<ForeignKey, List<String>> find(String side, TableName table) {
        record Constraint(long id, String name, TableName child, TableName parent, String actions, boolean disabled) {}
        // With locks, this scan would wait for every load that is creating a table. No other load alters these keys.
        List<Constraint> constraints = session.query(
                "select object_id, name, object_schema_name(parent_object_id), object_name(parent_object_id),"
                        + " delete_referential_action, update_referential_action, is_not_for_replication, is_disabled,"
                        + " object_schema_name(referenced_object_id), object_name(referenced_object_id)"
                        + " from sys.foreign_keys with (nolock) where " + side
                        + "_object_id = object_id(?) order by name",
                row -> new Constraint(
                        row.getLong(1),
                        row.getString(2),
                        new TableName(row.getString(3), row.getString(4)),
                        new TableName(row.getString(9), row.getString(10)),
                        action("delete", row.getInt(5))
                                + action("update", row.getInt(6))
                                + (row.getBoolean(7) ? " not for replication" : ""),
                        row.getBoolean(8)),
                table.quoted());
        Map<ForeignKey, List<String>> keys = new LinkedHashMap<>();
        for (Constraint key : constraints) {
            List<String> columns = keyColumns(key.id(), "parent");
            String alter = "alter table " + key.child().quoted();
            String add = alter + (key.disabled() ? " with nocheck" : " with check") + " add constraint "
                    + quote(key.name())
                    + " foreign key (" + Names.quoteAll(columns) + ") references "
                    + key.parent().quoted() + " ("
                    + Names.quoteAll(keyColumns(key.id(), "referenced")) + ")" + key.actions();
            List<String> restore =
                    key.disabled() ? List.of(add, alter + " nocheck constraint " + quote(key.name())) : List.of(add);
            keys.put(new ForeignKey(key.name(), key.child(), key.parent(), restore), columns);
        }
        return keys;
    }

    private List<String> keyColumns(long constraint, String side) {
        return session.query(
                ("select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.%1$s_object_id"
                                + " and c.column_id = k.%1$s_column_id where k.constraint_object_id = ? order by k.constraint_column_id")
                        .formatted(side),
                row -> row.getString(1),
                constraint);
    }

    private static String action(String event, int code) {
        return code == 0
                ? ""
                : " on " + event + " "
                        + List.of("cascade", "set null", "set default").get(code - 1);
    }
}
