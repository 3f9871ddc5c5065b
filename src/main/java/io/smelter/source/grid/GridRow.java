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

    /** Up to the last cell that is not blank. */
    int width() {
        return Fields.filledWidth(texts());
    }

    /** The number of blank cells at its start. */
    int indent() {
        return (int) cells.stream().takeWhile(cell -> cell.text().isBlank()).count();
    }

    /** Just these columns, be their cells there or not. */
    GridRow between(int from, int to) {
        return new GridRow(
                number,
                IntStream.range(from, to)
                        .mapToObj(i -> i < cells.size() ? cells.get(i) : EMPTY)
                        .toList());
    }
}
