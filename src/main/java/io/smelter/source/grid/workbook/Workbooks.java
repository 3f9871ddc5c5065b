package io.smelter.source.grid.workbook;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.Workspace;
import io.smelter.source.grid.table.Grid;
import io.smelter.source.input.DataFile;
import io.smelter.sql.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/** Opens an xlsx or xls workbook. Its first bytes say which it is, since programs give either name to both. */
public final class Workbooks {
    private static final int COMPOUND_FILE = 0xD0CF11E0;
    private static final int ZIP_FILE = 0x504B0304;
    /** Before Excel 5, a file opened with its first record, whose type is 0x0009, 0x0209 or 0x0409. */
    private static final Set<Integer> EARLY_XLS = Set.of(0x09000400, 0x09020600, 0x09040600);

    private Workbooks() {}

    /** Gives the sheet of this name or, without a name, all that are not hidden. */
    public static List<Grid> sheets(DataFile file, @Nullable String name, Workspace workspace) {
        try {
            List<Sheet> all = open(file, workspace);
            List<Grid> grids = new ArrayList<>();
            for (Sheet sheet : all) {
                if (name == null ? sheet.isVisible() : sheet.name().strip().equalsIgnoreCase(name.strip())) {
                    grids.add(SheetRows.grid(file, sheet, workspace.load()));
                }
            }
            if (name != null && grids.isEmpty()) {
                throw file.failure(
                        0,
                        ErrorCode.EMPTY_INPUT,
                        "The workbook has no sheet '{}', which 'sheet' names. {}",
                        safe(name),
                        Names.hint(name, all.stream().map(Sheet::name).toList()).strip());
            }
            return grids;
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    public static boolean isWorkbook(DataFile file) {
        return Set.of(ZIP_FILE, COMPOUND_FILE).contains(magic(file));
    }

    private static int magic(DataFile file) {
        try (InputStream bytes = Files.newInputStream(file.path())) {
            return ByteBuffer.wrap(Arrays.copyOf(bytes.readNBytes(Integer.BYTES), Integer.BYTES))
                    .getInt();
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static List<Sheet> open(DataFile file, Workspace workspace) throws IOException {
        if (Files.size(file.path()) == 0) {
            throw file.failure(0, ErrorCode.EMPTY_INPUT, "The file is empty. Export it again.");
        }
        int magic = magic(file);
        if (magic == ZIP_FILE) {
            return guarded(file, () -> 0, () -> XlsxWorkbook.sheets(file, workspace));
        } else if (magic == COMPOUND_FILE) {
            return guarded(file, () -> 0, () -> XlsWorkbook.sheets(file, workspace::temporaryFile));
        }
        throw EARLY_XLS.contains(magic)
                ? tooOld(file)
                : file.failure(
                        0,
                        ErrorCode.MALFORMED_INPUT,
                        "This is not an xlsx or xls workbook. If it is a web page or text that was given this name, set format: html or format: csv.");
    }

    @FunctionalInterface
    interface Reading<T> {
        T read() throws IOException, XMLStreamException;
    }

    /** Reports damage at the row that was reached. Parsers throw many kinds of exception, which may quote cells. */
    static <T> T guarded(DataFile file, LongSupplier row, Reading<T> reading) throws IOException {
        try {
            return reading.read();
        } catch (Failure | FileSystemException e) {
            throw e;
        } catch (IOException | XMLStreamException | RuntimeException e) {
            throw damaged(file, row.getAsLong());
        }
    }

    static Failure damaged(DataFile file, long row) {
        return file.failure(
                row,
                ErrorCode.MALFORMED_INPUT,
                "The workbook is damaged or cut short. Fetch it again, or open and save it.");
    }

    static Failure tooOld(DataFile file) {
        return file.failure(
                0, ErrorCode.MALFORMED_INPUT, "The workbook is in the format of Excel 95 or earlier. Save it as xlsx.");
    }

    static Failure locked(DataFile file) {
        return file.failure(0, ErrorCode.MALFORMED_INPUT, "The workbook is locked by a password. Save it without one.");
    }

    /** Limits the lists that are held in memory. Excel itself has at most 65,490 styles. */
    static void requireFew(DataFile file, int items) {
        if (items > 500_000) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "The workbook has more than 500,000 styles, sheets or links, which is the limit. Save it as CSV.");
        }
    }
}
