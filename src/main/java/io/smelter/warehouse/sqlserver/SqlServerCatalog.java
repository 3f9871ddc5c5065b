package io.smelter.warehouse.sqlserver;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;
import static io.smelter.sql.Names.quote;

import io.smelter.error.ErrorCode;
import io.smelter.project.Grant;
import io.smelter.sql.Hashes;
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
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** SQL Server's tables. */
final class SqlServerCatalog extends Catalog {
    /** A clustered index key has 900 bytes. */
    private static final int MAX_KEY_TEXT = 450;

    private static final Pattern FROM_SEQUENCE = Pattern.compile("(?i)^\\(*next\\s*val");

    /** No column of a query with this many characters has more than about a thousand names and constants. */
    private static final int LONGEST_QUERY_TO_EXPAND = 30_000;

    /** What a dropped table or view had, until it is made again. */
    private record Dropped(List<Column> columns, SqlServerPermissions permissions) {}

    private final Map<TableName, Dropped> dropped = new HashMap<>();

    /** The quoted names of the tables that this transaction has made or truncated, and so has locked against everyone. */
    private final Set<String> locked = new HashSet<>();

    SqlServerCatalog(Session session) {
        super(session);
    }

    @Override
    public List<Column> describe(Query query) {
        return session.metadata(
                query.around(dialect.first(0, "*", query.from())).sql(), results -> {
                    ResultSetMetaData meta = results.getMetaData();
                    List<Column> columns = new ArrayList<>();
                    for (int i = 1; i <= meta.getColumnCount(); i++) {
                        int precision = meta.getPrecision(i);
                        columns.add(asKept(SqlServerTypes.column(
                                meta.getColumnLabel(i),
                                fold(meta.getColumnTypeName(i)),
                                precision,
                                precision,
                                meta.getScale(i))));
                    }
                    return columns;
                });
    }

    /**
     * Gives the type that a table keeps: text as Unicode, since a varchar may have any code page, and times with every
     * digit.
     */
    private Column asKept(Column column) {
        return column.type().isText() || SqlServerTypes.hasFraction(column)
                ? dialect.column(column.name(), column.type())
                : column;
    }

    /** Looks the table up by id, because a scan of the catalog would wait for every load that is creating a table. */
    @Override
    public Optional<StoredTable> table(TableName name) {
        record Found(long id, boolean isView) {}
        Found found = session.query(
                        "select object_id(?), objectproperty(object_id(?), 'IsView')",
                        row -> new Found(row.getLong(1), row.getInt(2) == 1),
                        name.quoted(),
                        name.quoted())
                .get(0);
        Set<String> notNull = new HashSet<>();
        List<String> identities = new ArrayList<>();
        List<Column> columns = found.id() == 0
                ? List.of()
                : session.query(
                        "select c.name, coalesce(t.name, type_name(c.user_type_id)) as base, c.max_length, c.precision, c.scale,"
                                + " t.scale as finest_scale, c.collation_name, c.is_nullable, c.is_identity,"
                                + " case when c.default_object_id <> 0 then object_definition(c.default_object_id) end as by_default from sys.columns c"
                                + " left join sys.types t on t.user_type_id = c.system_type_id"
                                + " where c.object_id = " + found.id() + " order by c.column_id",
                        row -> {
                            Column column = storedColumn(row);
                            if (!row.getBoolean("is_nullable")) {
                                notNull.add(column.name());
                            }
                            if (row.getBoolean("is_identity")
                                    || FROM_SEQUENCE
                                            .matcher(String.valueOf(row.getString("by_default")))
                                            .find()) {
                                identities.add(column.name());
                            }
                            return column;
                        });
        return columns.isEmpty()
                ? Optional.empty()
                : Optional.of(new StoredTable(
                        name, found.isView(), columns, notNull, identities.isEmpty() ? null : identities.get(0), true));
    }

    private Column storedColumn(ResultSet row) throws SQLException {
        String base = fold(row.getString("base"));
        int length = row.getInt("max_length") / (base.matches("n(var)?char") ? 2 : 1);
        int scale = row.getInt("scale");
        Column column = SqlServerTypes.column(row.getString("name"), base, length, row.getInt("precision"), scale);
        if (SqlServerTypes.hasCodePage(column)) {
            return SqlServerTypes.collated(column, row.getString("collation_name"));
        }
        // A time with all the digits that its type has is what Smelter asks for.
        return SqlServerTypes.hasFraction(column) && scale == row.getInt("finest_scale") ? asKept(column) : column;
    }

    @Override
    public void createSchemas(Collection<String> names) {
        // The database's collation decides whether letter case matters.
        Predicate<String> isMissing = name -> session.number("select schema_id(?)", name) == 0;
        List<String> missing = names.stream().filter(isMissing).toList();
        if (!missing.isEmpty()) {
            lock("schemas");
            missing.stream().filter(isMissing).forEach(name -> session.execute("create schema " + quote(name)));
        }
    }

    /** Altering a view waits for all its readers, so one whose text is the same is left alone. */
    @Override
    public void defineView(TableName name, Query query, boolean exists) {
        List<Column> columns = describe(query);
        // The server expands a * and notes the types only once, so the text has to change when the columns do.
        String comment = StarViews.OWN_VIEW + Hashes.of(definitions(columns)) + " */";
        // A view takes no hints.
        String definition = (name.quoted() + " " + comment + " as " + query.prefix() + query.body()).strip();
        if (!exists) {
            session.execute("create view " + definition);
            madeAgain(name, columns);
        } else if (!textOf(name).endsWith(definition)) {
            List<Column> before = table(name).map(StoredTable::columns).orElse(List.of());
            session.execute("alter view " + definition);
            refreshViews(name, before, columns);
        }
    }

    @Override
    public void createTable(TableName name, List<Column> columns) {
        super.createTable(name, columns);
        locked.add(name.quoted());
        madeAgain(name, columns);
    }

    @Override
    public void drop(StoredTable table) {
        dropped.put(table.name(), new Dropped(table.columns(), SqlServerPermissions.of(session, table.name())));
        super.drop(table);
    }

    /** Gives a new table or view the permissions and the readers of the one that it replaces, if there was one. */
    private void madeAgain(TableName name, List<Column> columns) {
        Dropped former = dropped.remove(name);
        if (former != null) {
            former.permissions().giveTo(session, name, isAmong(columns));
            refreshViews(name, former.columns(), columns);
        }
    }

    private void refreshViews(TableName name, List<Column> before, List<Column> after) {
        if (!before.equals(after)) {
            new StarViews(session)
                    .refreshReadersOf(
                            name,
                            Column.names(before).stream()
                                    .filter(isAmong(after).negate())
                                    .toList());
        }
    }

    private static Predicate<String> isAmong(List<Column> columns) {
        return name -> Column.find(columns, name).isPresent();
    }

    @Override
    protected void beforeCommit() {
        dropped.clear();
        locked.clear();
    }

    private String textOf(TableName view) {
        return session.query(
                        "select object_definition(object_id(?))",
                        row -> Objects.toString(row.getString(1), "").strip(),
                        view.quoted())
                .get(0);
    }

    /** Between schemas the table moves under a third name, since either schema may have a table of the other name. */
    @Override
    public void rename(TableName from, TableName to) {
        // Smelter's indexes are named by a hash of the table's name, so the load makes them again.
        index(from, List.of(), List.of(), false);
        if (from.schema().equalsIgnoreCase(to.schema())) {
            renameInSchema(from, to.table());
            return;
        }
        // A transfer drops the table's permissions.
        SqlServerPermissions permissions = SqlServerPermissions.of(session, from);
        String moving = "smelter_" + Hashes.of(from.key()).substring(0, 16);
        renameInSchema(from, moving);
        session.execute(
                "alter schema " + quote(to.schema()) + " transfer " + new TableName(from.schema(), moving).quoted());
        renameInSchema(new TableName(to.schema(), moving), to.table());
        permissions.giveTo(session, to, column -> true);
    }

    private void renameInSchema(TableName table, String name) {
        session.execute("exec sp_rename " + dialect.text(table.quoted()) + ", " + dialect.text(name) + ", 'OBJECT'");
    }

    /** A new column moves those that follow a {@code *} in a view. */
    @Override
    public void addColumn(TableName table, Column column) {
        super.addColumn(table, column);
        new StarViews(session).refreshReadersOf(table, List.of());
    }

    @Override
    public void widen(TableName name, Column column) {
        index(name, List.of(), List.of(), false);
        StoredTable table = table(name).orElseThrow();
        ColumnDependents dependents = ColumnDependents.drop(session, table, List.of(column.name()));
        alterColumn(table, column);
        dependents.restore(any -> true);
        new StarViews(session).refreshReadersOf(name, List.of());
    }

    /** An altered column takes nulls unless it is told not to, whatever the session's default. */
    private void alterColumn(StoredTable table, Column column) {
        session.execute("alter table " + table.name().quoted() + " alter column " + column.quoted() + " "
                + column.nativeType() + (refusesNulls(table, column) ? " not null" : ""));
    }

    private static boolean refusesNulls(StoredTable table, Column column) {
        return table.notNull().stream().anyMatch(column.name()::equalsIgnoreCase);
    }

    /** Columns can only be added at the end, so all from the first that is out of place are made again. */
    @Override
    public void reshape(StoredTable table, List<Column> columns) {
        TableName name = table.name();
        index(name, List.of(), List.of(), false);
        List<Column> stored = table.columns();
        List<Column> retyped = new ArrayList<>();
        int kept = 0;
        for (;
                kept < Math.min(stored.size(), columns.size()) && canBecome(stored.get(kept), columns.get(kept));
                kept++) {
            if (!stored.get(kept).hasTypeOf(columns.get(kept))) {
                retyped.add(columns.get(kept));
            }
        }
        List<Column> outOfPlace = stored.subList(kept, stored.size());
        SqlServerPermissions permissions =
                SqlServerPermissions.of(session, name).onColumns(Column.names(outOfPlace));
        ColumnDependents dependents = ColumnDependents.drop(
                session,
                table,
                Stream.concat(retyped.stream(), outOfPlace.stream())
                        .map(Column::name)
                        .toList());

        retyped.forEach(column -> alterColumn(table, column));
        // A table cannot be without columns, even for a moment.
        List<Column> placeholder = kept == 0 ? List.of(dialect.column("smelter_placeholder", SqlType.INT)) : List.of();
        placeholder.forEach(column -> super.addColumn(name, column));
        outOfPlace.forEach(column -> dropColumn(name, column));
        for (Column column : columns.subList(kept, columns.size())) {
            super.addColumn(name, column);
            if (refusesNulls(table, column)) {
                alterColumn(table, column);
            }
        }
        placeholder.forEach(column -> dropColumn(name, column));

        dependents.restore(isAmong(columns));
        permissions.giveTo(session, name, isAmong(columns));
        refreshViews(name, stored, columns);
    }

    /** Even an empty column cannot be altered between unrelated types. */
    private static boolean canBecome(Column stored, Column wanted) {
        SqlType.Kind kind = stored.type().kind();
        return stored.name().equalsIgnoreCase(wanted.name())
                && (stored.hasTypeOf(wanted) || (wanted.type().is(kind) && kind != SqlType.Kind.OTHER));
    }

    private void dropColumn(TableName table, Column column) {
        session.execute("alter table " + table.quoted() + " drop column " + column.quoted());
    }

    @Override
    public void clear(TableName table, boolean truncate, long expectedRows) {
        session.execute((truncate ? "truncate table " : "delete from ") + table.quoted());
        if (truncate) {
            locked.add(table.quoted());
        }
    }

    /**
     * Says whether an insert should ask for a table lock, which lets it log little and run in parallel. It does where that
     * keeps nobody waiting who was not waiting already.
     */
    boolean takesTableLock(String table) {
        return table.startsWith("#") || locked.contains(table);
    }

    @Override
    public long insert(String table, Relation rows) {
        return super.insert(
                rows.session() == session && takesTableLock(table) ? table + " with (tablock)" : table, rows);
    }

    @Override
    public List<ForeignKey> foreignKeysTo(TableName parent) {
        return new SqlServerForeignKeys(session).to(parent);
    }

    @Override
    public Column indexable(Column column) {
        if (!column.nativeType().endsWith("(max)")) {
            return column;
        }
        return column.type().is(SqlType.Kind.BINARY)
                ? new Column(column.name(), column.type(), "varbinary(" + 2 * MAX_KEY_TEXT + ")")
                : dialect.column(column.name(), SqlType.text(MAX_KEY_TEXT));
    }

    @Override
    public void index(TableName table, List<String> key, List<List<String>> indexes, boolean columnstore) {
        new SqlServerIndexes(session, table).keepJust(key, indexes, columnstore);
    }

    @Override
    public long withIdentityInsert(TableName table, LongSupplier insert) {
        // A column whose default is a sequence takes values as it is.
        if (session.number(
                        "select count(*) from sys.columns where is_identity = 1 and object_id = object_id(?)",
                        table.quoted())
                == 0) {
            return insert.getAsLong();
        }
        String setting = "set identity_insert " + table.quoted();
        return session.under(setting + " on", setting + " off", insert);
    }

    /** Looks first, because a grant waits for all the table's readers. A deny stays, since a grant would lift it. */
    @Override
    public void setGrant(TableName table, Grant grant, boolean isGranted) {
        long role = session.number(
                "select coalesce(max(principal_id), -1) from sys.database_principals where name = ?", grant.role());
        if (role < 0 && isGranted) {
            throw noSuchRole(grant);
        }
        atCommit(() -> {
            List<String> states = session.query(
                    "select state from sys.database_permissions where class = 1 and minor_id = 0 and major_id = object_id(?) and grantee_principal_id = ? and permission_name = ?",
                    row -> row.getString(1).strip(),
                    table.quoted(),
                    role,
                    grant.privilege().toUpperCase(Locale.ROOT));
            if (role >= 0 && !states.contains("D") && isGranted == states.isEmpty()) {
                session.execute((isGranted ? "grant %s on %s to %s" : "revoke %s on %s from %s")
                        .formatted(grant.privilege(), table.quoted(), quote(grant.role())));
            }
        });
    }

    @Override
    public boolean takesRepeatedNulls(TableName table, String column) {
        return session.number(
                        "select count(*) from sys.indexes i join sys.index_columns k on k.object_id = i.object_id and k.index_id = i.index_id where i.object_id = object_id(?) and i.is_unique = 1 and i.has_filter = 0 and col_name(k.object_id, k.column_id) = ?",
                        table.quoted(),
                        column)
                == 0;
    }

    @Override
    public void lock(String name) {
        // The lock needs an open transaction, which only touching a table starts.
        session.execute("select top (1) 1 from sys.databases");
        long outcome = session.number(
                "declare @outcome int; exec @outcome = sp_getapplock @Resource = " + dialect.text("smelter." + name)
                        + ", @LockMode = 'Exclusive', @LockOwner = 'Transaction'; select @outcome");
        if (outcome < 0) {
            // The procedure waits as long as the session's lock time-out, and reports by its result.
            ErrorCode code =
                    outcome == -1 ? ErrorCode.LOCK_TIMEOUT : outcome == -3 ? ErrorCode.DEADLOCK : ErrorCode.SQL_ERROR;
            throw new SqlFailure(
                    code.with("The lock on {} was refused with code {}.", safe(name), outcome),
                    0,
                    code != ErrorCode.SQL_ERROR,
                    null);
        }
    }

    @Override
    public boolean hasOpenTransaction() {
        return session.number("select @@trancount") > 0;
    }

    @Override
    public String createTemporary(List<Column> columns) {
        String name = "#" + temporaryName();
        // Text would otherwise take tempdb's collation, and clash with the warehouse's.
        List<Column> collated = columns.stream()
                .map(column -> SqlServerTypes.collated(column, "database_default"))
                .toList();
        session.execute("create table " + name + " (" + definitions(collated) + ")");
        return name;
    }

    /**
     * Makes the table and then inserts. With select into, columns would inherit IDENTITY, rowversion, NOT NULL and
     * collations.
     */
    @Override
    public String materialise(Query query) {
        List<Column> columns = describe(query);
        String name = createTemporary(columns);
        insert(name, new Relation(session, query, columns));
        return name;
    }

    /**
     * An expression may have 65,535 names and constants once its aliases are expanded, so a long query is computed first.
     * Select into keeps the collations, by which the user's conditions compare.
     */
    @Override
    public <T> T withComputed(Query rows, Function<Query, T> work) {
        if (rows.body().length() <= LONGEST_QUERY_TO_EXPAND) {
            return work.apply(rows);
        }
        String name = "#" + temporaryName();
        session.execute(rows.select("* into " + name).sql());
        T result = work.apply(Query.allOf(name));
        dropTemporary(name);
        return result;
    }
}
