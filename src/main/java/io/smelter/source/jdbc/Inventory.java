package io.smelter.source.jdbc;

import io.smelter.project.Settings;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.math.BigDecimal;
import java.sql.*;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** What a source database says of its own tables. */
public final class Inventory implements AutoCloseable {

    private static final List<String> OWN_SCHEMAS = List.of("sys", "information_schema", "pg_catalog");

    /**
     * A table or a view.
     *
     * @param schema empty where the database has none
     */
    public record Entry(String schema, String name, boolean isView) {

        @Override
        public String toString() {
            return schema.isEmpty() ? name : schema + "." + name;
        }
    }

    private final SourceErrors faults;
    private final SourceConnection remote;

    public Inventory(Settings.Connection connection, Session cancellable) {
        this.faults = new SourceErrors(connection);
        this.remote = new SourceConnection(connection, cancellable);
    }

    public List<Entry> tables() {
        List<Entry> tables = new ArrayList<>();
        try {
            DatabaseMetaData catalog = remote.metadata();
            try (ResultSet rows = catalog.getTables(catalog.getConnection().getCatalog(), null, "%", null)) {
                while (rows.next()) {
                    String schema = Objects.requireNonNullElse(rows.getString("TABLE_SCHEM"), "");
                    String name = rows.getString("TABLE_NAME");
                    String type = String.valueOf(rows.getString("TABLE_TYPE"));
                    if (type.matches("(BASE |PARTITIONED |FOREIGN )?TABLE|(MATERIALIZED )?VIEW")
                            && !Names.contains(OWN_SCHEMAS, schema)) {
                        tables.add(new Entry(schema, name, type.endsWith("VIEW")));
                    }
                }
            }
        } catch (SQLException e) {
            throw faults.unreadable(e);
        }
        return tables.stream().sorted(Comparator.comparing(Entry::toString)).toList();
    }

    /** As the database's SQL names it, whatever its letter case, and be it a reserved word or not. */
    public String quotedName(Entry table) {
        return (table.schema().isEmpty() ? "" : remote.quote(table.schema()) + ".") + remote.quote(table.name());
    }

    public List<Column> columns(Entry table) {
        return remote.describe(Query.allOf(quotedName(table)), List.of());
    }

    public List<String> primaryKey(Entry table) {
        SortedMap<Integer, String> key = new TreeMap<>();
        try {
            DatabaseMetaData catalog = remote.metadata();
            try (ResultSet rows = catalog.getPrimaryKeys(
                    catalog.getConnection().getCatalog(),
                    table.schema().isEmpty() ? null : table.schema(),
                    table.name())) {
                while (rows.next()) {
                    String column = rows.getString("COLUMN_NAME");
                    key.put(rows.getInt("KEY_SEQ"), column);
                }
            }
        } catch (SQLException e) {
            throw faults.unreadable(e);
        }
        return List.copyOf(key.values());
    }

    /** For a number that states no precision, and has values that the usual type would refuse, one that holds them. */
    public Optional<SqlType> neededType(Entry table, Column column) {
        if (!TypeCoercingRows.isUnstatedDecimal(column)) {
            return Optional.empty();
        }
        int wholeDigits = 0;
        int scale = 0;
        String sql = "select %1$s from %2$s where %1$s is not null"
                .formatted(remote.quote(column.name()), quotedName(table));
        try (Rows rows = remote.select(sql, List.of())) {
            for (Object[] row; (row = rows.next()) != null; ) {
                BigDecimal number = new BigDecimal(String.valueOf(row[0])).stripTrailingZeros();
                wholeDigits = Math.max(wholeDigits, number.precision() - number.scale());
                scale = Math.max(scale, number.scale());
            }
        } catch (NumberFormatException notFinite) {
            return Optional.of(SqlType.TEXT);
        }
        if (wholeDigits + scale > SqlType.MAX_PRECISION) {
            return Optional.of(SqlType.TEXT);
        }
        return TypeCoercingRows.UNSTATED_DECIMAL.holds(SqlType.decimal(wholeDigits + scale, scale))
                ? Optional.empty()
                : Optional.of(SqlType.decimal(SqlType.MAX_PRECISION, scale));
    }

    /** After a failed statement, PostgreSQL refuses all others until a rollback. */
    public void recover() {
        try {
            remote.metadata().getConnection().rollback();
        } catch (SQLException e) {
            throw faults.unreadable(e);
        }
    }

    @Override
    public void close() {
        remote.close();
    }
}
