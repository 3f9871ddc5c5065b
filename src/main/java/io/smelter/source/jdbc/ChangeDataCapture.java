package io.smelter.source.jdbc;

import static io.smelter.sql.Names.quote;
import static java.util.Objects.requireNonNull;

import io.smelter.project.Rules;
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
import io.smelter.warehouse.SqlFailure;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SQL Server's change data capture: a snapshot first, then every change in the order of the log. */
record ChangeDataCapture(Remote remote, String table, String instance, Sources.Request request, Workspace workspace) {
    private static final SqlType LSN = SqlType.of(SqlType.Kind.BINARY);
    private static final int DELETE = 1;
    private static final int BEFORE_UPDATE = 3;

    Extraction read() {
        if (!Boolean.TRUE.equals(remote.read("select is_cdc_enabled from sys.databases where name = db_name()")
                .get(0)
                .get(0))) {
            throw new Failure(
                    "Change data capture is off in the source database. Run sys.sp_cdc_enable_db there, then sys.sp_cdc_enable_table.");
        }
        // Taken before any row: a change that the snapshot already has is replayed, and none falls between the two.
        List<@Nullable Object> kept = remote.read(
                        "select sys.fn_cdc_get_min_lsn(?), sys.fn_cdc_get_max_lsn()", instance)
                .get(0);
        if (!(kept.get(0) instanceof byte[] oldest) || Arrays.equals(oldest, new byte[oldest.length])) {
            throw new Failure(
                    "The capture instance '" + instance + "' does not exist, or this login may not read it. See"
                            + " sys.sp_cdc_help_change_data_capture; the login needs select on the table, and the instance's role if it has one.");
        }
        if (!(kept.get(1) instanceof byte[] newest) || Bounds.compare(newest, oldest) < 0) {
            throw new SqlFailure(
                    "The capture job has not reached '" + instance
                            + "' yet. If this lasts, see that SQL Server Agent is running",
                    0,
                    true,
                    null);
        }
        String columns = Names.quoteAll(capturedColumns(newest));
        Optional<TypedValue> position = Optional.of(new TypedValue(LSN, newest));
        if (request.range() instanceof Range.Since since) {
            byte[] read = (byte[]) Bounds.position(LSN, since).value();
            if (Arrays.equals(read, newest)) {
                return changes(
                        remote.select("select 0, " + columns + " from " + table + " where 1 = 0", List.of()), position);
            }
            byte[] next = (byte[]) requireNonNull(remote.read("select sys.fn_cdc_increment_lsn(?)", read)
                    .get(0)
                    .get(0));
            if (Bounds.compare(next, oldest) >= 0 && Bounds.compare(next, newest) <= 0) {
                // No order by: the function returns the changes in order, and its columns cannot reproduce that order.
                return changes(
                        remote.select(
                                "select \"__$operation\", " + columns + " from " + function(), List.of(next, newest)),
                        position);
            }
            workspace.warn(
                    "The source no longer has all changes since the watermark, so the whole table was compared.");
        }
        Rows snapshot = remote.select(
                "select " + columns + " from " + table + (request.range() instanceof Range.None ? " where 1 = 0" : ""),
                List.of());
        return new Extraction(
                Arrival.receive(snapshot, request.table().rules(), remote, workspace),
                Extraction.Scope.COMPLETE,
                position,
                List.of());
    }

    private String function() {
        return "cdc." + quote("fn_cdc_get_all_changes_" + instance) + "(?, ?, N'all update old')";
    }

    /** Changes have null for a computed column and for one that was dropped, and lack one that was added. */
    private List<String> capturedColumns(byte[] newest) {
        List<String> captured =
                Column.names(remote.describe("select * from " + function() + " where 1 = 0", List.of(newest, newest)));
        List<String> computed =
                remote
                        .read("select name from sys.columns where is_computed = 1 and object_id = object_id(?)", table)
                        .stream()
                        .map(row -> String.valueOf(row.get(0)))
                        .toList();
        Map<Boolean, List<String>> usable =
                Column.names(remote.describe("select * from " + table + " where 1 = 0", List.of())).stream()
                        .collect(Collectors.partitioningBy(
                                name -> Names.contains(captured, name) && !Names.contains(computed, name)));
        List<String> leftOut = usable.getOrDefault(false, List.of());
        if (!leftOut.isEmpty()) {
            workspace.warn("The capture instance has no values for " + Names.abridge(leftOut)
                    + ", which are not loaded. A new instance would capture added columns.");
        }
        return usable.getOrDefault(true, List.of());
    }

    private Extraction changes(Rows feed, Optional<TypedValue> position) {
        Rules rules = request.table().rules();
        List<String> keyNames = rules.key().stream().map(rules::sourceName).toList();
        List<Integer> key = IntStream.range(1, feed.columns().size())
                .filter(i -> Names.contains(keyNames, feed.columns().get(i).name()))
                .mapToObj(i -> i - 1)
                .toList();
        Rows rows = new ChangeRows(feed) {
            private List<@Nullable Object> before = List.of();

            /** An update of a key that is not the source's own primary key leaves the old one behind. */
            @Override
            List<Change> changes(int kind, List<@Nullable Object> values) {
                List<@Nullable Object> old = before;
                before = kind == BEFORE_UPDATE ? values : List.of();
                if (kind == BEFORE_UPDATE) {
                    return List.of();
                }
                Change change = new Change(values, kind == DELETE);
                boolean rekeyed =
                        !old.isEmpty() && key.stream().anyMatch(i -> !Objects.deepEquals(old.get(i), values.get(i)));
                return rekeyed ? List.of(new Change(old, true), change) : List.of(change);
            }
        };
        return new Extraction(
                Arrival.receive(rows, rules, remote, workspace), Extraction.Scope.CHANGES, position, List.of());
    }
}
