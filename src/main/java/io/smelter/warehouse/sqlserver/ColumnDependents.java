package io.smelter.warehouse.sqlserver;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.error.Message;
import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.StoredTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The indexes, constraints, defaults and statistics that others have put on some columns of a table. SQL Server refuses
 * to drop or retype a column that has any, so they are scripted and dropped first, and made again afterwards. One that
 * needs a column that is gone goes with it, as on PostgreSQL.
 */
final class ColumnDependents {
    /**
     * @param needs the columns that it cannot do without
     * @param create gives the statements that make it again, from a test of whether the table still has a column
     */
    private record Dependent(
            String name, List<String> needs, String drop, Function<Predicate<String>, List<String>> create) {}

    private record IndexColumn(
            int index, String name, int keyOrdinal, boolean descending, boolean included, boolean partitions) {}

    private final Session session;
    private final StoredTable table;
    private final List<String> changing;
    private final String alter;

    /** They are in the order in which they can be made: the clustered index first, and foreign keys last. */
    private final List<Dependent> dependents = new ArrayList<>();

    private ColumnDependents(Session session, StoredTable table, List<String> changing) {
        this.session = session;
        this.table = table;
        this.changing = changing;
        this.alter = "alter table " + table.name().quoted();
    }

    /** Drops what depends on these columns. Smelter's own indexes must be gone already. */
    static ColumnDependents drop(Session session, StoredTable table, List<String> changing) {
        ColumnDependents found = new ColumnDependents(session, table, changing);
        found.findIndexes();
        found.findStatistics();
        found.findDefaults();
        found.findChecks();
        new SqlServerForeignKeys(session)
                .from(table.name())
                .forEach((key, columns) -> found.addConstraint(key.name(), columns, key.restore()));
        for (int i = found.dependents.size() - 1; i >= 0; i--) {
            session.execute(found.dependents.get(i).drop());
        }
        return found;
    }

    void restore(Predicate<String> hasColumn) {
        for (Dependent dependent : dependents) {
            try {
                if (dependent.needs().stream().allMatch(hasColumn)) {
                    dependent.create().apply(hasColumn).forEach(session::execute);
                }
            } catch (SqlFailure e) {
                throw SqlServerErrors.explained(
                        e,
                        Message.of(
                                "'{}' on {} does not work with the table's new columns. Change or drop it, or declare the column's former type, and load again.",
                                safe(dependent.name()),
                                table.name()));
            }
        }
    }

    private boolean anyChanges(List<String> columns) {
        return columns.stream().anyMatch(column -> Names.contains(changing, column));
    }

    private void addConstraint(String name, List<String> columns, List<String> create) {
        if (anyChanges(columns)) {
            dependents.add(
                    new Dependent(name, columns, alter + " drop constraint " + quote(name), hasColumn -> create));
        }
    }

    /** Gives the columns that a condition names. */
    private List<String> columnsIn(@Nullable String condition) {
        SqlText text = new SqlText(Objects.toString(condition, ""), Engine.SQLSERVER);
        return Column.names(table.columns()).stream().filter(text::names).toList();
    }

    private <T> List<T> ofTable(String sql, Session.Mapper<T> row) {
        return session.query(sql, row, table.name().quoted());
    }

    /** Leaves out a clustered columnstore, which follows the table's columns by itself. */
    private void findIndexes() {
        List<IndexColumn> columns = ofTable(
                "select index_id, col_name(object_id, column_id), key_ordinal, is_descending_key, is_included_column, partition_ordinal"
                        + " from sys.index_columns where object_id = object_id(?) order by index_id, key_ordinal, index_column_id",
                row -> new IndexColumn(
                        row.getInt(1),
                        row.getString(2),
                        row.getInt(3),
                        row.getBoolean(4),
                        row.getBoolean(5),
                        row.getInt(6) > 0));
        if (columns.isEmpty()) {
            return;
        }
        ofTable(
                        "select i.index_id, i.name, i.type, i.is_unique, i.is_primary_key, i.is_unique_constraint, i.filter_definition,"
                                + " i.fill_factor, i.is_padded, i.ignore_dup_key, i.allow_row_locks, i.allow_page_locks, i.is_disabled,"
                                + " s.name as space, s.is_default, (select max(p.data_compression_desc) from sys.partitions p"
                                + " where p.object_id = i.object_id and p.index_id = i.index_id) as compression"
                                + " from sys.indexes i left join sys.data_spaces s on s.data_space_id = i.data_space_id"
                                + " where i.object_id = object_id(?) and i.type in (1, 2, 6) and i.is_hypothetical = 0 order by i.index_id",
                        row -> index(row, columns))
                .forEach(index -> index.ifPresent(dependents::add));
    }

    private Optional<Dependent> index(ResultSet row, List<IndexColumn> ofEveryIndex) throws SQLException {
        int id = row.getInt("index_id");
        List<IndexColumn> columns =
                ofEveryIndex.stream().filter(column -> column.index() == id).toList();
        String filter = row.getString("filter_definition");
        List<String> needs = new ArrayList<>(columnsIn(filter));
        needs.addAll(names(columns, column -> column.keyOrdinal() > 0 || column.partitions()));
        List<String> included = names(columns, IndexColumn::included);
        if (!anyChanges(needs) && !anyChanges(included)) {
            return Optional.empty();
        }

        String name = row.getString("name");
        String on = quote(name) + " on " + table.name().quoted();
        boolean isColumnstore = row.getInt("type") == 6;
        boolean isPrimary = row.getBoolean("is_primary_key");
        boolean isConstraint = isPrimary || row.getBoolean("is_unique_constraint");
        String kind =
                row.getInt("type") == 1 ? "clustered" : isColumnstore ? "nonclustered columnstore" : "nonclustered";
        String start = isConstraint
                ? alter + " add constraint " + quote(name) + (isPrimary ? " primary key " : " unique ") + kind
                : "create " + (row.getBoolean("is_unique") ? "unique " : "") + kind + " index " + on;
        String key = columns.stream()
                .filter(column -> column.keyOrdinal() > 0)
                .map(column -> quote(column.name()) + (column.descending() ? " desc" : ""))
                .collect(joining(", "));
        String end =
                where(filter) + options(row, isColumnstore) + storage(row, names(columns, IndexColumn::partitions));
        boolean isDisabled = row.getBoolean("is_disabled");
        return Optional.of(new Dependent(
                name,
                needs,
                isConstraint ? alter + " drop constraint " + quote(name) : "drop index " + on,
                hasColumn -> {
                    String kept =
                            Names.quoteAll(included.stream().filter(hasColumn).toList());
                    if (isColumnstore && kept.isEmpty()) {
                        return List.of();
                    }
                    String create = start + " (" + (isColumnstore ? kept : key) + ")"
                            + (isColumnstore || kept.isEmpty() ? "" : " include (" + kept + ")") + end;
                    return isDisabled ? List.of(create, "alter index " + on + " disable") : List.of(create);
                }));
    }

    private static List<String> names(List<IndexColumn> columns, Predicate<IndexColumn> wanted) {
        return columns.stream().filter(wanted).map(IndexColumn::name).toList();
    }

    private static String where(@Nullable String filter) {
        return filter == null ? "" : " where " + filter;
    }

    /** Gives the options that differ from the defaults. A columnstore takes only its compression. */
    private static String options(ResultSet index, boolean isColumnstore) throws SQLException {
        Map<String, Boolean> options = new LinkedHashMap<>();
        if (!isColumnstore) {
            options.put("fillfactor = " + index.getInt("fill_factor"), index.getInt("fill_factor") > 0);
            options.put("pad_index = on", index.getBoolean("is_padded") && index.getInt("fill_factor") > 0);
            options.put("ignore_dup_key = on", index.getBoolean("ignore_dup_key"));
            options.put("allow_row_locks = off", !index.getBoolean("allow_row_locks"));
            options.put("allow_page_locks = off", !index.getBoolean("allow_page_locks"));
        }
        String compression = Names.fold(Objects.toString(index.getString("compression"), "none"));
        options.put("data_compression = " + compression, !compression.matches("none|columnstore"));
        String set = options.keySet().stream().filter(options::get).collect(joining(", "));
        return set.isEmpty() ? "" : " with (" + set + ")";
    }

    /** Names the index's filegroup or partition scheme, unless it is the default one. */
    private static String storage(ResultSet index, List<String> partitionedBy) throws SQLException {
        String space = index.getString("space");
        return space == null || index.getBoolean("is_default")
                ? ""
                : " on " + quote(space) + (partitionedBy.isEmpty() ? "" : " (" + Names.quoteAll(partitionedBy) + ")");
    }

    private void findStatistics() {
        record Statistics(int id, String name, @Nullable String filter) {}
        for (Statistics each : ofTable(
                "select stats_id, name, filter_definition from sys.stats where object_id = object_id(?) and user_created = 1",
                row -> new Statistics(row.getInt(1), row.getString(2), row.getString(3)))) {
            List<String> columns = ofTable(
                    "select col_name(object_id, column_id) from sys.stats_columns where object_id = object_id(?) and stats_id = "
                            + each.id() + " order by stats_column_id",
                    row -> row.getString(1));
            List<String> needs = Stream.concat(columns.stream(), columnsIn(each.filter()).stream())
                    .toList();
            String name = quote(each.name());
            String create = "create statistics %s on %s (%s)%s"
                    .formatted(name, table.name().quoted(), Names.quoteAll(columns), where(each.filter()));
            if (anyChanges(needs)) {
                dependents.add(new Dependent(
                        each.name(),
                        needs,
                        "drop statistics " + table.name().quoted() + "." + name,
                        hasColumn -> List.of(create)));
            }
        }
    }

    private void findDefaults() {
        record Default(String name, String column, String value) {}
        for (Default each : ofTable(
                "select name, col_name(parent_object_id, parent_column_id), definition from sys.default_constraints with (nolock)"
                        + " where parent_object_id = object_id(?) order by name",
                row -> new Default(row.getString(1), row.getString(2), row.getString(3)))) {
            addConstraint(
                    each.name(),
                    List.of(each.column()),
                    List.of("%s add constraint %s default %s for %s"
                            .formatted(alter, quote(each.name()), each.value(), quote(each.column()))));
        }
    }

    private void findChecks() {
        record Check(String name, String condition, boolean disabled, boolean untrusted, boolean notForReplication) {}
        for (Check each : ofTable(
                "select name, definition, is_disabled, is_not_trusted, is_not_for_replication from sys.check_constraints with (nolock)"
                        + " where parent_object_id = object_id(?) order by name",
                row -> new Check(
                        row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4), row.getBoolean(5)))) {
            String name = quote(each.name());
            String add = "%s%s add constraint %s check %s%s"
                    .formatted(
                            alter,
                            each.untrusted() ? " with nocheck" : "",
                            name,
                            each.notForReplication() ? "not for replication " : "",
                            each.condition());
            addConstraint(
                    each.name(),
                    columnsIn(each.condition()),
                    each.disabled() ? List.of(add, alter + " nocheck constraint " + name) : List.of(add));
        }
    }
}
