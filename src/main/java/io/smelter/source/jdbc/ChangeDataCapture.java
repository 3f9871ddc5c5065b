package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.quote;
import static java.util.Objects.requireNonNull;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.source.Bounds;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.SqlFailure;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** SQL Server's change data capture: a snapshot first, then every change in the order of the log. */
final class ChangeDataCapture {
    private static final SqlType LSN = SqlType.of(SqlType.Kind.BINARY);
    /** The capture job records its progress even while nothing changes. */
    private static final int LONGEST_QUIET_MINUTES = 60;

    private final JdbcReadContext readContext;
    private final SourceConnection remote;
    private final String instance;
    private final TrackedTable table;

    ChangeDataCapture(JdbcReadContext readContext, String instance) {
        this.readContext = readContext;
        this.remote = readContext.remote();
        this.instance = instance;
        this.table = new TrackedTable(readContext);
    }

    Extraction read() {
        if (!Boolean.TRUE.equals(remote.value("select is_cdc_enabled from sys.databases where name = db_name()"))) {
            throw new Failure(
                    ErrorCode.CHANGE_FEED_UNAVAILABLE,
                    "Change data capture is off in the source database. Run sys.sp_cdc_enable_db there, then sys.sp_cdc_enable_table.");
        }
        // The position is taken before any row is read. A change that the snapshot already has is replayed, and none
        // is missed.
        byte[] newest = newest();
        TypedValue position = new TypedValue(LSN, newest);
        List<Map<String, @Nullable Object>> captured = captured();
        List<Column> columns = capturedColumns(captured);
        requireUniqueKey();
        requireGrant();
        Optional<Extraction> changes =
                readContext.range() instanceof Range.Since since && !readContext.rereadsFor(columns)
                        ? changes(
                                changeTable(columns, captured),
                                (byte[]) Bounds.position(LSN, since).value(),
                                position)
                        : Optional.empty();
        return changes.orElseGet(() -> table.snapshot(columns, position));
    }

    private byte[] oldest() {
        if (!(remote.value("select sys.fn_cdc_get_min_lsn(?)", instance) instanceof byte[] oldest)
                || Arrays.equals(oldest, new byte[oldest.length])) {
            throw new Failure(
                    ErrorCode.CHANGE_FEED_UNAVAILABLE,
                    "The capture instance '{}' does not exist, has not started, or may not be read by this login. See sys.sp_cdc_help_change_data_capture; the login needs select on the table, and the instance's role if it has one.",
                    safe(instance));
        }
        return oldest;
    }

    private byte[] newest() {
        byte[] oldest = oldest();
        if (!(remote.value("select sys.fn_cdc_get_max_lsn()") instanceof byte[] newest)
                || Bounds.compare(newest, oldest) < 0) {
            throw new SqlFailure(
                    ErrorCode.CHANGE_FEED_UNAVAILABLE.with(
                            "The capture job has not reached '{}' yet. If this lasts, see that SQL Server Agent is running.",
                            safe(instance)),
                    0,
                    true,
                    null);
        }
        if (remote.value("select datediff(minute, sys.fn_cdc_map_lsn_to_time(?), getdate())", newest)
                        instanceof Number minutes
                && minutes.intValue() > LONGEST_QUIET_MINUTES) {
            readContext
                    .workspace()
                    .warn(Message.of(
                            "The capture job has recorded nothing for {} minutes, so the table may be that far behind. See that SQL Server Agent is running.",
                            safe(minutes)));
        }
        return newest;
    }

    /**
     * Gives the columns that the changes have values for. They have null for a computed or dropped column, and lack an
     * added one.
     */
    private List<Column> capturedColumns(List<Map<String, @Nullable Object>> captured) {
        String source = quote(String.valueOf(captured.get(0).get("source_schema"))) + "."
                + quote(String.valueOf(captured.get(0).get("source_table")));
        if (!Objects.equals(
                remote.value("select object_id(?)", source), remote.value("select object_id(?)", table.name()))) {
            throw new Failure(
                    ErrorCode.CHANGE_FEED_UNAVAILABLE,
                    "The capture instance '{}' has the changes of {}, not of {}. Correct 'cdc' or 'table'.",
                    safe(instance),
                    safe(source),
                    safe(table.name()));
        }
        List<String> usable = remote
                .read(
                        "select name, column_id from sys.columns where is_computed = 0 and object_id = object_id(?)",
                        table.name())
                .stream()
                .filter(row -> captured.stream()
                        .anyMatch(column -> Objects.equals(column.get("column_name"), row.get(0))
                                && Objects.equals(column.get("column_id"), row.get(1))))
                .map(row -> String.valueOf(row.get(0)))
                .toList();
        List<String> leftOut = Column.names(table.columns()).stream()
                .filter(name -> !usable.contains(name))
                .toList();
        if (!leftOut.isEmpty()) {
            readContext
                    .workspace()
                    .warn(Message.of(
                            "The capture instance has no values for {}, which are not loaded. A new instance would capture added columns, but never computed ones.",
                            safe(Names.abridge(leftOut))));
        }
        return table.columns().stream()
                .filter(column -> usable.contains(column.name()))
                .toList();
    }

    /** If two rows could share a key, the delete of one would take the other with it. */
    private void requireUniqueKey() {
        if (table.uniqueKeys().stream()
                .noneMatch(unique -> unique.stream().allMatch(name -> Names.contains(table.key(), name)))) {
            throw new Failure(
                    ErrorCode.CHANGE_FEED_UNAVAILABLE,
                    "Changes can be followed only by a key that the source keeps unique. Use the primary key of {} as 'key', or give it a unique index on {}.",
                    safe(table.name()),
                    safe(Names.abridge(table.key())));
        }
    }

    /**
     * Reads the changes since a position. It gives nothing if they would not lead to the table that a snapshot gives.
     */
    private Optional<Extraction> changes(ChangeTable changeTable, byte[] read, TypedValue newest) {
        // Every watermark was once the newest commit. A restored log may have grown past it, but will not have it.
        if (Bounds.compare(read, newest.value()) > 0
                || Bounds.compare(read, oldest()) < 0
                || remote.value("select sys.fn_cdc_map_lsn_to_time(?)", read) == null) {
            readContext.warnOfFullRead("The source no longer has all changes since the watermark");
            return Optional.empty();
        }
        CapturedRows rows = new CapturedRows(
                remote.select(changeTable.sql(), List.of(read, newest.value())), table.key(), changeTable.large());
        Extraction changes = table.changes(rows, newest);
        if (Bounds.compare(read, oldest()) < 0) {
            readContext.warnOfFullRead("The cleanup job removed changes while they were read");
        } else if (rows.isAmbiguous()) {
            readContext.warnOfFullRead("The order of the changes does not tell which row has which key");
        } else if (rows.isIncomplete()) {
            readContext.warnOfFullRead("An update left out a large value that has changed since");
        } else {
            return Optional.of(changes);
        }
        return Optional.empty();
    }

    private List<Map<String, @Nullable Object>> captured() {
        try (Rows rows = remote.select("exec sys.sp_cdc_get_captured_columns ?", List.of(instance))) {
            return rows.toMaps(Integer.MAX_VALUE);
        }
    }

    /** Runs at every load, so that a missing grant shows on the first. */
    private void requireGrant() {
        String name = ChangeTable.name(instance);
        if (!Objects.equals(1, remote.value("select has_perms_by_name(?, 'OBJECT', 'SELECT')", name))) {
            throw new Failure(
                    ErrorCode.CHANGE_FEED_UNAVAILABLE,
                    "Only the change table has the order of a transaction's changes, and this login may not read it. Run in the source: grant select on {} to {}.",
                    safe(name),
                    safe(quote(String.valueOf(remote.value("select user_name()")))));
        }
    }

    private ChangeTable changeTable(List<Column> columns, List<Map<String, @Nullable Object>> captured) {
        List<String> names = Column.names(columns);
        // An update never changes a primary key, whereas another unique key may pass from one row to the next.
        List<String> identity = table.primaryKey()
                .filter(names::containsAll)
                .orElseGet(() -> names.stream()
                        .filter(name -> Names.contains(table.key(), name))
                        .toList());
        Map<String, Integer> ordinals = new HashMap<>();
        captured.forEach(column -> ordinals.put(
                String.valueOf(column.get("column_name")),
                ((Number) requireNonNull(column.get("column_ordinal"))).intValue()));
        return new ChangeTable(instance, table.name(), columns, identity, ordinals);
    }
}
