package io.smelter.warehouse.sqlserver;

import static io.smelter.sql.Names.quote;

import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.warehouse.ForeignKey;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.List;

/** Reads SQL Server's foreign keys, each with the statements that make it again. */
record SqlServerForeignKeys(Session session) {
    List<ForeignKey> to(TableName parent) {
        record Constraint(long id, String name, TableName child, String actions, boolean disabled) {}
        // With locks, this scan would wait for every load that is creating a table. No other load alters these keys.
        List<Constraint> constraints = session.query(
                "select object_id, name, object_schema_name(parent_object_id), object_name(parent_object_id),"
                        + " delete_referential_action, update_referential_action, is_not_for_replication, is_disabled"
                        + " from sys.foreign_keys with (nolock) where referenced_object_id = object_id(?) order by name",
                row -> new Constraint(
                        row.getLong(1),
                        row.getString(2),
                        new TableName(row.getString(3), row.getString(4)),
                        action("delete", row.getInt(5))
                                + action("update", row.getInt(6))
                                + (row.getBoolean(7) ? " not for replication" : ""),
                        row.getBoolean(8)),
                parent.quoted());
        List<ForeignKey> keys = new ArrayList<>();
        for (Constraint key : constraints) {
            String alter = "alter table " + key.child().quoted();
            String add = alter + (key.disabled() ? " with nocheck" : " with check") + " add constraint "
                    + quote(key.name())
                    + " foreign key (" + keyColumns(key.id(), "parent") + ") references " + parent.quoted() + " ("
                    + keyColumns(key.id(), "referenced") + ")" + key.actions();
            List<String> restore =
                    key.disabled() ? List.of(add, alter + " nocheck constraint " + quote(key.name())) : List.of(add);
            keys.add(new ForeignKey(key.name(), key.child(), parent, restore));
        }
        return keys;
    }

    private String keyColumns(long constraint, String side) {
        return Names.quoteAll(session.query(
                ("select c.name from sys.foreign_key_columns k join sys.columns c on c.object_id = k.%1$s_object_id"
                                + " and c.column_id = k.%1$s_column_id where k.constraint_object_id = ? order by k.constraint_column_id")
                        .formatted(side),
                row -> row.getString(1),
                constraint));
    }

    private static String action(String event, int code) {
        return code == 0
                ? ""
                : " on " + event + " "
                        + List.of("cascade", "set null", "set default").get(code - 1);
    }
}
