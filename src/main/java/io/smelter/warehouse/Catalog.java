package io.smelter.warehouse;

import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Grant;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * An engine's tables: it looks at them, makes and changes them, and inserts into them. The defaults are standard SQL, on an
 * engine that needs no indexes.
 */
public abstract class Catalog {
    private static final AtomicLong TEMPORARY_TABLES = new AtomicLong();

    protected final Session session;
    protected final Dialect dialect;
    private final List<Runnable> putOff = new ArrayList<>();

    protected Catalog(Session session) {
        this.session = session;
        this.dialect = session.dialect();
    }

    /** Gives the columns of a query, typed as a table should keep them. Errors name the query's own lines. */
    public abstract List<Column> describe(Query query);

    public abstract Optional<StoredTable> table(TableName name);

    /** Looks up a name that is known to have been a table's, which can be quicker. If it is a view's now, the answer may not say so. */
    public Optional<StoredTable> formerTable(TableName name) {
        return table(name);
    }

    /** Makes the schemas that are missing, inside a transaction. */
    public void createSchemas(Collection<String> names) {
        names.forEach(name -> session.execute("create schema if not exists " + dialect.quote(name)));
    }

    public void createTable(TableName name, List<Column> columns) {
        session.execute("create table " + dialect.quote(name) + " (" + definitions(columns) + ")");
    }

    /** Makes or changes a view, keeping its grants. */
    public void defineView(TableName name, Query query, boolean exists) {
        session.execute("create or replace view " + dialect.quote(name) + " as " + query.sql());
    }

    public void drop(StoredTable table) {
        session.execute("drop " + (table.isView() ? "view " : "table ") + dialect.quote(table.name()));
    }

    /** Makes a table anew, in place of a stored one. */
    public void recreate(StoredTable table, List<Column> columns) {
        drop(table);
        createTable(table.name(), columns);
    }

    /** Gives a table another name, in any schema. Standard SQL cannot move one, so between schemas it is copied. */
    public void rename(TableName from, TableName to) {
        if (from.schema().equalsIgnoreCase(to.schema())) {
            session.execute("alter table " + dialect.quote(from) + " rename to " + dialect.quote(to.table()));
        } else {
            session.execute("create table " + dialect.quote(to) + " as select * from " + dialect.quote(from));
            session.execute("drop table " + dialect.quote(from));
        }
    }

    public void addColumn(TableName table, Column column) {
        session.execute("alter table " + dialect.quote(table) + " add " + definitions(List.of(column)));
    }

    /** Gives a column a type that holds all its values. */
    public void widen(TableName table, Column column) {
        session.execute(
                "alter table " + dialect.quote(table) + " alter " + column.quoted() + " type " + column.nativeType());
    }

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
    public List<String> clearLinked(List<TableName> parentsFirst, List<ForeignKey> keys, boolean truncate) {
        // Dropping a key would block the readers that deleting is chosen to spare.
        List<ForeignKey> dropped = truncate ? keys : List.of();
        dropped.forEach(key ->
                session.execute("alter table " + key.child().quoted() + " drop constraint " + Names.quote(key.name())));
        for (int i = parentsFirst.size() - 1; i >= 0; i--) {
            clear(parentsFirst.get(i), truncate, 0);
        }
        return dropped.stream().flatMap(key -> key.restore().stream()).toList();
    }

    /** Says whether several rows may have null in a column. In standard SQL no unique constraint forbids that. */
    public boolean takesRepeatedNulls(TableName table, String column) {
        return true;
    }

    /**
     * Gives a role a privilege on a table, or takes it away, by the time that the transaction commits. An engine without roles
     * does nothing.
     */
    public void setGrant(TableName table, Grant grant, boolean isGranted) {}

    /** Puts off work until the end of the transaction, when what a dropped table had has been restored. */
    protected final void atCommit(Runnable work) {
        putOff.add(work);
    }

    final void prepareCommit() {
        beforeCommit();
        putOff.forEach(Runnable::run);
        putOff.clear();
    }

    protected static Failure noSuchRole(Grant grant) {
        return new Failure(
                ErrorCode.UNKNOWN_OBJECT,
                "'grants' names the role '{}', which the database does not have. Create it, or correct its name.",
                safe(grant.role()));
    }

    /** Narrows a column's type, if it could not otherwise be in an index. */
    public Column indexable(Column column) {
        return column;
    }

    /** Leaves Smelter's indexes on a table as just these. */
    public void index(TableName table, List<String> key, List<List<String>> indexes, boolean columnstore) {}

    /** Runs an insert that gives the table's identity column its values. */
    public long withIdentityInsert(TableName table, LongSupplier insert) {
        return insert.getAsLong();
    }

    /** Takes a lock of this name, which keeps every other process waiting until the transaction ends. */
    public abstract void lock(String name);

    /** Says whether the batch is free of syntax errors, as far as the engine tells without running it. */
    public boolean parses(String batch) {
        return true;
    }

    /** Says whether a user's statements began a transaction and left it open. */
    public abstract boolean hasOpenTransaction();

    /** Makes an empty table that only this session sees, and gives its name. The caller drops it before committing. */
    public String createTemporary(List<Column> columns) {
        String name = temporaryName();
        session.execute("create temporary table " + name + " (" + definitions(columns) + ")");
        return name;
    }

    /** Makes a temporary table of a query's rows, and gives its name. */
    public String materialise(Query query) {
        String name = temporaryName();
        session.execute("create temporary table " + name + " as " + query.sql());
        return name;
    }

    /**
     * Gives a query to work that uses its columns many times over, and has read it by the time that it returns. An engine
     * that limits the size of an expression may hand over a copy of the rows instead, with the same types and collations.
     */
    public <T> T withComputed(Query rows, Function<Query, T> work) {
        return work.apply(rows);
    }

    public void dropTemporary(String table) {
        session.execute("drop table " + table);
    }

    /**
     * Adds rows to a table, by column name, and returns how many. Only rows from another session pass through Java, and then
     * the table has to be empty.
     */
    public long insert(String table, Relation rows) {
        if (rows.session() != session) {
            return session.bulkLoader().load(table, rows);
        }
        String names = Column.list(rows.columns());
        Query query = rows.query();
        return session.execute(query.around("insert into " + table + " (" + names + ")" + insertOption() + " select "
                        + names + " from " + query.from())
                .sql());
    }

    /** Gives the words that follow the columns of an insert. */
    protected String insertOption() {
        return "";
    }

    /** Adds rows that may be many, in whichever order is quickest. */
    public long insertMany(String table, Relation rows) {
        return insert(table, rows);
    }

    /** Gives the worker nodes, if the warehouse has such. */
    public Optional<Cluster> cluster() {
        return Optional.empty();
    }

    /** Sets a transaction up. The session calls it as it begins one. */
    protected void afterBegin() {}

    /** Finishes what the transaction has put off. The session calls it just before it commits. */
    protected void beforeCommit() {}

    protected static String temporaryName() {
        return "smelter_" + TEMPORARY_TABLES.incrementAndGet();
    }

    protected static String definitions(List<Column> columns) {
        return columns.stream()
                .map(column -> column.quoted() + " " + column.nativeType() + " null")
                .collect(joining(", "));
    }
}
