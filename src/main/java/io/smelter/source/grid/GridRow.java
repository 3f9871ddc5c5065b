package io.smelter.source.grid;

import io.smelter.source.layout.Fields;
import io.smelter.source.record.Field;
import java.util.List;
import java.util.stream.IntStream;

/** A row of a sheet or of an HTML table. */
record GridRow(long number, List<Field> cells) {
    static final Field EMPTY = Field.unnamed(Field.Kind.NULL, "");

    List<String> texts() {
        return cells.stream().map(Field::text).toList();
    }

    /** Counts the cells up to the last one that is not blank. */
    int width() {
        return Fields.filledWidth(texts());
    }

    /** Counts the blank cells at its start. */
    int indent() {
        return (int) cells.stream().takeWhile(cell -> cell.text().isBlank()).count();
    }

    /** Gives the cells in this range, padded with empty ones where the row is shorter. */
    GridRow between(int from, int to) {
        return new GridRow(
                number,
                IntStream.range(from, to)
                        .mapToObj(i -> i < cells.size() ? cells.get(i) : EMPTY)
                        .toList());
    }
}
