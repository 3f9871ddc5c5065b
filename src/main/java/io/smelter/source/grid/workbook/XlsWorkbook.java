package io.smelter.source.grid.workbook;

import io.smelter.source.grid.table.Cell;
import io.smelter.source.input.DataFile;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.poi.hssf.record.BOFRecord;
import org.apache.poi.hssf.record.BoundSheetRecord;
import org.apache.poi.hssf.record.ContinueRecord;
import org.apache.poi.hssf.record.DateWindow1904Record;
import org.apache.poi.hssf.record.EOFRecord;
import org.apache.poi.hssf.record.ExtendedFormatRecord;
import org.apache.poi.hssf.record.FormatRecord;
import org.apache.poi.hssf.record.RecalcIdRecord;
import org.apache.poi.hssf.record.RecordInputStream;
import org.apache.poi.hssf.record.SSTRecord;
import org.apache.poi.hssf.record.common.UnicodeString;

/** Reads what an xls file of Excel 97 or later says of its sheets: where they start, their styles, and their texts. */
final class XlsWorkbook {
    private final DataFile file;
    private final SharedStrings strings;
    private List<CellFormat> formats = List.of();
    /** A program that calculates says which engine it has, and a library does not. */
    private boolean awaitsCalculation = true;

    private XlsWorkbook(DataFile file, Supplier<Path> temporaryFile) {
        this.file = file;
        this.strings = new SharedStrings(file, temporaryFile, this::readStrings);
    }

    static List<Sheet> sheets(DataFile file, Supplier<Path> temporaryFile) throws IOException {
        try (XlsRecords records = new XlsRecords(file, 0)) {
            return new XlsWorkbook(file, temporaryFile).sheets(records);
        }
    }

    private List<Sheet> sheets(XlsRecords records) throws IOException {
        List<Sheet> sheets = new ArrayList<>();
        List<Integer> ids = new ArrayList<>();
        Map<Integer, String> codes = new HashMap<>();
        boolean countsFrom1904 = false;
        for (int type; (type = records.next()) != EOFRecord.sid; ) {
            RecordInputStream in = records.current();
            switch (type) {
                case BOFRecord.sid -> {
                    if (new BOFRecord(in).getVersion() != BOFRecord.VERSION) {
                        throw Workbooks.tooOld(file);
                    }
                }
                case FormatRecord.sid -> {
                    FormatRecord format = new FormatRecord(in);
                    codes.put(format.getIndexCode() & 0xFFFF, format.getFormatString());
                }
                case ExtendedFormatRecord.sid -> ids.add(new ExtendedFormatRecord(in).getFormatIndex() & 0xFFFF);
                case DateWindow1904Record.sid -> countsFrom1904 = new DateWindow1904Record(in).getWindowing() == 1;
                case RecalcIdRecord.sid -> awaitsCalculation = new RecalcIdRecord(in).getEngineId() == 0;
                case BoundSheetRecord.sid -> sheets.add(new XlsSheet(this, new BoundSheetRecord(in)));
                case XlsRecords.END -> throw new EOFException();
                default -> {}
            }
            Workbooks.requireFew(file, sheets.size() + ids.size());
        }
        formats = CellFormat.ofStyles(ids, codes, countsFrom1904);
        return sheets;
    }

    /** Reads the texts one by one, because POI's own record would hold several objects for each. */
    private void readStrings(Consumer<String> all) throws IOException {
        Workbooks.guarded(file, () -> 0, () -> {
            try (XlsRecords records = new XlsRecords(file, 0)) {
                int type;
                do {
                    type = records.next();
                } while (type != SSTRecord.sid && type != EOFRecord.sid && type != XlsRecords.END);
                if (type == SSTRecord.sid) {
                    RecordInputStream in = records.current();
                    // The two counts are passed over, since some writers get them wrong.
                    in.readLong();
                    while (in.remaining() > 0 || (in.hasNextRecord() && in.getNextSid() == ContinueRecord.sid)) {
                        all.accept(new UnicodeString(in).getString());
                    }
                }
                return all;
            }
        });
    }

    DataFile file() {
        return file;
    }

    IntFunction<Cell> strings() throws IOException {
        return strings.open();
    }

    CellFormat format(int style) {
        return style >= 0 && style < formats.size() ? formats.get(style) : CellFormat.GENERAL;
    }

    boolean awaitsCalculation() {
        return awaitsCalculation;
    }
}
