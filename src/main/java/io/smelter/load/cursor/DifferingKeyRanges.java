package io.smelter.load.cursor;

import io.smelter.control.state.TableState;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.StoredRows;
import io.smelter.source.Bounds;
import io.smelter.source.CursorProbe;
import io.smelter.source.KeyChecksums;
import io.smelter.source.KeyChecksums.Checksum;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The key ranges in which a large table differs from its source database, so that reconciling scans only those.
 *
 * <p>The key's values are cut into about {@value #RANGES} ranges, and each side computes {@link KeyChecksums} of its
 * keys and cursor values. The table leaves out the keys of the ordinary batch, since the load is about to write them.
 *
 * @param key the first column of the key
 */
record DifferingKeyRanges(ColumnConversion key, KeyChecksums checksums, Set<Long> ranges) {
    private static final long MIN_ROWS = 50_000;
    private static final int RANGES = 4096;
    private static final int MAX_RANGES_SCANNED = RANGES / 2;

    /**
     * Finds the ranges. It is empty if the source cannot compute checksums, or if so many differ that a full scan is as
     * fast.
     */
    static Optional<DifferingKeyRanges> find(
            StoredRows stored, CursorRange range, CursorProbe probe, Bounds scanned, boolean deletes) {
        ColumnMapping mapping = stored.mapping();
        List<ColumnConversion> key = mapping.key().stream()
                .map(column -> mapping.conversion(column.name()))
                .toList();
        Column cursor = range.column();
        boolean applies = !key.isEmpty()
                && key.stream()
                        .allMatch(column -> column.from().type().isInteger()
                                && column.to().type().isInteger()
                                && column.mask() == null
                                && !column.isRewritten())
                && (cursor.type().isInteger() || cursor.type().hasDate())
                && Column.find(mapping.writtenColumns(), cursor.name()).isPresent()
                && stored.target().table().rules().where() == null
                && stored.target()
                                .previousLoad()
                                .state()
                                .map(TableState::rowCount)
                                .orElse(0L)
                        >= MIN_ROWS;
        if (!applies) {
            return Optional.empty();
        }
        Session session = stored.session();
        Query live = stored.target().liveRows();
        KeyChecksums checksums =
                new KeyChecksums(width(session, live, key.get(0).to()));
        Optional<Map<Long, Checksum>> inSource = probe.keyChecksums(
                checksums,
                key.stream().map(column -> column.from().name()).toList(),
                new Bounds(scanned.lower(), range.bounds().lower()),
                2 * RANGES);
        if (inSource.isEmpty()) {
            return Optional.empty();
        }
        Query untouched = Query.of("select * from (%s) d where %s and not %s"
                .formatted(
                        live.sql(),
                        scanned.condition("d." + cursor.quoted(), session.dialect()::literal)
                                .orElse(Conditions.ALWAYS),
                        stored.hasKeyIn(range.keysInRange(key))));
        List<String> numbers = Stream.concat(
                        key.stream().map(column -> column.to().quoted()),
                        Stream.of(session.dialect().asWholeNumber(cursor.quoted(), cursor.type())))
                .toList();
        Map<Long, Checksum> inTable = KeyChecksums.read(
                        session.stream(checksums.of(untouched, numbers).sql()), Integer.MAX_VALUE)
                .orElseThrow();
        // A range that the source has purged whole has nothing to add.
        Set<Long> differing = Stream.concat(
                        inSource.get().keySet().stream(), deletes ? inTable.keySet().stream() : Stream.empty())
                .filter(start -> !Objects.equals(inSource.get().get(start), inTable.get(start)))
                .collect(Collectors.toCollection(TreeSet::new));
        return Optional.of(new DifferingKeyRanges(key.get(0), checksums, differing))
                .filter(found -> differing.size() <= MAX_RANGES_SCANNED);
    }

    private static long width(Session session, Query rows, Column key) {
        return session.first(
                        rows.select("min(%1$s), max(%1$s)".formatted(key.quoted()))
                                .sql(),
                        row -> row.getLong(2) / RANGES - row.getLong(1) / RANGES + 1)
                .orElseThrow();
    }

    /** Gives a condition that a stored row ({@code d}) is in these ranges. */
    String containsStoredRow() {
        return checksums.isIn(ranges, "d." + key.to().quoted());
    }

    CursorProbe.Filter inSource() {
        return quoting -> checksums.isIn(ranges, quoting.apply(key.from().name()));
    }
}
