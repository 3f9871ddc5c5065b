package io.smelter.source.grid.table;

import java.util.ArrayList;
import java.util.List;

/** A row of a sheet or of an HTML table. */
public record GridRow(long number, List<Cell> cells) {

    /** Gives the cell in this column, which is empty past the row's end. */
    public Cell cell(int column) {
        return column < cells.size() ? cells.get(column) : Cell.EMPTY;
    }

    /** Gives the texts of the cells in this range of columns. */
    public List<String> texts(int from, int to) {
        List<String> texts = new ArrayList<>(to - from);
        for (int i = from; i < to; i++) {
            texts.add(cell(i).text());
        }
        return texts;
    }

    /** Counts the cells up to the last one that is not blank. */
    public int width() {
        int width = cells.size();
        while (width > 0 && cells.get(width - 1).text().isBlank()) {
            width--;
        }
        return width;
    }

    /** Counts the blank cells at its start. */
    public int indent() {
        int indent = 0;
        while (indent < cells.size() && cells.get(indent).text().isBlank()) {
            indent++;
        }
        return indent;
    }
}
