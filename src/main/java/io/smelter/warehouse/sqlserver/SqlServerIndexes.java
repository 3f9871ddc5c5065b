package io.smelter.warehouse.sqlserver;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.Hashes;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The indexes that Smelter keeps on a SQL Server table. Each is named by a hash of its definition. */
record SqlServerIndexes(Session session, TableName table) {
    /** The key's index is not unique: the collation would call keys equal that Smelter tells apart. */
    void keepJust(List<String> key, List<List<String>> indexes, boolean columnstore) {
        Map<String, String> wanted = new LinkedHashMap<>();
        BiConsumer<String, List<String>> want = (kind, columns) -> {
            String on = " on " + table.quoted() + (columns.isEmpty() ? "" : " (" + Names.quoteAll(columns) + ")");
            String name = "smelter_" + Hashes.of(fold(kind + on)).substring(0, 8);
            wanted.put(name, "create " + kind + " index " + name + on);
        };
        if (columnstore) {
            want.accept("clustered columnstore", List.of());
        }
        if (!key.isEmpty()) {
            want.accept(columnstore ? "nonclustered" : "clustered", key);
        }
        indexes.forEach(columns -> want.accept("nonclustered", columns));
        for (String name : session.query(
                "select left(name, 16) from sys.indexes where object_id = object_id(?) and left(name, 8) = 'smelter_'",
                row -> row.getString(1),
                table.quoted())) {
            if (wanted.remove(name) == null) {
                session.execute("drop index " + name + " on " + table.quoted());
            }
        }
        wanted.values().forEach(session::execute);
    }
}
