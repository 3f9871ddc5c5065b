package io.smelter.warehouse;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** An engine's tables: looking at them, making and changing them, and getting rows into them. */
public abstract class Catalog {
    private static final AtomicLong TEMPORARY_TABLES = new AtomicLong();

    protected final Session session;

    public Catalog(Session session) {
        this.session = session;
    }

    /** The columns of a query, typed as a table should keep them. Errors name the query's own lines. */
    public abstract List<Column> describe(Query query);

    public abstract Optional<StoredTable> table(TableName name);

    /** The same, for a name that is known to have been a table's. If it is a view's now, the answer may not say so. */
    public Optional<StoredTable> formerTable(TableName name) {
        return table(name);
    }

    /** Makes those that are missing, inside a transaction. */
    public abstract void createSchemas(Collection<String> names);

    public void createTable(TableName name, List<Column> columns) {
        session.execute("create table " + name.quoted() + " (" + definitions(columns) + ")");
    }

    /** Makes or changes a view, keeping its grants. */
    public abstract void defineView(TableName name, Query query, boolean exists);

    public void drop(StoredTable table) {
        session.execute(
                "drop " + (table.isView() ? "view " : "table ") + table.name().quoted());
    }

    /** Gives a table another name, in any schema. Standard SQL cannot move one, so between schemas it is copied. */
    public void rename(TableName from, TableName to) {
        if (from.schema().equalsIgnoreCase(to.schema())) {
            session.execute("alter table " + from.quoted() + " rename to " + Names.quote(to.table()));
        } else {
            session.execute("create table " + to.quoted() + " as select * from " + from.quoted());
            session.execute("drop table " + from.quoted());
        }
    }

    public void addColumn(TableName table, Column column) {
        session.execute("alter table " + table.quoted() + " add " + definitions(List.of(column)));
    }

    /** Gives a column a type that holds all its values. */
    public abstract void widen(TableName table, Column column);

    /** Gives an empty table these columns, keeping its grants. */
    public abstract void reshape(StoredTable table, List<Column> columns);

    /**
     * Empties a table, keeping its grants and indexes. Truncating is faster, and restarts an identity.
     *
     * @param expectedRows a guess, which only chooses the quicker way
     */
    public abstract void clear(TableName table, boolean truncate, long expectedRows);

    public abstract List<ForeignKey> foreignKeysTo(TableName parent);

    /**
     * Empties tables that foreign keys tie together.
     *
     * @param parentsFirst each table before those that point at it
     * @return the statements that put the keys back once the tables are full again
     */
    public abstract List<String> clearLinked(List<TableName> parentsFirst, List<ForeignKey> keys, boolean truncate);

    /** A column's type, narrowed if need be so that it can be in an index. */
    public abstract Column indexable(Column column);

    /** Leaves Smelter's indexes on a table as just these. An engine that is faster without has none. */
    public abstract void index(TableName table, List<String> key, List<List<String>> indexes, boolean columnstore);

    /** Runs the insert with the table's identity column open to it. */
    public abstract long withIdentityInsert(TableName table, LongSupplier insert);

    /** Holds a lock of this name, against every other process, until the transaction ends. */
    public abstract void lock(String name);

    /** Whether the batch is free of syntax errors, as far as the engine tells without running it. */
    public boolean parses(String batch) {
        return true;
    }

    /** Whether a user's statements began a transaction and left it open. */
    public abstract boolean hasOpenTransaction();

    /** An empty table that only this session sees. The caller drops it before committing. */
    public abstract String createTemporary(List<Column> columns);

    /** A temporary table of a query's rows. */
    public abstract String materialise(Query query);

    public void dropTemporary(String table) {
        session.execute("drop table " + table);
    }

    /**
     * Adds rows to a table, by column name, and returns how many. Only from another session do they pass through Java,
     * and then the table has to be empty.
     */
    public long insert(String table, Relation rows) {
        if (rows.session() != session) {
            try (Rows stream = rows.stream()) {
                return receive(table, rows.columns(), stream);
            }
        }
        String names = Column.list(rows.columns());
        Query query = rows.query();
        return session.execute(
                query.around("insert into " + table + " (" + names + ") select " + names + " from " + query.from())
                        .sql());
    }

    /** The same, for rows that may be many, in whichever order is quickest. */
    public long insertMany(String table, Relation rows) {
        return insert(table, rows);
    }

    /** Streams rows into an empty table, inside the transaction. A time may come as its text, which keeps every digit. */
    public abstract long receive(String table, List<Column> columns, Rows rows);

    protected static String temporaryName() {
        return "smelter_" + TEMPORARY_TABLES.incrementAndGet();
    }

    protected static String definitions(List<Column> columns) {
        return columns.stream()
                .map(column -> column.quoted() + " " + column.nativeType() + " null")
                .collect(joining(", "));
    }
}
