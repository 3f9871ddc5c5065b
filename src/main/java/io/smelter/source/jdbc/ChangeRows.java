package io.smelter.source.jdbc;

import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A change feed's rows, numbered in their order and with the deletes marked. */
abstract class ChangeRows implements Rows {
    /** One change: the row's values, of which a delete need have only the key. */
    record Change(List<@Nullable Object> values, boolean isDelete) {}

    private final Rows feed;
    private final int headings;
    private final List<Column> columns;
    private final List<Integer> key;
    private final Deque<Change> pending = new ArrayDeque<>();
    private long position;

    /** The feed's first columns, its headings, are its own. The table's follow. */
    ChangeRows(Rows feed, int headings, List<String> keyNames) {
        List<Column> values = feed.columns().subList(headings, feed.columns().size());
        this.feed = feed;
        this.headings = headings;
        this.columns = Stream.concat(
                        values.stream(),
                        Stream.of(
                                new Column(Trace.LINE, SqlType.BIGINT, "bigint"),
                                new Column(Trace.DELETED, SqlType.INT, "int")))
                .toList();
        this.key = keyNames.stream()
                .flatMap(name -> Column.find(values, name).stream())
                .map(values::indexOf)
                .toList();
    }

    /** The changes that one row of the feed makes known. */
    abstract List<Change> changes(List<@Nullable Object> heading, List<@Nullable Object> values);

    /** Where the key's columns are among the values. */
    List<Integer> keyPlaces() {
        return key;
    }

    /** An update that changes the key, if only in letter case, leaves the old one behind. */
    List<Change> update(List<@Nullable Object> before, List<@Nullable Object> after) {
        return key.stream().allMatch(i -> Objects.deepEquals(before.get(i), after.get(i)))
                ? List.of(new Change(after, false))
                : List.of(new Change(before, true), new Change(after, false));
    }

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
            List<@Nullable Object> all = Arrays.asList(row);
            pending.addAll(changes(all.subList(0, headings), all.subList(headings, row.length)));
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
