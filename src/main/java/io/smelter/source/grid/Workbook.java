package io.smelter.source.grid;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.ItemReader;
import io.smelter.sql.Names;
import java.io.EOFException;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.zip.ZipException;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Row;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import org.jspecify.annotations.Nullable;

/**
 * Reads the sheets of an xlsx file. Fastexcel reports damage by many kinds of unchecked exception, whose messages may
 * quote cells, so they are all replaced.
 */
record Workbook(DataFile file, WorkbookArchive archive) {

    /** Gives the sheet of this name or, without a name, all that are not hidden. */
    static List<Grid> sheets(DataFile file, @Nullable String name, Workspace workspace) {
        try {
            return new Workbook(file, WorkbookArchive.inspect(file, workspace.load())).sheets(name);
        } catch (ZipException | EOFException e) {
            throw notAWorkbook(file);
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private List<Grid> sheets(@Nullable String name) throws IOException {
        try (ReadableWorkbook book = open()) {
            List<Grid> sheets = book.getSheets()
                    .filter(sheet -> name == null
                            ? sheet.getVisibility() == SheetVisibility.VISIBLE
                            : sheet.getName().strip().equalsIgnoreCase(name.strip()))
                    .map(sheet -> grid(sheet.getName(), sheet.getIndex()))
                    .toList();
            if (name != null && sheets.isEmpty()) {
                throw file.failure(
                        0,
                        ErrorCode.EMPTY_INPUT,
                        "The workbook has no sheet '{}', which 'sheet' names. {}",
                        safe(name),
                        Names.hint(name, book.getSheets().map(Sheet::getName).toList())
                                .strip());
            }
            return sheets;
        }
    }

    private Grid grid(String name, int index) {
        return new Grid(name, new FileContents<>(file, () -> rows(index)), false);
    }

    private ReadableWorkbook open() throws IOException {
        try {
            return new ReadableWorkbook(file.path().toFile(), new ReadingOptions(archive.hasStyles(), true));
        } catch (RuntimeException e) {
            throw notAWorkbook(file);
        }
    }

    private ItemReader<GridRow> rows(int sheet) throws IOException {
        ReadableWorkbook book = open();
        Cells cells = new Cells(archive);
        return new ItemReader<>() {
            private @Nullable Iterator<Row> rows;
            private long last;

            @Override
            public @Nullable GridRow next() throws IOException {
                try {
                    if (rows == null) {
                        rows = book.getSheet(sheet).orElseThrow().openStream().iterator();
                    }
                    if (!rows.hasNext()) {
                        return null;
                    }
                    Row row = rows.next();
                    last = row.getRowNum();
                    return new GridRow(last, row.stream().map(cells::value).toList());
                } catch (RuntimeException e) {
                    throw file.failure(
                            last + 1,
                            ErrorCode.MALFORMED_INPUT,
                            "The sheet is damaged here, or is in the Strict Open XML form. Save it again as an Excel Workbook.");
                }
            }

            @Override
            public void close() throws IOException {
                book.close();
            }
        };
    }

    private static Failure notAWorkbook(DataFile file) {
        return file.failure(
                0,
                ErrorCode.MALFORMED_INPUT,
                "This is not an xlsx workbook: it may be damaged, an old xls file, or locked by a password. Save it again as xlsx.");
    }
}
