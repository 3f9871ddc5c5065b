package io.smelter.warehouse.sqlserver;

import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The grants and denials on a table or view, those on its columns last, because they override. */
record SqlServerPermissions(List<Permission> permissions) {
    record Permission(String state, String name, @Nullable String column, String grantee) {
        String on(TableName table) {
            return "%s %s on %s%s to %s%s"
                    .formatted(
                            state.equals("D") ? "deny" : state.equals("R") ? "revoke" : "grant",
                            name,
                            table.quoted(),
                            column == null ? "" : " (" + Names.quote(column) + ")",
                            Names.quote(grantee),
                            state.equals("W") ? " with grant option" : "");
        }
    }

    static SqlServerPermissions of(Session session, TableName table) {
        return new SqlServerPermissions(session.query(
                "select state, permission_name, col_name(major_id, minor_id), user_name(grantee_principal_id)"
                        + " from sys.database_permissions where class = 1 and major_id = object_id(?) order by minor_id",
                row -> new Permission(row.getString(1).strip(), row.getString(2), row.getString(3), row.getString(4)),
                table.quoted()));
    }

    /** Keeps only those on these columns. */
    SqlServerPermissions onColumns(List<String> columns) {
        return new SqlServerPermissions(permissions.stream()
                .filter(each -> each.column() != null && Names.contains(columns, each.column()))
                .toList());
    }

    /** Gives them to a table, except those on a column that it lacks. */
    void giveTo(Session session, TableName table, Predicate<String> hasColumn) {
        permissions.stream()
                .filter(each -> each.column() == null || hasColumn.test(each.column()))
                .forEach(each -> session.execute(each.on(table)));
    }
}
