package io.smelter.source.grid.workbook;

import io.smelter.source.grid.table.Cell;
import io.smelter.source.record.Field.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A cell that has a value or a formula, as either kind of workbook stores it.
 *
 * @param row counted from 1
 * @param column counted from 0
 * @param formula the cell's formula, if the value is its result
 * @param isZero whether the value is 0 or empty text, which libraries save as the result of what they did not calculate
 */
record StoredCell(
        long row, int column, Cell value, @Nullable String formula, boolean isZero) {

    static Cell uncalculated(String formula) {
        return Cell.of(Kind.ERROR, "=" + formula);
    }

    /** Gives a cell of text. One with half a character is an error, since no warehouse could store it. */
    static Cell text(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i)) && Character.isBmpCodePoint(text.codePointAt(i++))) {
                return Cell.of(Kind.ERROR, "#UNICODE!");
            }
        }
        return Cell.of(Kind.TEXT, text);
    }
}
