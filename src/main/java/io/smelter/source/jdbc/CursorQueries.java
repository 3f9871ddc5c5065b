package io.smelter.source.jdbc;

import static java.util.stream.Collectors.joining;

import io.smelter.control.state.IncrementalState;
import io.smelter.error.Failure;
import io.smelter.error.PlacedFailure;
import io.smelter.source.Batch;
import io.smelter.source.Bounds;
import io.smelter.source.CursorProbe;
import io.smelter.source.KeyChecksums;
import io.smelter.source.RangeChecksums;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The queries that a database is asked by its cursor column, for the ordinary range and for reconciling. */
record CursorQueries(JdbcReadContext readContext, Map<String, TypedValue> params, Column cursor, SqlType type)
        implements CursorProbe {
    /** A datetime counts in thirds of 10 ms. It is read to the millisecond, but compared with a param exactly. */
    private static final Duration DATETIME_ROUNDING = Duration.ofMillis(1);
    /** DuckDB refuses to compare a timestamp_ns with anything earlier. */
    private static final TypedValue EARLIEST_NANOS = TypedValue.parse(SqlType.TIMESTAMP, "1677-09-22T00:00:01");

    Rows select(Bounds bounds) {
        BoundSql sql = within(bounds);
        return readContext.select(sql.query(), sql.params());
    }

    @Override
    public Batch columns(List<String> names, Bounds bounds, Optional<Filter> filter) {
        BoundSql sql = within(bounds);
        String list = names.stream().map(readContext.remote()::quote).collect(joining(", "));
        return receive(new BoundSql(
                sql.query()
                        .select(
                                list,
                                filter.map(some -> "where " + some.sql(readContext.remote()::quote))
                                        .orElse("")),
                sql.params()));
    }

    @Override
    public Optional<Map<Long, KeyChecksums.Checksum>> keyChecksums(
            KeyChecksums checksums, List<String> key, Bounds bounds, int limit) {
        BoundSql sql = from(bounds).where(marker -> Optional.of(bounds.contains(quoted(), marker)));
        return readContext
                .remote()
                .vendor()
                .asWholeNumber(quoted(), cursor.type())
                .flatMap(number -> {
                    Query query = checksums.of(
                            sql.query(),
                            Stream.concat(key.stream().map(readContext.remote()::quote), Stream.of(number))
                                    .toList(),
                            readContext.remote().vendor().bigint());
                    return placed(
                            () -> KeyChecksums.read(readContext.remote().select(query.sql(), sql.params()), limit));
                });
    }

    @Override
    public Batch rowsWithin(Bounds bounds) {
        return receive(within(bounds));
    }

    @Override
    public Batch rowsAt(List<TypedValue> values) {
        // A time may have lost digits on its way into the warehouse, and is then equal to none in the source.
        boolean isExact = !type.hasTime()
                || Set.of(Vendor.POSTGRESQL, Vendor.MYSQL)
                        .contains(readContext.remote().vendor());
        return receive(from(Bounds.NONE)
                .where(marker -> Optional.of(
                        isExact
                                ? values.stream().map(marker).collect(joining(", ", quoted() + " in (", ")"))
                                : values.stream()
                                        .map(time ->
                                                rounded(Bounds.around(time)).contains(quoted(), marker))
                                        .collect(joining(" or ")))));
    }

    @Override
    public List<IncrementalState.Gap> count(List<IncrementalState.Gap> ranges) {
        RangeChecksums checksums = new RangeChecksums(ranges, quoted(), type);
        BoundSql all = from(Bounds.NONE);
        return placed(() -> checksums.read(
                readContext.remote().select(checksums.of(all.query()).sql(), all.params())));
    }

    private Batch receive(BoundSql sql) {
        return placed(() -> readContext.receive(readContext.select(sql.query(), sql.params())));
    }

    private <T> T placed(Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure e) {
            throw PlacedFailure.at(readContext.source().sql().place(), e);
        }
    }

    /** A row whose cursor is infinite or a zero date is in every range, since it would otherwise be neither loaded nor rejected. */
    private BoundSql within(Bounds bounds) {
        String orInvalid = readContext
                .remote()
                .vendor()
                .isOutOfRange(cursor, quoted())
                .map(" or "::concat)
                .orElse("");
        return from(rounded(bounds))
                .where(marker -> rounded(bounds).condition(quoted(), marker).map(within -> within + orInvalid));
    }

    private Bounds rounded(Bounds bounds) {
        return readContext.remote().isSqlServer() && cursor.nativeType().equals("datetime")
                ? bounds.widenedBy(DATETIME_ROUNDING)
                : bounds;
    }

    /** The user's table or query, with {@code @watermark} just below the bounds. */
    private BoundSql from(Bounds bounds) {
        boolean startsLate = bounds.lower().isEmpty() && cursor.nativeType().equals("timestamp_ns");
        Bounds allowed = startsLate ? new Bounds(Optional.of(EARLIEST_NANOS), bounds.upper()) : bounds;
        return BoundSql.of(readContext.source(), params, Optional.of(allowed.justBelow(type)));
    }

    private String quoted() {
        return readContext.remote().quote(cursor.name());
    }

    @Override
    public void close() {
        readContext.remote().close();
    }
}
