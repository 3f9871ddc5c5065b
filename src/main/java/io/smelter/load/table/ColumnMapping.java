package io.smelter.load.table;

import static java.util.stream.Collectors.joining;

import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.Lookup;
import io.smelter.project.SourceTrait;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.source.Batch;
import io.smelter.source.Trace;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Maps a batch's columns to the table's.
 *
 * @param conversions the name and type that each of the batch's columns is converted to
 * @param stageColumns the stage's column for each conversion, in the same order. It is the table's column, unless the
 *     column is not stored
 * @param writtenColumns the table's columns that get their values from a row: the source's columns and the lookups
 * @param tableColumns all columns that the table is to have, including those that Smelter generates
 */
public record ColumnMapping(
        Table table,
        List<ColumnConversion> conversions,
        List<Column> stageColumns,
        List<Column> writtenColumns,
        List<Column> tableColumns,
        FutureRows futureRows) {

    /**
     * Matches the batch to the definition and to the stored table.
     *
     * @throws Failure if that would lose a column, its values or the table's history
     */
    public static ColumnMapping plan(Target target, Batch batch, Project project, Instant now, Consumer<Message> warn) {
        target.requireWritable();
        Table table = target.table();
        List<ColumnConversion> conversions = new ColumnMatcher(target, batch).conversions();
        List<Column> incoming = new ArrayList<>(conversions.stream()
                .map(ColumnConversion::to)
                .filter(column -> isStored(table, column.name()))
                .toList());
        for (Lookup lookup : table.lookups()) {
            boolean isCalendar = project.resolver()
                    .find(lookup.dimension().name())
                    .orElseThrow()
                    .has(SourceTrait.KEYED_BY_DAY);
            incoming.add(target.dialect()
                    .column(target.dialect().identifier(lookup.column()), isCalendar ? SqlType.INT : SqlType.BIGINT));
        }
        List<Column> tableColumns = new TargetSchemaPlanner(target, warn).plan(incoming);
        target.placement().requireValid(tableColumns);
        Function<Column, Column> inTable =
                column -> Column.find(tableColumns, column.name()).orElseThrow();
        ColumnMapping mapping = new ColumnMapping(
                table,
                conversions,
                conversions.stream()
                        .map(ColumnConversion::to)
                        .map(column -> isStored(table, column.name()) ? inTable.apply(column) : column)
                        .toList(),
                incoming.stream().map(inTable).toList(),
                tableColumns,
                new FutureRows(now, target.dialect()));
        DefinitionChangeGuard.requireCompatible(target, mapping);
        return mapping;
    }

    public static boolean isStored(Table table, String column) {
        return !StampColumns.include(column) && table.rules().isStored(column);
    }

    public ColumnConversion conversion(String name) {
        return conversions.stream()
                .filter(column -> column.to().name().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow();
    }

    /** Finds a column of the stage, or else of the table. */
    public Column column(String name) {
        return Column.find(stageColumns, name)
                .or(() -> Column.find(tableColumns, name))
                .orElseThrow();
    }

    public List<Column> key() {
        return table.rules().key().stream().map(this::column).toList();
    }

    /**
     * Gives the written columns that a merge compares: all but the key, {@code changed_at}, and lookups of the table
     * itself, which follow from the others.
     */
    public List<Column> attributes() {
        return writtenColumns.stream()
                .filter(column -> !table.rules().isKey(column.name())
                        && !column.name().equalsIgnoreCase(table.dimension().changedAt()))
                .filter(column ->
                        table.lookup(column.name()).filter(table::isLookedUpBy).isEmpty())
                .toList();
    }

    /** Gives the names of the stored columns that came from the source. */
    public List<String> sourceColumnNames() {
        return conversions.stream()
                .filter(column -> !column.from().name().equals(Trace.FILE))
                .map(column -> column.to().name())
                .filter(name -> isStored(table, name))
                .toList();
    }

    /** Gives the written columns with the batch's types, which may be narrower than the table's. */
    public List<Column> writtenWithBatchTypes() {
        List<Column> typed = conversions.stream().map(ColumnConversion::to).toList();
        return writtenColumns.stream()
                .map(column -> new Column(
                        column.name(),
                        Column.find(typed, column.name()).orElse(column).type(),
                        column.nativeType()))
                .toList();
    }

    public KeyComparison keyComparison(Dialect dialect) {
        return KeyComparison.of(table, dialect);
    }

    /** Gives a condition that the rows with these two aliases have the same key. */
    public String sameKey(Dialect dialect, String stored, String other) {
        return key().stream()
                .map(column -> keyComparison(dialect)
                        .equal(column, stored + "." + column.quoted(), other + "." + column.quoted(), column.type()))
                .collect(joining(" and "));
    }

    /** Narrows the mapping to some of the batch's columns. */
    public ColumnMapping only(Predicate<String> named) {
        return new ColumnMapping(
                table,
                conversions.stream()
                        .filter(column -> named.test(column.to().name()))
                        .toList(),
                stageColumns.stream()
                        .filter(column -> named.test(column.name()))
                        .toList(),
                writtenColumns.stream()
                        .filter(column -> named.test(column.name()))
                        .toList(),
                tableColumns,
                futureRows);
    }
}
