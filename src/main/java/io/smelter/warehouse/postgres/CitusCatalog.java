package io.smelter.warehouse.postgres;

import io.smelter.project.Distribution;
import io.smelter.project.graph.Project;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Cluster;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * PostgreSQL's tables on a Citus cluster, seen from its coordinator.
 *
 * <p>A table is made as a local one, and distributed while it is empty. One that has rows is distributed by copying them
 * to a new table, which then takes its name, so that {@link DroppedObjects} keeps what was attached to it.
 *
 * <p>Citus cannot distribute a temporary table. A distributed stage is therefore an unlogged table beside the control tables. It is
 * made and dropped in one transaction, so no other session sees it, and no crash leaves it behind.
 */
final class CitusCatalog extends PostgresCatalog implements Cluster {
    /** Workers get only the settings that are local to a transaction. Without the zone, they would use their own. */
    private static final String SETTINGS = """
        set local citus.propagate_set_commands = 'local'; set local TimeZone = 'UTC'; set local extra_float_digits = 3;
        set local jit = off""";

    /** The tables that this session has made, and that are therefore empty for every other. */
    private final Set<String> created = new HashSet<>();

    CitusCatalog(Session session, StoredNames names, ScratchFiles scratch) {
        super(session, names, new DroppedObjects(session, scratch, sql -> drop(session, sql)));
    }

    /**
     * Citus refuses to drop a view after a parallel statement, and then keeps to one connection for each worker, lest
     * other connections miss the change. Those only ever read shards, never views, so both rules are lifted here.
     */
    private static void drop(Session session, String sql) {
        if (!sql.startsWith("drop view ")) {
            session.execute(sql);
            return;
        }
        String restore = session.first(
                        "select format('select set_config(%L, %L, true), set_config(%L, %L, true)', rule, current_setting(rule), mode, current_setting(mode))"
                                + " from (values ('citus.enforce_foreign_key_restrictions', 'citus.multi_shard_modify_mode')) settings (rule, mode)",
                        row -> row.getString(1))
                .orElseThrow();
        session.execute(
                "select set_config('citus.enforce_foreign_key_restrictions', 'off', true); " + sql + "; " + restore);
    }

    @Override
    public Optional<Cluster> cluster() {
        return Optional.of(this);
    }

    @Override
    protected void afterBegin() {
        session.execute(SETTINGS);
    }

    @Override
    public Distribution distributionOf(TableName table) {
        return distributionOf(dialect.quote(table));
    }

    /** A table with one shard that is not copied, as Citus makes for a foreign key, counts as local. */
    Distribution distributionOf(String table) {
        return session.first(
                        "select case when partkey is not null then column_to_column_name(logicalrelid, partkey) end from pg_dist_partition"
                                + " where logicalrelid = to_regclass(?) and (partkey is not null or repmodel = 't')",
                        row -> row.getString(1) == null ? Distribution.COPIED : Distribution.by(row.getString(1)),
                        table)
                .orElse(Distribution.LOCAL);
    }

    @Override
    public void createTable(TableName name, List<Column> columns) {
        super.createTable(name, columns);
        created.add(dialect.quote(name));
    }

    @Override
    public void distribute(TableName table, Distribution distribution) {
        String name = dialect.quote(table);
        if (created.contains(name)
                && distributionOf(name).equals(Distribution.LOCAL)
                && !session.exists(Query.allOf(name))) {
            distributeEmpty(name, distribution, "default");
        } else {
            copy(table, distribution, List.of());
        }
    }

    /** Citus cannot change the type of a distribution column, so the rows are copied to a table that has the new one. */
    @Override
    public void widen(TableName table, Column column) {
        Distribution distribution = distributionOf(table);
        if (distribution.isBy(column.name())) {
            copy(table, distribution, List.of(column));
        } else {
            super.widen(table, column);
        }
    }

    private void copy(TableName table, Distribution distribution, List<Column> widened) {
        String name = dialect.quote(table);
        String copy = dialect.quote(new TableName(table.schema(), uniqueName()));
        // Rows that another session wrote during the copy would be lost.
        session.execute("lock table " + name + " in exclusive mode");
        session.execute("create table " + copy + " (like " + name + " including defaults)");
        widened.forEach(column ->
                session.execute("alter table " + copy + " alter " + column.quoted() + " type " + column.nativeType()));
        distributeEmpty(copy, distribution, "default");
        created.add(copy);
        afterInsert(copy, session.execute("insert into " + copy + " select * from " + name));
        dropped.drop(name);
        session.execute("alter table " + copy + " rename to " + name.substring(name.indexOf("\".\"") + 2));
        dropped.madeAgain(name);
    }

    private void distributeEmpty(String table, Distribution distribution, String colocateWith) {
        if (distribution.column() != null) {
            session.execute("select create_distributed_table(%s, %s, colocate_with => %s)"
                    .formatted(dialect.text(table), dialect.text(distribution.column()), dialect.text(colocateWith)));
        } else if (distribution.equals(Distribution.COPIED)) {
            session.execute("select create_reference_table(?)", table);
        }
    }

    @Override
    public String materialise(Query rows, TableName like) {
        String stage = Project.CONTROL_SCHEMA + "." + uniqueName();
        session.execute("create unlogged table " + stage + " as " + rows.sql() + " with no data");
        distributeEmpty(stage, distributionOf(like), dialect.quote(like));
        created.add(stage);
        insert(stage, new Relation(session, rows, describe(Query.allOf(stage))));
        return stage;
    }

    /** Other processes make such tables too, and one of the same name would keep this one waiting. */
    private static String uniqueName() {
        return "smelter_" + UUID.randomUUID().toString().replace("-", "");
    }

    /**
     * Computes a copied table's new rows once. Citus would have each worker compute its own, and where the order of rows
     * matters, as under a limit, the copies could come to differ.
     */
    @Override
    public long insert(String table, Relation rows) {
        if (rows.session() != session || !distributionOf(table).equals(Distribution.COPIED)) {
            return super.insert(table, rows);
        }
        String computed = materialise(rows.query().select(Column.list(rows.columns())));
        long inserted = super.insert(table, rows.with(Query.allOf(computed), rows.columns()));
        dropTemporary(computed);
        return inserted;
    }

    /**
     * Analyses a distributed table only when it is new, since the coordinator does not know its size, and the workers'
     * autovacuum does. Citus refuses to analyse one of which the coordinator has written a copy or a shard itself.
     */
    @Override
    void afterInsert(String table, long rows) {
        if (session.number(
                        "select count(*) from pg_dist_shard join pg_dist_placement using (shardid) where logicalrelid = to_regclass(?) and (groupid = 0 or ?)",
                        table,
                        !created.contains(table))
                == 0) {
            super.afterInsert(table, rows);
        }
    }

    @Override
    public Query gathered(Query rows) {
        return Query.of("with _sm_gathered as materialized (" + rows.sql() + "\n) select * from _sm_gathered");
    }

    /** Opens a cursor, which plans the query and runs none of it. After an {@code explain}, Citus fails later statements. */
    @Override
    public boolean canRun(Query query) {
        return dropped.attempt(
                        "declare smelter_trial no scroll cursor for " + query.sql() + "; close smelter_trial",
                        "0A000|XX000")
                .isEmpty();
    }
}
