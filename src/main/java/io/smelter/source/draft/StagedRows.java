package io.smelter.source.draft;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.file.FolderColumns;
import io.smelter.source.store.FileSet;
import io.smelter.sql.Names;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A file's rows, read once into a temporary table that the drafter then queries.
 *
 * @param table holds the valid and the rejected rows, with their trace
 */
record StagedRows(
        Workspace workspace,
        String table,
        List<Column> columns,
        Map<String, TextShape> shapes,
        Set<String> folderColumns) {

    /** Limits the number of columns that are tried as keys, alone and in pairs. */
    private static final int PAIRED_COLUMNS = 4;

    static StagedRows of(Batch batch, FileSet files, Workspace workspace) {
        Set<String> folderColumns = files.present().keySet().stream()
                .flatMap(file -> FolderColumns.valuesIn(file.name()).keySet().stream())
                .collect(Collectors.toSet());
        return new StagedRows(
                workspace, workspace.materialise(batch.traced()), batch.columns(), batch.shapes(), folderColumns);
    }

    boolean isFromFolder(Column column) {
        return folderColumns.contains(column.name());
    }

    Query rows() {
        return rows("*");
    }

    /** Selects from the valid rows. Each selected column costs planning time, even if nothing uses it. */
    Query rows(String selectList) {
        return Query.of("select " + selectList + " from " + table + " where " + Trace.REASON + " is null");
    }

    Query rejected() {
        return Query.allOf(table).select("*", "where " + Trace.REASON + " is not null");
    }

    /** Selects the rows that have only a first field, if the table has more than two columns. */
    private Query noteLike() {
        String others = columns.stream()
                .skip(1)
                .map(column -> " and " + column.quoted() + " is null")
                .collect(joining());
        return rows().select("*", "where " + (columns.size() > 2) + others);
    }

    /** Selects the last row if its first field is a word like "total". */
    private Query totalLike() {
        return rows().select("*", "order by " + Trace.LINE + " desc limit 1")
                .select(
                        "*",
                        "where regexp_full_match(cast(" + columns.get(0).quoted()
                                + " as varchar), '(?i) *(grand )?(totals?|sum):? *')");
    }

    long count(Query rows) {
        return workspace.intake().count(rows);
    }

    /** Points out the valid rows that may not be data. */
    List<String> cautions() {
        List<String> cautions = new ArrayList<>();
        long notes = count(noteLike());
        if (notes > 0 && notes * 2 < count(rows())) {
            cautions.add("Rows with only a first field, as on line " + firstLine(noteLike())
                    + ", may be notes. They load, unless 'where' leaves them out.");
        }
        if (count(totalLike()) > 0) {
            cautions.add("The row on line " + firstLine(totalLike())
                    + " may be a total. It loads, and would be counted twice, unless 'where' leaves it out.");
        }
        return cautions;
    }

    private long firstLine(Query rows) {
        return workspace
                .intake()
                .number(rows.select("coalesce(min(" + Trace.LINE + "), 0)").sql());
    }

    /** Finds the first unique column or pair that is named like a key. Failing that, it tries the first column. */
    List<String> likelyKey(List<DraftColumn> drafted) {
        List<DraftColumn> named = drafted.stream()
                .filter(column ->
                        ColumnNames.isKeyLike(column.name()) && column.type().scale() == 0)
                .limit(PAIRED_COLUMNS)
                .toList();
        List<List<DraftColumn>> candidates = new ArrayList<>();
        named.forEach(column -> candidates.add(List.of(column)));
        for (int i = 0; i < named.size(); i++) {
            for (DraftColumn second : named.subList(i + 1, named.size())) {
                candidates.add(List.of(named.get(i), second));
            }
        }
        candidates.add(drafted.subList(0, 1));
        return candidates.stream()
                .filter(key ->
                        key.stream().allMatch(column -> column.nullWords().isEmpty()))
                .map(key -> key.stream().map(DraftColumn::name).toList())
                .filter(this::isUnique)
                .findFirst()
                .orElse(List.of());
    }

    private boolean isUnique(List<String> key) {
        String present = key.stream().map(name -> quote(name) + " is not null").collect(joining(" and "));
        long distinct = count(rows().select("distinct " + Names.quoteAll(key), "where " + present));
        return distinct > 1 && distinct == count(rows());
    }
}
