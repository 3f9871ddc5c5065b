package io.smelter.warehouse.postgres;

import io.smelter.error.ErrorCode;
import io.smelter.project.Grant;
import io.smelter.sql.Hashes;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.ForeignKey;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.StoredTable;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * PostgreSQL's tables.
 *
 * <p>A table is emptied by deleting its rows, never by truncating: a reader whose snapshot is older than the load would see
 * a truncated table as empty. What has to be dropped for a change of columns is kept in {@link DroppedObjects}.
 */
sealed class PostgresCatalog extends Catalog permits CitusCatalog {
    private static final String INDEX_PREFIX = "smelter_";

    /** A domain counts as its base type. The exact name wins over one in another letter case. */
    private static final String COLUMNS = """
            select c.nspname, c.relname, c.relkind, a.attname, a.attnotnull,
                format_type(coalesce(nullif(t.typbasetype, 0), t.oid), greatest(a.atttypmod, t.typtypmod)) as full_type,
                format_type(a.atttypid, -1) as own_type,
                a.attidentity <> '' or coalesce(pg_get_expr(d.adbin, d.adrelid), '') like 'nextval(%' as is_identity
            from (select c.oid, n.nspname, c.relname, c.relkind from pg_class c join pg_namespace n on n.oid = c.relnamespace
                where c.relkind in ('r', 'p', 'f', 'v', 'm') and c.oid = coalesce(to_regclass(?), (
                    select min(o.oid) from pg_namespace s join pg_class o on o.relnamespace = s.oid
                    where lower(s.nspname) = lower(?) and lower(o.relname) = lower(?)))) c
            join pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
            join pg_type t on t.oid = a.atttypid
            left join pg_attrdef d on d.adrelid = c.oid and d.adnum = a.attnum
            order by a.attnum""";

    private final StoredNames names;
    final DroppedObjects dropped;

    PostgresCatalog(Session session, StoredNames names, DroppedObjects dropped) {
        super(session);
        this.names = names;
        this.dropped = dropped;
    }

    @Override
    public List<Column> describe(Query query) {
        List<Column> columns = session.metadata(
                dialect.first(0, "*", query.from()), result -> PostgresTypes.columns(result.getMetaData()));
        return columns.stream()
                .map(column -> column.type().is(SqlType.Kind.OTHER) ? withFormattedType(column) : column)
                .toList();
    }

    /** Writes an engine's own type as a stored column has it: the driver says {@code _int4} for {@code integer[]}. */
    private Column withFormattedType(Column column) {
        String name = column.nativeType().startsWith("\"") ? column.nativeType() : Names.quote(column.nativeType());
        return new Column(
                column.name(),
                column.type(),
                session.query("select format_type(cast(? as regtype), -1)", row -> row.getString(1), name)
                        .get(0));
    }

    @Override
    public Optional<StoredTable> table(TableName name) {
        record Row(TableName table, boolean isView, Column column, boolean notNull, boolean isIdentity) {}
        List<Row> rows = session.query(
                COLUMNS,
                row -> {
                    SqlType type = PostgresTypes.parse(row.getString("full_type"));
                    Column column = new Column(
                            row.getString("attname"),
                            type,
                            row.getString(type.is(SqlType.Kind.OTHER) ? "own_type" : "full_type"));
                    return new Row(
                            new TableName(row.getString("nspname"), row.getString("relname")),
                            row.getString("relkind").matches("[vm]"),
                            column,
                            row.getBoolean("attnotnull"),
                            row.getBoolean("is_identity"));
                },
                dialect.quote(name),
                name.schema(),
                name.table());
        if (rows.isEmpty()) {
            names.forget(name.schema(), name.table());
            return Optional.empty();
        }
        TableName stored = rows.get(0).table();
        List<Column> columns = rows.stream().map(Row::column).toList();
        names.note(stored.schema());
        names.note(stored.schema(), stored.table());
        note(name, columns);
        return Optional.of(new StoredTable(
                name,
                rows.get(0).isView(),
                columns,
                rows.stream()
                        .filter(Row::notNull)
                        .map(row -> row.column().name())
                        .collect(Collectors.toSet()),
                rows.stream()
                        .filter(Row::isIdentity)
                        .map(row -> row.column().name())
                        .findFirst()
                        .orElse(null),
                true));
    }

    private void note(TableName table, List<Column> columns) {
        columns.forEach(column -> names.note(table.schema(), table.table(), column.name()));
    }

    /** Also notes the tables whose names have capitals, since a run's models may read one that the run does not load. */
    @Override
    public void createSchemas(Collection<String> wanted) {
        List<String> present = session.query(
                "select nspname from pg_namespace order by nspname collate \"C\"", row -> row.getString(1));
        // Lower case sorts last, and so wins where two names differ only in case.
        present.forEach(names::note);
        session.query(
                        "select n.nspname, c.relname from pg_class c join pg_namespace n on n.oid = c.relnamespace where c.relkind in ('r', 'p', 'f', 'v', 'm') and c.relname <> lower(c.relname) and not exists (select 1 from pg_class o where o.relnamespace = n.oid and o.relname = lower(c.relname))",
                        row -> new TableName(row.getString(1), row.getString(2)))
                .forEach(table -> names.note(table.schema(), table.table()));
        List<String> missing =
                wanted.stream().filter(name -> !Names.contains(present, name)).toList();
        if (!missing.isEmpty()) {
            lock("schemas");
            super.createSchemas(missing);
        }
    }

    @Override
    public void createTable(TableName name, List<Column> columns) {
        super.createTable(name, columns);
        note(name, columns);
        dropped.madeAgain(dialect.quote(name));
    }

    @Override
    public void drop(StoredTable table) {
        dropped.drop(dialect.quote(table.name()));
    }

    /** Keeps a table whose columns are the same, so that its readers neither wait nor see it empty. */
    @Override
    public void recreate(StoredTable table, List<Column> columns) {
        boolean isSame = !table.isView()
                && Column.names(table.columns()).equals(Column.names(columns))
                && IntStream.range(0, columns.size())
                        .allMatch(i -> columns.get(i).hasTypeOf(table.columns().get(i)));
        if (isSame) {
            clear(table.name(), false, 0);
        } else {
            super.recreate(table, columns);
        }
    }

    @Override
    public void reshape(StoredTable table, List<Column> columns) {
        super.recreate(table, columns);
    }

    /** Replacing a view waits for all its readers, so one whose text and columns are the same is left alone. */
    @Override
    public void defineView(TableName name, Query query, boolean exists) {
        String view = dialect.quote(name);
        String mark = DroppedObjects.OWN_VIEW + Hashes.of(query.sql() + definitions(describe(query)));
        if (exists
                && session.number("select count(*) where obj_description(to_regclass(?), 'pg_class') = ?", view, mark)
                        > 0) {
            return;
        }
        // In a group, the view may have been dropped with a table before it was looked for.
        if (exists || dropped.restores(view)) {
            dropped.drop(view);
        }
        session.execute("create view " + view + " as " + query.sql());
        dropped.madeAgain(view);
        session.execute("comment on view " + view + " is " + dialect.text(mark));
    }

    @Override
    public void rename(TableName from, TableName to) {
        // Smelter's indexes are named by a hash of the table's name, so the load makes them again.
        index(from, List.of(), List.of(), false);
        // It moves under a third name, since either schema may have a table of the other name.
        String moving = INDEX_PREFIX + Hashes.of(from.key()).substring(0, 16);
        session.execute("alter table " + dialect.quote(from) + " rename to " + moving);
        session.execute("alter table " + dialect.quote(new TableName(from.schema(), moving)) + " set schema "
                + Names.quote(names.of(to.schema())));
        session.execute("alter table " + dialect.quote(new TableName(to.schema(), moving)) + " rename to "
                + dialect.quote(to.table()));
    }

    @Override
    public void addColumn(TableName table, Column column) {
        super.addColumn(table, column);
        note(table, List.of(column));
    }

    @Override
    public void widen(TableName table, Column column) {
        String name = dialect.quote(table);
        dropped.dropReadersOf(name);
        super.widen(table, column);
        dropped.rewritten(name);
    }

    /** Restarts the identities that the table owns where a truncate would. */
    @Override
    public void clear(TableName table, boolean truncate, long expectedRows) {
        session.execute("delete from " + dialect.quote(table));
        if (truncate) {
            sequences(table).forEach((column, sequence) -> session.execute("alter sequence " + sequence + " restart"));
        }
    }

    private Map<String, String> sequences(TableName table) {
        return session
                .query(
                        "select * from (select attname, pg_get_serial_sequence(cast(cast(attrelid as regclass) as text), attname) as name from pg_attribute where attrelid = to_regclass(?) and attnum > 0 and not attisdropped and (atthasdef or attidentity <> '') offset 0) s where name is not null",
                        row -> Map.entry(row.getString(1), row.getString(2)),
                        dialect.quote(table))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public List<ForeignKey> foreignKeysTo(TableName parent) {
        return session.query(
                "select k.conname, n.nspname, c.relname, pg_get_constraintdef(k.oid) from pg_constraint k join pg_class c on c.oid = k.conrelid join pg_namespace n on n.oid = c.relnamespace where k.contype = 'f' and k.conparentid = 0 and k.confrelid = to_regclass(?) order by 1",
                row -> {
                    TableName child = new TableName(row.getString(2), row.getString(3));
                    return new ForeignKey(
                            row.getString(1),
                            child,
                            parent,
                            List.of("alter table " + child.quoted() + " add constraint " + Names.quote(row.getString(1))
                                    + " " + row.getString(4)));
                },
                dialect.quote(parent));
    }

    @Override
    public void index(TableName table, List<String> key, List<List<String>> indexes, boolean columnstore) {
        Map<String, String> wanted = new LinkedHashMap<>();
        Stream.concat(Stream.of(key), indexes.stream())
                .filter(columns -> !columns.isEmpty())
                .forEach(columns -> {
                    String on = " on " + dialect.quote(table) + " (" + Names.quoteAll(columns) + ")";
                    String name = INDEX_PREFIX + Hashes.of(on).substring(0, 16);
                    wanted.put(name, "create index " + name + on);
                });
        for (String name : session.query(
                "select c.relname from pg_index i join pg_class c on c.oid = i.indexrelid where i.indrelid = to_regclass(?) and c.relname ~ '^smelter_[0-9a-f]{16}$'",
                row -> row.getString(1),
                dialect.quote(table))) {
            if (wanted.remove(name) == null) {
                session.execute("drop index " + dialect.quote(new TableName(table.schema(), name)));
            }
        }
        wanted.values().forEach(session::execute);
    }

    /** Moves the identity past the values that were given, so that it does not give them again. */
    @Override
    public long withIdentityInsert(TableName table, LongSupplier insert) {
        long rows = insert.getAsLong();
        sequences(table)
                .forEach((column, sequence) -> session.execute(
                        "select setval(?, highest) from (select max(" + Names.quote(column) + ") as highest from "
                                + dialect.quote(table) + ") t, " + sequence + " s where highest >= s.last_value",
                        sequence));
        return rows;
    }

    @Override
    protected String insertOption() {
        return " overriding system value";
    }

    @Override
    public long insert(String table, Relation rows) {
        long inserted = super.insert(table, rows);
        if (rows.session() == session) {
            afterInsert(table, inserted);
        }
        return inserted;
    }

    /** Hears that rows were added to a table, which may then need statistics. */
    void afterInsert(String table, long rows) {
        Statistics.afterInsert(session, table, rows);
    }

    @Override
    public String materialise(Query query) {
        String name = temporaryName();
        afterInsert(name, session.execute("create temporary table " + name + " as " + query.sql()));
        return name;
    }

    /** Also grants the use of the schema, without which a role cannot reach the table. That is never revoked. */
    @Override
    public void setGrant(TableName table, Grant grant, boolean isGranted) {
        Optional<Long> id = grant.role().equalsIgnoreCase("public")
                ? Optional.of(0L)
                : session.first(
                        "select oid from pg_roles where lower(rolname) = lower(?) order by rolname = ? desc",
                        row -> row.getLong(1),
                        grant.role(),
                        grant.role());
        if (id.isEmpty() && isGranted) {
            throw noSuchRole(grant);
        }
        id.ifPresent(role -> atCommit(() -> {
            String name = role == 0
                    ? "public"
                    : session.query(
                                    "select quote_ident(pg_get_userbyid(cast(? as oid)))",
                                    row -> row.getString(1),
                                    role)
                            .get(0);
            String schema = Names.quote(names.of(table.schema()));
            String held =
                    "select count(*) from %s, aclexplode(%s) where oid = %s and grantee = ? and privilege_type = upper(?)";
            if (isGranted
                    && session.number(
                                    held.formatted("pg_namespace", "nspacl", "to_regnamespace(?)"),
                                    schema,
                                    role,
                                    "usage")
                            == 0) {
                // Two loads cannot change one schema's grants at once.
                lock("grants");
                session.execute("grant usage on schema " + schema + " to " + name);
            }
            if (isGranted
                    != (session.number(
                                    held.formatted("pg_class", "relacl", "to_regclass(?)"),
                                    dialect.quote(table),
                                    role,
                                    grant.privilege())
                            > 0)) {
                session.execute((isGranted ? "grant %s on %s to %s" : "revoke %s on %s from %s")
                        .formatted(grant.privilege(), dialect.quote(table), name));
            }
        }));
    }

    @Override
    public boolean takesRepeatedNulls(TableName table, String column) {
        return session.number(
                        "select count(*) from pg_index i join pg_attribute a on a.attrelid = i.indrelid and a.attnum = any(i.indkey) where i.indrelid = to_regclass(?) and i.indnullsnotdistinct and lower(a.attname) = lower(?)",
                        dialect.quote(table),
                        column)
                == 0;
    }

    @Override
    public void lock(String name) {
        lock(session, name);
    }

    static void lock(Session session, String name) {
        session.execute("select pg_advisory_xact_lock(hashtextextended(?, 0))", "smelter." + name);
    }

    /**
     * Sends the batch behind a statement that fails, so that it is parsed and not run. Inside a transaction there is no need,
     * because an error undoes the statements before it.
     */
    @Override
    public boolean parses(String batch) {
        if (session.inTransaction() || hasOpenTransaction()) {
            return true;
        }
        try {
            session.execute("select 1 / 0; " + batch);
            return true;
        } catch (SqlFailure e) {
            return e.code() != ErrorCode.SQL_SYNTAX;
        }
    }

    @Override
    public boolean hasOpenTransaction() {
        try {
            return session.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE;
        } catch (SQLException e) {
            throw session.failure(e);
        }
    }

    @Override
    protected void beforeCommit() {
        dropped.finish();
    }
}
