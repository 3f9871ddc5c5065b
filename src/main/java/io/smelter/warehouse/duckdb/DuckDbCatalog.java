package io.smelter.warehouse.duckdb;

import io.smelter.sql.TableName;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.ForeignKey;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** DuckDB's tables. Smelter makes no indexes or constraints here: they slow loads and forbid widening. */
final class DuckDbCatalog extends Catalog {
    private static final String NAMED =
            " where database_name = current_database() and lower(schema_name) = lower(?) and lower(table_name) = lower(?)";
    /** Above this many rows, making the table again is quicker than deleting them. */
    private static final long QUICK_TO_DELETE = 10_000;

    DuckDbCatalog(Session session) {
        super(session);
    }

    @Override
    public List<Column> describe(Query query) {
        return session.query("describe (" + query.sql() + "\n)", row -> column(row.getString(1), row.getString(2)));
    }

    private static Column column(String name, String typeName) {
        // A bare null has no type that a table could have; SQL Server makes it an int too.
        String storable = typeName.equals("\"NULL\"") ? "INTEGER" : typeName;
        return new Column(name, DuckDbDialect.typeOf(storable), storable);
    }

    /** Looks the table up by name, because listing all tables takes as long as a small load. */
    @Override
    public Optional<StoredTable> table(TableName name) {
        String view = "select 1 from duckdb_views()" + NAMED.replace("table_name", "view_name");
        if (session.first(view, row -> true, name.schema(), name.table()).isPresent()) {
            // A view over a table that has changed cannot be described, and is about to be replaced.
            return Optional.of(new StoredTable(name, true, List.of(), Set.of(), null, false));
        }
        return formerTable(name);
    }

    @Override
    public Optional<StoredTable> formerTable(TableName name) {
        record Shown(Column column, boolean notNull, boolean isIdentity, boolean isKey) {}
        return session.queryUnless(
                        failure -> failure.getMessage().matches("(?s)(Catalog|Binder) Error.*"),
                        "from pragma_show(" + session.dialect().text(name.quoted()) + ")",
                        row -> new Shown(
                                column(row.getString("column_name"), row.getString("column_type")),
                                row.getString("null").equals("NO"),
                                String.valueOf(row.getString("default")).startsWith("nextval("),
                                row.getString("key") != null))
                .map(columns -> new StoredTable(
                        name,
                        false,
                        columns.stream().map(Shown::column).toList(),
                        columns.stream()
                                .filter(Shown::notNull)
                                .map(shown -> shown.column().name())
                                .collect(Collectors.toSet()),
                        columns.stream()
                                .filter(Shown::isIdentity)
                                .map(shown -> shown.column().name())
                                .findFirst()
                                .orElse(null),
                        columns.stream().anyMatch(Shown::isKey)));
    }

    @Override
    public void reshape(StoredTable table, List<Column> columns) {
        List<String> indexes = indexes(table.name());
        session.execute("create or replace table " + table.name().quoted() + " (" + definitions(columns) + ")");
        indexes.forEach(session::execute);
    }

    @Override
    public void clear(TableName table, boolean truncate, long expectedRows) {
        Optional<String> definition = expectedRows > QUICK_TO_DELETE ? plainDefinition(table) : Optional.empty();
        session.execute(definition
                .map(create -> create.replaceFirst("CREATE", "CREATE OR REPLACE"))
                .orElse("delete from " + table.quoted()));
    }

    /** Gives the table's create statement, if it has no index or comment that the statement would lose. */
    private Optional<String> plainDefinition(TableName table) {
        return session.first(
                "select sql from duckdb_tables()" + NAMED + " and index_count = 0 and comment is null"
                        + " and table_oid not in (select table_oid from duckdb_columns() where comment is not null)",
                row -> row.getString(1),
                table.schema(),
                table.table());
    }

    private List<String> indexes(TableName table) {
        return session.query(
                "select sql from duckdb_indexes()" + NAMED, row -> row.getString(1), table.schema(), table.table());
    }

    @Override
    public List<ForeignKey> foreignKeysTo(TableName parent) {
        return session.query(
                "select constraint_name, table_name from duckdb_constraints()"
                        + NAMED.replace("table_name", "referenced_table") + " and constraint_type = 'FOREIGN KEY'",
                row -> new ForeignKey(
                        row.getString(1), new TableName(parent.schema(), row.getString(2)), parent, List.of()),
                parent.schema(),
                parent.table());
    }

    /** DuckDB cannot drop a key, nor see in one transaction that a parent's children are gone: the tables are remade. */
    @Override
    public List<String> clearLinked(List<TableName> parentsFirst, List<ForeignKey> keys, boolean truncate) {
        Deque<String> remake = new ArrayDeque<>();
        Set<TableName> dropped = new HashSet<>();
        for (int i = parentsFirst.size() - 1; i >= 0; i--) {
            TableName table = parentsFirst.get(i);
            dropped.add(table);
            if (keys.stream().anyMatch(key -> key.parent().equals(table) && !dropped.contains(key.child()))) {
                dropped.remove(table);
                clear(table, truncate, 0);
                continue;
            }
            indexes(table).forEach(remake::push);
            remake.push(session.first(
                            "select sql from duckdb_tables()" + NAMED,
                            row -> row.getString(1),
                            table.schema(),
                            table.table())
                    .orElseThrow());
            session.execute("drop table " + table.quoted());
        }
        remake.forEach(session::execute);
        return List.of();
    }

    /** One process holds the file, so there is no other to lock out. */
    @Override
    public void lock(String name) {}

    /** Has the engine serialise the batch. That works only for selects, but it parses everything first. */
    @Override
    public boolean parses(String batch) {
        String errorType = "json_serialize_sql(" + session.dialect().text(batch) + ") ->> 'error_type'";
        return !session.exists(Query.of("select 1 where (" + errorType + ") = 'parser'"));
    }

    @Override
    public boolean hasOpenTransaction() {
        String transaction = "select txid_current()";
        long first = session.number(transaction);
        return session.number(transaction) == first;
    }

    /**
     * Inserts in any order. Keeping the order leaves half-filled row groups, which the next checkpoint would rewrite.
     */
    @Override
    public long insertMany(String table, Relation rows) {
        return session.under(
                "set session preserve_insertion_order = false",
                "reset session preserve_insertion_order",
                () -> insert(table, rows));
    }
}
