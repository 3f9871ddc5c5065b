package io.smelter.source.jdbc;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.project.Rules;
import io.smelter.source.Batch;
import io.smelter.source.Bounds;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.Sources;
import io.smelter.source.Workspace;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Rows;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** SQL Server's change tracking: the keys that changed, joined to their present rows, all as of one moment. */
record ChangeTracking(Remote remote, String table, Sources.Request request, Workspace workspace) {

    Extraction read() {
        if (!(remote.read("select snapshot_isolation_state from sys.databases where name = db_name()")
                                .get(0)
                                .get(0)
                        instanceof Number state)
                || state.intValue() != 1) {
            throw new Failure(
                    "Change tracking is read in a snapshot, which the source database does not allow. Run there:"
                            + " alter database current set allow_snapshot_isolation on.");
        }
        List<String> primaryKey = primaryKey();
        remote.useSnapshot();
        List<String> columns = Column.names(remote.describe("select * from " + table + " where 1 = 0", List.of()));
        List<@Nullable Object> versions = remote.read(
                        "select change_tracking_min_valid_version(object_id(?)), change_tracking_current_version()",
                        table)
                .get(0);
        if (!(versions.get(0) instanceof Long oldest) || !(versions.get(1) instanceof Long newest)) {
            throw new Failure("Change tracking is off for " + table
                    + ", or this login may not see it. Enable it on the database and on"
                    + " the table, and grant view change tracking.");
        }
        Optional<TypedValue> position = Optional.of(new TypedValue(SqlType.BIGINT, newest));
        if (request.range() instanceof Range.Since since) {
            long read = (Long) Bounds.position(SqlType.BIGINT, since).value();
            if (read >= oldest && read <= newest) {
                return new Extraction(
                        receive(changes(columns, primaryKey, read)), Extraction.Scope.CHANGES, position, List.of());
            }
            workspace.warn(
                    "The source no longer has all changes since the watermark, so the whole table was compared.");
        }
        Rows snapshot = remote.select(
                "select * from " + table + (request.range() instanceof Range.None ? " where 1 = 0" : ""), List.of());
        return new Extraction(receive(snapshot), Extraction.Scope.COMPLETE, position, List.of());
    }

    /** A delete leaves nothing but the primary key, so that has to be the table's key. */
    private List<String> primaryKey() {
        List<String> primaryKey = remote
                .read(
                        "select c.name from sys.indexes i join sys.index_columns k on k.object_id = i.object_id and k.index_id = i.index_id"
                                + " join sys.columns c on c.object_id = k.object_id and c.column_id = k.column_id"
                                + " where i.is_primary_key = 1 and k.key_ordinal > 0 and i.object_id = object_id(?)",
                        table)
                .stream()
                .map(row -> String.valueOf(row.get(0)))
                .toList();
        Rules rules = request.table().rules();
        if (primaryKey.isEmpty()) {
            throw new Failure(
                    table + " does not exist, may not be read, or has no primary key, which change tracking needs.");
        }
        if (primaryKey.size() != rules.key().size()
                || !rules.key().stream().allMatch(name -> Names.contains(primaryKey, rules.sourceName(name)))) {
            throw new Failure("Change tracking names changed rows by the primary key of " + table + ". Use key: "
                    + primaryKey + ".");
        }
        return primaryKey;
    }

    private Rows changes(List<String> columns, List<String> primaryKey, long since) {
        String gone = "t." + quote(primaryKey.get(0)) + " is null";
        // The table's own spelling of a key, where there is one: its collation may call another the same.
        String values = columns.stream()
                .map(name -> primaryKey.contains(name)
                        ? "coalesce(t.%1$s, c.%1$s) as %1$s".formatted(quote(name))
                        : "t." + quote(name))
                .collect(joining(", "));
        String match = primaryKey.stream()
                .map(name -> "t.%1$s = c.%1$s".formatted(quote(name)))
                .collect(joining(" and "));
        String sql = "select case when " + gone + " then 1 else 0 end, " + values + " from changetable(changes " + table
                + ", " + since + ") c left join " + table + " t on " + match;
        return new ChangeRows(remote.select(sql, List.of())) {
            @Override
            List<Change> changes(int kind, List<@Nullable Object> row) {
                return List.of(new Change(row, kind == 1));
            }
        };
    }

    private Batch receive(Rows rows) {
        return Arrival.receive(rows, request.table().rules(), remote, workspace);
    }
}
