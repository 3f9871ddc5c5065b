package io.smelter.source.jdbc;

import static java.util.Objects.requireNonNull;

import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A change feed's rows, numbered in their order and with the deletes marked. */
abstract class ChangeRows implements Rows {
    /** One change: the row's values, of which a delete need have only the key. */
    record Change(List<@Nullable Object> values, boolean isDelete) {}

    private final Rows feed;
    private final List<Column> columns;
    private final Deque<Change> pending = new ArrayDeque<>();
    private long position;

    /** The feed's first column is its own, and says what kind of change the rest of the row is. */
    ChangeRows(Rows feed) {
        this.feed = feed;
        this.columns = Stream.concat(
                        feed.columns().stream().skip(1),
                        Stream.of(
                                new Column(Trace.LINE, SqlType.BIGINT, "bigint"),
                                new Column(Trace.DELETED, SqlType.INT, "int")))
                .toList();
    }

    /** The changes that one row of the feed makes known. */
    abstract List<Change> changes(int kind, List<@Nullable Object> values);

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        while (pending.isEmpty()) {
            @Nullable Object[] row = feed.next();
            if (row == null) {
                return null;
            }
            pending.addAll(changes(
                    ((Number) requireNonNull(row[0])).intValue(),
                    Arrays.asList(row).subList(1, row.length)));
        }
        Change change = pending.pop();
        @Nullable Object[] row = Arrays.copyOf(change.values().toArray(), columns.size());
        row[row.length - 2] = ++position;
        row[row.length - 1] = change.isDelete() ? 1 : null;
        return row;
    }

    @Override
    public void close() {
        feed.close();
    }
}
