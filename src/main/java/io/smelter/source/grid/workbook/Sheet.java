package io.smelter.source.grid.workbook;

import io.smelter.source.record.ItemReader;
import java.io.IOException;
import java.util.List;

/** A sheet of either kind of workbook. Nothing of it is read until it is asked for. */
interface Sheet {

    /** The row of totals under a table, with the table's first and last column. */
    record Totals(long row, int firstColumn, int lastColumn) {
        boolean has(StoredCell cell) {
            return cell.row() == row && cell.column() >= firstColumn && cell.column() <= lastColumn;
        }
    }

    String name();

    boolean isVisible();

    /** Says whether the program that wrote the workbook may have saved formulas without calculating them. */
    boolean awaitsCalculation();

    List<Totals> totals() throws IOException;

    /** Opens the cells, which come row by row. */
    ItemReader<StoredCell> cells() throws IOException;
}
