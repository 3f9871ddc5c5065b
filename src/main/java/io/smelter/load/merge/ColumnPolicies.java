package io.smelter.load.merge;

import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Target;
import io.smelter.project.Extract;
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.source.Range;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says how a merge treats each column: its SCD type, and whether it orders a key's rows. */
final class ColumnPolicies {
    private final Target target;
    private final Table table;
    private final ColumnMapping mapping;
    private final Range range;
    private final List<Column> attributes;

    ColumnPolicies(Target target, ColumnMapping mapping, Range range) {
        this.target = target;
        this.table = target.table();
        this.mapping = mapping;
        this.range = range;
        this.attributes = mapping.attributes();
    }

    List<Column> attributes(Scd... types) {
        return attributes.stream()
                .filter(column -> List.of(types).contains(scd(column.name())))
                .toList();
    }

    /** Treats a new type 0 column as type 1 for this load, since the stored rows have no first value of it yet. */
    private Scd scd(String column) {
        Scd stated = table.scd(column);
        return stated == Scd.FIXED && target.addedColumn(column) ? Scd.OVERWRITTEN : stated;
    }

    Optional<Column> changedAt() {
        return Optional.ofNullable(table.dimension().changedAt()).map(mapping::column);
    }

    /** Gives the columns by which a row can be older than the stored one, the most significant first. */
    List<Column> ordering() {
        // A backfill of a source that logs its changes brings rows that later ones have replaced.
        return written(
                table.dimension().changedAt(),
                table.rules().latestBy(),
                range instanceof Range.Between ? cursor() : null);
    }

    /** Gives the columns that a flagged row copies from its delete, so that an older row cannot bring it back. */
    List<Column> takenFromDeletes() {
        return written(table.rules().latestBy(), cursor()).stream()
                .filter(attributes(Scd.OVERWRITTEN, Scd.VERSIONED, Scd.WITH_PREVIOUS)::contains)
                .toList();
    }

    private @Nullable String cursor() {
        return table.extract() instanceof Extract.Cursor cursor ? cursor.column() : null;
    }

    private List<Column> written(@Nullable String... names) {
        return Stream.of(names)
                .filter(Objects::nonNull)
                .flatMap(name -> Column.find(mapping.writtenColumns(), name).stream())
                .distinct()
                .toList();
    }

    /** Gives the alias of the column's value in the previous row or, for a type 0 column, of its first value. */
    String before(Column column) {
        return Trace.PREFIX + "before" + attributes.indexOf(column);
    }

    /** Gives a condition that a row's value differs from the previous row's. */
    String isChanged(Column column) {
        return target.dialect().differs(before(column), column.quoted(), column.type());
    }

    /** Gives the alias of the stored {@code previous_COLUMN} of a type 3 column. */
    String storedPrevious(Column column) {
        return Trace.PREFIX + "previous" + attributes.indexOf(column);
    }

    /** Gives the {@code partition by} clause of a window over each key's rows. */
    String partitionByKey() {
        return "partition by " + mapping.keyComparison(target.dialect()).grouping(mapping.key());
    }
}
