package io.smelter.warehouse.sqlserver;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.BulkLoader;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Loads by bulk copy. That fills only columns of the very type that is sent, so for any other the rows go to a temporary
 * table first, and an insert converts them. A UUID is sent as text.
 */
record SqlServerBulkLoader(Session session) implements BulkLoader {
    @Override
    public long load(String table, List<Column> columns, Rows rows) {
        List<Column> sent = columns.stream()
                .map(column -> session.dialect()
                        .column(column.name(), column.type().is(SqlType.Kind.UUID) ? SqlType.text(36) : column.type()))
                .toList();
        if (IntStream.range(0, columns.size()).allMatch(i -> columns.get(i).hasTypeOf(sent.get(i)))) {
            return new BulkCopy(session, columns, rows).into(table);
        }
        Catalog catalog = session.catalog();
        String temporary = catalog.createTemporary(sent);
        new BulkCopy(session, sent, rows).into(temporary);
        long inserted = catalog.insert(table, new Relation(session, Query.allOf(temporary), sent));
        catalog.dropTemporary(temporary);
        return inserted;
    }
}
