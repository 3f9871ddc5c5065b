package io.smelter.source.jdbc;

import static java.util.stream.Collectors.joining;

import io.smelter.project.Settings;
import io.smelter.sql.Names;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.sql.*;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a source database says of its own tables. */
public final class Inventory implements AutoCloseable {

    private static final List<String> OWN_SCHEMAS =
            List.of("sys", "information_schema", "pg_catalog", "mysql", "performance_schema");

    private static final String PARTITIONS =
            "select nspname, relname from pg_class c join pg_namespace n on n.oid = relnamespace where relispartition";

    /**
     * A table or a view.
     *
     * @param schema empty where the database has none
     * @param isPartition whether its rows are also those of a partitioned table
     */
    public record Entry(String schema, String name, boolean isView, boolean isPartition) {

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
        Set<List<@Nullable Object>> partitions =
                Set.copyOf(remote.vendor() == Vendor.POSTGRESQL ? remote.read(PARTITIONS) : List.of());
        try {
            DatabaseMetaData catalog = remote.metadata();
            try (ResultSet rows = catalog.getTables(ownCatalog(), null, "%", null)) {
                while (rows.next()) {
                    String schema = Objects.requireNonNullElse(
                            rows.getString(isWholeServer() ? "TABLE_CAT" : "TABLE_SCHEM"), "");
                    String name = rows.getString("TABLE_NAME");
                    String type = String.valueOf(rows.getString("TABLE_TYPE"));
                    if (type.matches("(BASE |PARTITIONED |FOREIGN )?TABLE|SYSTEM VERSIONED|(MATERIALIZED )?VIEW")
                            && !Names.contains(OWN_SCHEMAS, schema)) {
                        tables.add(new Entry(
                                schema, name, type.endsWith("VIEW"), partitions.contains(List.of(schema, name))));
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

    private @Nullable String ownCatalog() throws SQLException {
        String catalog = remote.metadata().getConnection().getCatalog();
        return catalog == null || catalog.isEmpty() ? null : catalog;
    }

    /** Says whether a MySQL URL names no database. The server's databases then take the place of schemas. */
    private boolean isWholeServer() throws SQLException {
        return remote.vendor() == Vendor.MYSQL && ownCatalog() == null;
    }

    /** Gives the names that the columns can have in the warehouse. */
    public static List<String> usableNames(List<Column> columns) {
        return SourceNames.usable(Column.names(columns));
    }

    /** Gives a query that gives the table's columns their {@link #usableNames}. */
    public String renamingQuery(Entry table, List<Column> columns) {
        List<String> names = usableNames(columns);
        return IntStream.range(0, columns.size())
                .mapToObj(i -> remote.quote(columns.get(i).name())
                        + (names.get(i).equals(columns.get(i).name()) ? "" : " as " + remote.quote(names.get(i))))
                .collect(joining(", ", "select ", " from " + quotedName(table)));
    }

    public List<Column> columns(Entry table) {
        return remote.describe(Query.allOf(quotedName(table)), List.of());
    }

    public List<String> primaryKey(Entry table) {
        SortedMap<Integer, String> key = new TreeMap<>();
        try {
            DatabaseMetaData catalog = remote.metadata();
            try (ResultSet rows = catalog.getPrimaryKeys(
                    isWholeServer() ? table.schema() : ownCatalog(),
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

    /** Reads those of the table's columns that may have invalid values, in one pass, and gives what each has by its name. */
    public Map<String, ValueSurvey> survey(Entry table, List<Column> columns) {
        String list = columns.stream()
                .filter(column -> ValueSurvey.isNeeded(column, remote.vendor()))
                .map(column -> remote.quote(column.name()))
                .collect(joining(", "));
        Map<String, ValueSurvey> surveys = new HashMap<>();
        if (!list.isEmpty()) {
            try (Rows rows = remote.select(Query.of("select " + list + " from " + quotedName(table)), List.of())) {
                List<ValueSurvey> inOrder =
                        rows.columns().stream().map(ValueSurvey::new).toList();
                for (Object[] row; (row = rows.next()) != null; ) {
                    for (int i = 0; i < row.length; i++) {
                        inOrder.get(i).add(row[i]);
                    }
                }
                inOrder.forEach(survey -> surveys.put(survey.name(), survey));
            }
        }
        return surveys;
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
