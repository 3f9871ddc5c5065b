package io.smelter.source.draft;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.sql.Names;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A file's rows, read once and kept for the questions that a draft asks.
 *
 * @param table has the sound rows and the flawed ones, with their trace
 */
record Survey(Workspace workspace, String table, List<Column> columns, Map<String, TextShape> shapes) {

    /** A key of two columns is looked for among this many. */
    private static final int PAIRED_COLUMNS = 4;

    static Survey of(Batch batch, Workspace workspace) {
        return new Survey(workspace, workspace.materialise(batch.traced()), batch.columns(), batch.shapes());
    }

    Query rows() {
        return rows("*");
    }

    /** Planning takes time for each column that is selected, even if none uses it. */
    Query rows(String selectList) {
        return Query.of("select " + selectList + " from " + table + " where " + Trace.REASON + " is null");
    }

    Query flawed() {
        return Query.allOf(table).select("*", "where " + Trace.REASON + " is not null");
    }

    /** Rows with a first field and no other, in a table that otherwise fills its rows. */
    Query noteLike() {
        String others = columns.stream()
                .skip(1)
                .map(column -> " and " + column.quoted() + " is null")
                .collect(joining());
        return rows().select("*", "where " + (columns.size() > 2) + others);
    }

    /** A last row that calls itself a total. */
    Query totalLike() {
        return rows().select("*", "order by " + Trace.LINE + " desc limit 1")
                .select(
                        "*",
                        "where regexp_full_match(cast(" + columns.get(0).quoted()
                                + " as varchar), '(?i) *(grand )?(totals?|sum):? *')");
    }

    long count(Query rows) {
        return workspace.intake().count(rows);
    }

    /** The line of the first of these rows, and what is wrong with it. */
    String firstOf(Query rows) {
        return workspace
                .intake()
                .first(
                        rows.select(Trace.LINE + ", " + Trace.REASON, "order by 1 limit 1")
                                .sql(),
                        row -> "line " + row.getLong(1) + (row.getString(2) == null ? "" : " " + row.getString(2)))
                .orElse("");
    }

    /** The first column or pair that is named like a key and could be one; failing those, the first column. */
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
