package io.smelter.source.grid.html;

import io.smelter.error.ErrorCode;
import io.smelter.source.grid.html.RowSpool.HtmlCell;
import io.smelter.source.grid.html.RowSpool.HtmlRow;
import io.smelter.source.grid.table.Cell;
import io.smelter.source.grid.table.GridRow;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.layout.Fields;
import io.smelter.source.record.Field;
import io.smelter.source.record.ItemReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Lays a table's cells out in rows and columns as a browser does, following rowspan and colspan. Several rows of
 * headings are merged into one row of names.
 */
final class HtmlTable implements ItemReader<GridRow> {
    private static final long MAX_CELLS = 5_000_000;
    /** With more rows of headings than this, the rest are taken for rows whose cells are th. */
    private static final int MAX_HEADINGS = 100;

    /** One column of a cell. A cell that spans columns has its value only in the first, so that it counts once. */
    private record Slot(HtmlCell cell, boolean isFirst, int lastRow) {
        Cell value() {
            return isFirst ? cell.value() : Cell.EMPTY;
        }
    }

    private static final Slot GAP = new Slot(new HtmlCell(Cell.EMPTY, false, 1, 1), true, -1);

    private final DataFile file;
    private final ItemReader<HtmlRow> written;
    private final Deque<GridRow> ready = new ArrayDeque<>();
    private boolean awaitsHeadings;
    private List<Slot> above = List.of();
    private int rows;
    private long cells;

    HtmlTable(DataFile file, ItemReader<HtmlRow> written, boolean hasHeader) {
        this.file = file;
        this.written = written;
        this.awaitsHeadings = hasHeader;
    }

    @Override
    public @Nullable GridRow next() throws IOException {
        if (awaitsHeadings) {
            awaitsHeadings = false;
            readHeadings();
        }
        if (!ready.isEmpty()) {
            return ready.poll();
        }
        HtmlRow row = written.next();
        if (row == null) {
            return null;
        }
        List<Cell> values = values(slots(row));
        return new GridRow(rows, values);
    }

    /** Reads the headings and the row after them, and makes one row of the headings. */
    private void readHeadings() throws IOException {
        List<List<Slot>> grid = new ArrayList<>();
        int headings = 0;
        boolean hasHead = false;
        for (HtmlRow row; headings == grid.size() && headings <= MAX_HEADINGS && (row = written.next()) != null; ) {
            List<Slot> slots = slots(row);
            grid.add(slots);
            hasHead |= row.isInHead();
            headings += row.isInHead()
                            || slots.stream().allMatch(slot -> slot.cell().isHeading())
                    ? 1
                    : 0;
        }
        if (headings > MAX_HEADINGS || (headings == grid.size() && !hasHead)) {
            headings = Math.min(headings, 1);
        }
        // A heading over a group of rows, or an empty one for filters, can follow the names.
        while (headings > 1
                && Fields.filledCount(texts(grid.get(headings - 1)))
                        < Math.min(2, grid.get(0).size())) {
            headings--;
        }
        for (int i = Math.max(0, headings - 1); i < grid.size(); i++) {
            ready.add(new GridRow(
                    i + 1L, i == headings - 1 && i > 0 ? names(grid.get(i - 1), grid.get(i)) : values(grid.get(i))));
        }
    }

    private static List<Cell> values(List<Slot> row) {
        return row.stream().map(Slot::value).toList();
    }

    private static List<String> texts(List<Slot> row) {
        return row.stream().map(slot -> slot.value().text()).toList();
    }

    /** Names the columns by the lowest row of headings. A missing or repeated name is prefixed with the one above. */
    private static List<Cell> names(List<Slot> upper, List<Slot> lower) {
        List<String> names = texts(lower);
        return IntStream.range(0, names.size())
                .mapToObj(i ->
                        i < upper.size() && (names.get(i).isEmpty() || Collections.frequency(names, names.get(i)) > 1)
                                ? (upper.get(i).cell().value().text() + " " + names.get(i)).strip()
                                : names.get(i))
                .map(name -> Cell.of(Field.Kind.TEXT, name))
                .toList();
    }

    private List<Slot> slots(HtmlRow row) {
        List<Slot> spanning = row.startsSection() ? List.of() : above;
        List<Slot> slots = new ArrayList<>();
        Iterator<HtmlCell> rest = row.cells().iterator();
        int index = rows++;
        while (rest.hasNext() || slots.size() < spanning.size()) {
            if (slots.size() < spanning.size() && spanning.get(slots.size()).lastRow() >= index) {
                slots.add(spanning.get(slots.size()));
            } else if (rest.hasNext()) {
                HtmlCell cell = rest.next();
                for (int i = 0; i < cell.colspan(); i++) {
                    slots.add(new Slot(
                            cell, i == 0, cell.rowspan() == 0 ? Integer.MAX_VALUE : index + cell.rowspan() - 1));
                }
            } else {
                slots.add(GAP);
            }
            if (slots.size() > 2 * Limits.COLUMNS) {
                throw file.failure(
                        rows, ErrorCode.TOO_LARGE, "The row spans more columns than the limit of {}.", Limits.COLUMNS);
            }
        }
        cells += slots.size();
        if (cells > MAX_CELLS) {
            throw file.failure(
                    rows, ErrorCode.TOO_LARGE, "The table spans more than 5 million cells, which is the limit.");
        }
        above = slots;
        return slots;
    }

    @Override
    public void close() throws IOException {
        written.close();
    }
}
