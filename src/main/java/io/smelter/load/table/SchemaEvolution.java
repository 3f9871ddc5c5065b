package io.smelter.load.table;

import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Adds and widens the columns of a table that has rows. */
record SchemaEvolution(Session session, StoredTable old, Validity validity) {
    /** Returns the names of the columns that it added. */
    List<String> alterTo(List<Column> columns) {
        Dialect dialect = session.dialect();
        List<String> added = new ArrayList<>();
        Map<String, String> initial = new LinkedHashMap<>();
        for (Column column : columns) {
            Optional<Column> before = old.column(column.name());
            if (before.isEmpty()) {
                session.catalog().addColumn(old.name(), column);
                added.add(column.name());
                Optional.ofNullable(validity.initialValues(Validity.END).get(column.name()))
                        .ifPresent(value -> initial.put(column.name(), value));
            } else if (!before.get().hasTypeOf(column)) {
                session.catalog().widen(old.name(), column);
            }
        }
        if (!initial.isEmpty()) {
            session.execute(dialect.update(old.name(), initial, "", Conditions.ALWAYS));
        }
        return added;
    }
}
