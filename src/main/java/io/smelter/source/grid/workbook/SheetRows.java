package io.smelter.source.grid.workbook;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.source.grid.table.Cell;
import io.smelter.source.grid.table.Grid;
import io.smelter.source.grid.table.GridRow;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.ItemReader;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes rows of a sheet's cells, without the totals that the workbook marks.
 *
 * <p>A library that cannot calculate saves 0 or empty text as each formula's result, unless its user supplies one. In
 * such a workbook these results count only in a column where another formula has a different one.
 */
final class SheetRows {
    private final DataFile file;
    private final Sheet sheet;
    private final Session cancellable;
    private final Map<Long, List<Sheet.Totals>> totals;
    private @Nullable BitSet calculatedColumns;

    private SheetRows(DataFile file, Sheet sheet, List<Sheet.Totals> totals, Session cancellable) {
        this.file = file;
        this.sheet = sheet;
        this.cancellable = cancellable;
        this.totals = totals.stream().collect(Collectors.groupingBy(Sheet.Totals::row));
    }

    static Grid grid(DataFile file, Sheet sheet, Session cancellable) throws IOException {
        List<Sheet.Totals> totals = sheet.totals();
        return new Grid(
                sheet.name(),
                new FileContents<>(file, new SheetRows(file, sheet, totals, cancellable)::open),
                totals.stream()
                        .map(skipped -> Message.of(
                                "Row {} of {} was skipped, because the workbook marks it as a table's totals.",
                                skipped.row(),
                                safe(file.name())))
                        .toList());
    }

    private ItemReader<GridRow> open() throws IOException {
        ItemReader<StoredCell> cells = sheet.cells();
        return new ItemReader<>() {
            private @Nullable StoredCell ahead;
            private boolean started;

            @Override
            public @Nullable GridRow next() throws IOException {
                StoredCell cell = started ? ahead : cells.next();
                started = true;
                if (cell == null) {
                    return null;
                }
                long number = cell.row();
                List<Cell> row = new ArrayList<>();
                for (long chars = 0; cell != null && cell.row() == number; cell = cells.next()) {
                    chars += cell.value().text().length();
                    if (chars > Limits.RECORD_CHARS) {
                        throw file.failure(
                                number,
                                ErrorCode.TOO_LARGE,
                                "The row has more than 8 million characters, which is the limit.");
                    }
                    put(cell, row);
                }
                ahead = cell;
                return new GridRow(number, row);
            }

            @Override
            public void close() throws IOException {
                cells.close();
            }
        };
    }

    private void put(StoredCell cell, List<Cell> row) {
        if (isTotal(cell)) {
            return;
        }
        while (row.size() <= cell.column()) {
            row.add(Cell.EMPTY);
        }
        if (!row.set(cell.column(), value(cell)).text().isEmpty()) {
            throw Workbooks.damaged(file, cell.row());
        }
    }

    private boolean isTotal(StoredCell cell) {
        List<Sheet.Totals> inRow = totals.isEmpty() ? null : totals.get(cell.row());
        return inRow != null && inRow.stream().anyMatch(range -> range.has(cell));
    }

    private Cell value(StoredCell cell) {
        return cell.formula() != null
                        && cell.isZero()
                        && sheet.awaitsCalculation()
                        && !calculatedColumns().get(cell.column())
                ? StoredCell.uncalculated(cell.formula())
                : cell.value();
    }

    private BitSet calculatedColumns() {
        if (calculatedColumns == null) {
            BitSet columns = new BitSet();
            new FileContents<>(file, sheet::cells).forEach(cancellable, cell -> {
                if (cell.formula() != null && !cell.isZero() && !isTotal(cell)) {
                    columns.set(cell.column());
                }
            });
            calculatedColumns = columns;
        }
        return calculatedColumns;
    }
}
