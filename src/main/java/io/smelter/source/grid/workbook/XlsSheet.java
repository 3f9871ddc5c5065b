package io.smelter.source.grid.workbook;

import io.smelter.error.ErrorCode;
import io.smelter.source.record.ItemReader;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.poi.hssf.record.BoundSheetRecord;
import org.jspecify.annotations.Nullable;

/**
 * A sheet of an xls file. Its tables are described after its cells, and a library may have written the cells in any
 * order, so a first pass finds out about both.
 */
final class XlsSheet implements Sheet {
    /** Limits the cells that are sorted in memory. Each counts as its text and this many characters more. */
    private static final long MAX_SORTED_CHARS = 100_000_000;

    private static final int CELL_CHARS = 100;

    private final XlsWorkbook book;
    private final BoundSheetRecord sheet;
    private XlsCells.@Nullable Survey survey;

    XlsSheet(XlsWorkbook book, BoundSheetRecord sheet) {
        this.book = book;
        this.sheet = sheet;
    }

    @Override
    public String name() {
        return sheet.getSheetname();
    }

    @Override
    public boolean isVisible() {
        return !sheet.isHidden() && !sheet.isVeryHidden();
    }

    @Override
    public boolean awaitsCalculation() {
        return book.awaitsCalculation();
    }

    @Override
    public List<Totals> totals() throws IOException {
        return survey().totals();
    }

    @Override
    public ItemReader<StoredCell> cells() throws IOException {
        if (survey().isInOrder()) {
            return open();
        }
        Map<Long, StoredCell> sorted = new TreeMap<>();
        long chars = 0;
        try (XlsCells cells = open()) {
            for (StoredCell cell; (cell = cells.next()) != null; ) {
                // As in Excel, the last value that was written to a cell counts.
                sorted.put(XlsCells.rank(cell.row(), cell.column()), cell);
                chars += CELL_CHARS + cell.value().text().length();
                if (chars > MAX_SORTED_CHARS) {
                    throw book.file()
                            .failure(
                                    0,
                                    ErrorCode.TOO_LARGE,
                                    "The sheet's cells are stored out of order, and are past the limit for that: about a million. Open and save it.");
                }
            }
        }
        return ItemReader.of(sorted.values().iterator(), () -> {});
    }

    private XlsCells.Survey survey() throws IOException {
        if (survey == null) {
            try (XlsCells cells = open()) {
                survey = Workbooks.guarded(book.file(), () -> 0, cells::survey);
            }
        }
        return survey;
    }

    private XlsCells open() throws IOException {
        return new XlsCells(book, new XlsRecords(book.file(), sheet.getPositionOfBof()));
    }
}
