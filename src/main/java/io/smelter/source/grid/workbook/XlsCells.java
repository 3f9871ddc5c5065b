package io.smelter.source.grid.workbook;

import io.smelter.source.grid.table.Cell;
import io.smelter.source.record.Field.Kind;
import io.smelter.source.record.ItemReader;
import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.poi.hssf.record.ArrayRecord;
import org.apache.poi.hssf.record.BOFRecord;
import org.apache.poi.hssf.record.BoolErrRecord;
import org.apache.poi.hssf.record.CellValueRecordInterface;
import org.apache.poi.hssf.record.EOFRecord;
import org.apache.poi.hssf.record.FormulaRecord;
import org.apache.poi.hssf.record.LabelRecord;
import org.apache.poi.hssf.record.LabelSSTRecord;
import org.apache.poi.hssf.record.MulRKRecord;
import org.apache.poi.hssf.record.NumberRecord;
import org.apache.poi.hssf.record.RKRecord;
import org.apache.poi.hssf.record.RecordInputStream;
import org.apache.poi.hssf.record.SharedFormulaRecord;
import org.apache.poi.hssf.record.StringRecord;
import org.apache.poi.hssf.record.TableRecord;
import org.apache.poi.ss.usermodel.CellType;
import org.apache.poi.ss.usermodel.FormulaError;
import org.jspecify.annotations.Nullable;

/** Streams the cells of one sheet of an xls file, in the order in which they are stored. */
final class XlsCells implements ItemReader<StoredCell> {
    /** Text with its fonts, which Excel 97 writes for the clipboard and some libraries for any cell. */
    private static final int RICH_LABEL = 0x00D6;
    /** The records Feature11 and Feature12 of [MS-XLS], which describe a table and which POI does not parse. */
    private static final int TABLE = 0x0872;

    private static final int QUERY_TABLE = 0x0878;
    private static final int BYTES_BEFORE_RANGE_COUNT = 19;
    private static final int RANGE_BYTES = 8;
    /** Stands for a formula, whose text an xls file does not hold. */
    private static final String FORMULA = "FORMULA";

    /** What has to be known of a sheet before its rows are read. */
    record Survey(boolean isInOrder, List<Sheet.Totals> totals) {}

    private final XlsWorkbook book;
    private final XlsRecords records;
    private final Deque<StoredCell> ready = new ArrayDeque<>();
    private @Nullable IntFunction<Cell> strings;
    /** Counts the open sections. A chart on the sheet is a section within it, and has cells of its own. */
    private int depth;

    private boolean ended;
    private long row;

    XlsCells(XlsWorkbook book, XlsRecords records) {
        this.book = book;
        this.records = records;
    }

    /** Gives a number by which cells sort row by row. */
    static long rank(long row, int column) {
        return (row << Short.SIZE) + column;
    }

    Survey survey() throws IOException {
        List<Sheet.Totals> totals = new ArrayList<>();
        boolean isInOrder = true;
        long last = -1;
        for (int type; (type = nextRecord()) != XlsRecords.END; ) {
            RecordInputStream in = records.current();
            switch (type) {
                case NumberRecord.sid,
                        RKRecord.sid,
                        MulRKRecord.sid,
                        LabelSSTRecord.sid,
                        LabelRecord.sid,
                        RICH_LABEL,
                        BoolErrRecord.sid,
                        FormulaRecord.sid -> {
                    long rank = rank(in.readUShort(), in.readUShort());
                    isInOrder &= rank > last;
                    // Each number of a run takes six bytes.
                    last = rank + (type == MulRKRecord.sid ? in.remaining() / 6 - 1 : 0);
                }
                case TABLE, QUERY_TABLE -> totals(in).ifPresent(totals::add);
                default -> {}
            }
        }
        return new Survey(isInOrder, totals);
    }

    /** Reads a table's range, and then its kind, its id, and its numbers of header and totals rows. */
    private static Optional<Sheet.Totals> totals(RecordInputStream in) {
        in.readFully(new byte[BYTES_BEFORE_RANGE_COUNT]);
        int ranges = in.readUShort();
        in.readFully(new byte[Integer.BYTES + Short.BYTES]);
        if (ranges == 0) {
            return Optional.empty();
        }
        in.readUShort();
        Sheet.Totals lastRow = new Sheet.Totals(in.readUShort() + 1L, in.readUShort(), in.readUShort());
        in.readFully(new byte[(ranges - 1) * RANGE_BYTES + 3 * Integer.BYTES]);
        return in.readInt() > 0 ? Optional.of(lastRow) : Optional.empty();
    }

    /** Moves to the worksheet's next record. A sheet of charts or macros has none. */
    private int nextRecord() throws IOException {
        while (!ended) {
            int type = records.next();
            if (type == XlsRecords.END || (depth == 0 && type != BOFRecord.sid)) {
                throw new EOFException();
            } else if (type == BOFRecord.sid) {
                ended = depth++ == 0 && new BOFRecord(records.current()).getType() != BOFRecord.TYPE_WORKSHEET;
            } else if (type == EOFRecord.sid) {
                ended = --depth == 0;
            } else if (depth == 1) {
                return type;
            }
        }
        return XlsRecords.END;
    }

    @Override
    public @Nullable StoredCell next() throws IOException {
        return Workbooks.guarded(book.file(), () -> row, () -> {
                    for (int type; ready.isEmpty() && (type = nextRecord()) != XlsRecords.END; ) {
                        read(type, records.current());
                    }
                    return ready;
                })
                .poll();
    }

    private void read(int type, RecordInputStream in) throws IOException {
        switch (type) {
            case NumberRecord.sid -> {
                NumberRecord cell = new NumberRecord(in);
                add(cell, book.format(cell.getXFIndex()).number(cell.getValue()));
            }
            case RKRecord.sid -> {
                RKRecord cell = new RKRecord(in);
                add(cell, book.format(cell.getXFIndex()).number(cell.getRKNumber()));
            }
            case MulRKRecord.sid -> {
                MulRKRecord run = new MulRKRecord(in);
                for (int i = 0; i < run.getNumColumns(); i++) {
                    add(
                            run.getRow(),
                            run.getFirstColumn() + i,
                            book.format(run.getXFAt(i)).number(run.getRKNumberAt(i)),
                            null,
                            false);
                }
            }
            case LabelSSTRecord.sid -> {
                LabelSSTRecord cell = new LabelSSTRecord(in);
                strings = strings == null ? book.strings() : strings;
                add(cell, strings.apply(cell.getSSTIndex()));
            }
            case LabelRecord.sid, RICH_LABEL -> {
                int labelRow = in.readUShort();
                int column = in.readUShort();
                in.readUShort();
                add(
                        labelRow,
                        column,
                        StoredCell.text(in.remaining() > Short.BYTES ? in.readString() : ""),
                        null,
                        false);
            }
            case BoolErrRecord.sid -> {
                BoolErrRecord cell = new BoolErrRecord(in);
                add(cell, cell.isBoolean() ? truth(cell.getBooleanValue()) : error(cell.getErrorValue()));
            }
            case FormulaRecord.sid -> formula(new FormulaRecord(in));
            default -> {}
        }
    }

    private void formula(FormulaRecord cell) throws IOException {
        Cell result =
                switch (cell.getCachedResultTypeEnum()) {
                    case NUMERIC -> book.format(cell.getXFIndex()).number(cell.getValue());
                    case BOOLEAN -> truth(cell.getCachedBooleanValue());
                    case ERROR -> error(cell.getCachedErrorValue());
                    default -> cell.hasCachedResultString() ? StoredCell.text(textResult()) : Cell.EMPTY;
                };
        boolean isZero =
                cell.getCachedResultTypeEnum() == CellType.NUMERIC ? cell.getValue() == 0 : result.kind() == Kind.NULL;
        add(cell.getRow(), cell.getColumn(), result, FORMULA, isZero);
    }

    /** Reads a formula's text, which follows it, after the definition of an array or of a shared formula. */
    private String textResult() throws IOException {
        for (int type; (type = nextRecord()) != StringRecord.sid; ) {
            if (type != SharedFormulaRecord.sid && type != ArrayRecord.sid && type != TableRecord.sid) {
                throw new EOFException();
            }
        }
        return new StringRecord(records.current()).getString();
    }

    private static Cell truth(boolean value) {
        return Cell.of(Kind.BOOLEAN, Boolean.toString(value));
    }

    private static Cell error(int code) {
        return Cell.of(
                Kind.ERROR,
                FormulaError.isValidCode(code) ? FormulaError.forInt(code).getString() : "#VALUE!");
    }

    private void add(CellValueRecordInterface cell, Cell value) {
        add(cell.getRow(), cell.getColumn(), value, null, false);
    }

    private void add(int rowIndex, int column, Cell value, @Nullable String formula, boolean isZero) {
        row = rowIndex + 1L;
        ready.add(new StoredCell(row, Objects.checkIndex(column, XlsxWorkbook.MAX_COLUMNS), value, formula, isZero));
    }

    @Override
    public void close() throws IOException {
        records.close();
    }
}
