package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.Bounds;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SQL Server's change tracking: the keys that changed, joined to their present rows, all as of one moment. */
final class ChangeTracking {
    private final JdbcReadContext readContext;
    private final SourceConnection remote;
    private final TrackedTable table;

    ChangeTracking(JdbcReadContext readContext) {
        this.readContext = readContext;
        this.remote = readContext.remote();
        this.table = new TrackedTable(readContext);
    }

    Extraction read() {
        if (!(remote.value("select snapshot_isolation_state from sys.databases where name = db_name()")
                        instanceof Number state)
                || state.intValue() != 1) {
            throw new Failure(
                    ErrorCode.CHANGE_FEED_UNAVAILABLE,
                    "Change tracking is read in a snapshot, which the source database does not allow. Run there: alter database current set allow_snapshot_isolation on.");
        }
        requirePrimaryKey();
        remote.useSnapshot();
        // A transaction takes its snapshot when it first reads a table.
        remote.value("select case when exists (select 1 from " + table.name() + ") then 1 else 0 end");
        if (!(remote.value("select change_tracking_min_valid_version(object_id(?))", table.name())
                        instanceof Long oldest)
                || !(remote.value("select change_tracking_current_version()") instanceof Long newest)) {
            throw new Failure(
                    ErrorCode.CHANGE_FEED_UNAVAILABLE,
                    "Change tracking is off for {}, or this login may not see it. Enable it on the database and on the table, and grant view change tracking.",
                    safe(table.name()));
        }
        TypedValue position = new TypedValue(SqlType.BIGINT, newest);
        if (!(readContext.range() instanceof Range.Since since)) {
            // The change table is read now, so that a missing grant shows on the first load.
            remote.value("select count(*) from " + changeTable(), newest);
        } else if (!readContext.rereadsFor(table.columns())) {
            long read = (Long) Bounds.position(SqlType.BIGINT, since).value();
            if (read < oldest || read > newest) {
                readContext.warnOfFullRead("The source no longer has all changes since the watermark");
            } else if (read > oldest || hasUnchangedRows(read)) {
                return table.changes(changes(read), position);
            }
        }
        return table.snapshot(table.columns(), position);
    }

    /** A delete leaves nothing but the primary key, so that has to be the table's key. */
    private void requirePrimaryKey() {
        List<String> primaryKey = table.primaryKey()
                .orElseThrow(() -> new Failure(
                        ErrorCode.CHANGE_FEED_UNAVAILABLE,
                        "{} has no primary key, which change tracking needs.",
                        safe(table.name())));
        if (primaryKey.size() != table.key().size()
                || !table.key().stream().allMatch(name -> Names.contains(primaryKey, name))) {
            throw new Failure(
                    ErrorCode.CHANGE_FEED_UNAVAILABLE,
                    "Change tracking names changed rows by the primary key of {}. Use key: {}.",
                    safe(table.name()),
                    safe(primaryKey));
        }
    }

    /** A truncate restarts tracking at the current version, which the watermark may equal. It leaves no older row. */
    private boolean hasUnchangedRows(long since) {
        return Objects.equals(
                1,
                remote.value(
                        "select case when exists (select 1 from " + table.name() + " t where not exists (select 1 from "
                                + changeTable() + " where " + sameKey() + ")) then 1 else 0 end",
                        since));
    }

    private ChangeRows changes(long since) {
        List<String> key = key();
        String sql = "select " + list("c", key) + ", " + list("t", Column.names(table.columns())) + " from "
                + changeTable() + " left join " + table.name() + " t on " + sameKey();
        return new ChangeRows(remote.select(sql, List.of(since)), key.size(), key) {
            /** The row's key may be spelt otherwise than the tracked one, which its collation calls the same. */
            @Override
            List<Change> changes(List<@Nullable Object> trackedKey, List<@Nullable Object> row) {
                List<@Nullable Object> tracked = new ArrayList<>(row);
                IntStream.range(0, key.size())
                        .forEach(i -> tracked.set(keyPlaces().get(i), trackedKey.get(i)));
                return row.get(keyPlaces().get(0)) == null ? List.of(new Change(tracked, true)) : update(tracked, row);
            }
        };
    }

    /** Gives the key's columns in the table's own letter case, which a database may insist on. */
    private List<String> key() {
        return Column.names(table.columns()).stream()
                .filter(name -> Names.contains(table.key(), name))
                .toList();
    }

    /** Takes the version as a param, because T-SQL's grammar allows no literal above 2,147,483,647 there. */
    private String changeTable() {
        return "changetable(changes " + table.name() + ", ?) c";
    }

    private String sameKey() {
        return key().stream()
                .map(name -> "t.%1$s = c.%1$s".formatted(quote(name)))
                .collect(joining(" and "));
    }

    private static String list(String alias, List<String> names) {
        return names.stream().map(name -> alias + "." + quote(name)).collect(joining(", "));
    }
}
