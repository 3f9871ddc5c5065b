package io.smelter.suite;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import io.smelter.testing.Xlsx;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.poi.hssf.usermodel.HSSFCell;
import org.apache.poi.hssf.usermodel.HSSFCellStyle;
import org.apache.poi.hssf.usermodel.HSSFRichTextString;
import org.apache.poi.hssf.usermodel.HSSFSheet;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.apache.poi.ss.usermodel.FormulaError;
import org.junit.jupiter.api.Test;

/** Workbooks in the format of Excel 97 to 2003. */
class XlsTest extends EngineSuite {
    private static HSSFCell cell(HSSFSheet sheet, int row, int column) {
        return (sheet.getRow(row) == null ? sheet.createRow(row) : sheet.getRow(row)).createCell(column);
    }

    private static HSSFCell cell(HSSFSheet sheet, int row, int column, String format) {
        HSSFCellStyle style = sheet.getWorkbook().createCellStyle();
        style.setDataFormat(sheet.getWorkbook().createDataFormat().getFormat(format));
        HSSFCell cell = cell(sheet, row, column);
        cell.setCellStyle(style);
        return cell;
    }

    private static byte[] compound(String name, byte[] stream) throws IOException {
        try (POIFSFileSystem file = new POIFSFileSystem()) {
            file.createDocument(new ByteArrayInputStream(stream), name);
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            file.writeFilesystem(bytes);
            return bytes.toByteArray();
        }
    }

    private static byte[] saved(HSSFWorkbook book) throws IOException {
        return compound("Workbook", book.getBytes());
    }

    @Test
    void cellsAreReadAsInXlsx() throws IOException {
        HSSFWorkbook book = new HSSFWorkbook();
        cell(book.createSheet("Old"), 0, 0).setCellValue("id");
        book.setSheetHidden(0, true);
        HSSFSheet sheet = book.createSheet("Sales");
        List<String> names = List.of("id", "name", "zip", "price", "day", "took", "paid");
        names.forEach(name -> cell(sheet, 0, names.indexOf(name)).setCellValue(name));
        HSSFRichTextString rich = new HSSFRichTextString("Zoë, 日本");
        rich.applyFont(0, 3, book.createFont());
        cell(sheet, 1, 0).setCellValue(1);
        cell(sheet, 1, 1).setCellValue(rich);
        cell(sheet, 1, 2, "00000").setCellValue(1234);
        cell(sheet, 1, 3).setCellValue(0.1 + 0.2);
        cell(sheet, 1, 4, "m/d/yy").setCellValue(46023);
        cell(sheet, 1, 5, "[h]:mm:ss").setCellValue(1.5625);
        cell(sheet, 1, 6).setCellValue(true);
        cell(sheet, 2, 0).setCellFormula("A2+1");
        sheet.getRow(2).getCell(0).setCellValue(2);
        cell(sheet, 2, 1).setCellFormula("B2");
        sheet.getRow(2).getCell(1).setCellValue("result");
        cell(sheet, 3, 0).setCellErrorValue(FormulaError.DIV0);
        cell(sheet, 4, 3).setCellFormula("D2*2");
        FileCases cases = new FileCases(sandbox);
        cases.saved("book.xls", saved(book))
                .allowingRejects()
                .selects(
                        "id, name, zip, price, day, took, cast(paid as int)",
                        "1|Zoë, 日本|01234|0.3|2026-01-01|37:30:00|1",
                        "2|result|null|null|null|null|null")
                .rejects(
                        "book.xls:4: the row has an error",
                        "book.xls:5: the row has an error, or a formula that was never calculated");
        cases.saved("misnamed.xlsx", saved(book)).source("sheet: old").selects("count(id)", "0");
        cases.saved("newer.xls", new Xlsx().sheet("S", List.of("a"), List.of(1)).bytes())
                .gives("a", "1");
        cases.saved("cut.xls", compound("Workbook", Arrays.copyOf(book.getBytes(), book.getBytes().length - 200)))
                .fails("damaged or cut short");
        cases.saved("locked.xlsx", compound("EncryptedPackage", new byte[8])).fails("locked by a password");
        cases.saved("early.xls", compound("Book", new byte[] {9, 8, 8, 0, 0, 5, 5, 0, 0, 0, 0, 0}))
                .fails("Excel 95");
        cases.verify();
    }

    @Test
    void textsThatSpanRecordsArriveWhole() throws IOException {
        HSSFWorkbook book = new HSSFWorkbook();
        HSSFSheet sheet = book.createSheet();
        cell(sheet, 0, 0).setCellValue("v");
        String[] texts = IntStream.range(0, 400)
                .mapToObj(i -> i + (i % 3 == 0 ? "é" : "語").repeat(i == 7 ? 30_000 : i))
                .toArray(String[]::new);
        IntStream.range(0, texts.length).forEach(i -> cell(sheet, i + 1, 0).setCellValue(texts[i]));
        FileCases cases = new FileCases(sandbox);
        cases.saved("book.xls", saved(book)).gives("v", texts);
        cases.verify();
    }

    @Test
    void cellsMayComeInAnyOrderAndTotalsAreSkipped() throws IOException {
        HSSFWorkbook book = new HSSFWorkbook();
        HSSFSheet sheet = book.createSheet();
        cell(sheet, 0, 0).setCellValue("a");
        cell(sheet, 0, 1).setCellValue("b");
        IntStream.rangeClosed(1, 3).forEach(row -> cell(sheet, row, 0).setCellValue(row));
        byte[] written = book.getBytes();
        // Two more records go before the sheet's last: a number in B2, and a table of A1:B4 with totals.
        ByteBuffer stream = ByteBuffer.allocate(written.length + 18 + 55)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(written, 0, written.length - 4);
        IntStream.of(0x0203, 14, 1, 1, 0).forEach(word -> stream.putShort((short) word));
        stream.putDouble(9).putShort((short) 0x0872).putShort((short) 51).put(new byte[19]);
        IntStream.of(1, 0, 0, 0, 0, 3, 0, 1).forEach(word -> stream.putShort((short) word));
        stream.putInt(0).putInt(1).putInt(1).putInt(1).put(written, written.length - 4, 4);
        FileCases cases = new FileCases(sandbox);
        cases.saved("book.xls", compound("Workbook", stream.array()))
                .gives("a, b", "1|9", "2|null")
                .warns("Row 4");
        cases.verify();
    }
}
