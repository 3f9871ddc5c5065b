package io.smelter.source.grid.html;

import io.smelter.error.ErrorCode;
import io.smelter.source.grid.table.Cell;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.Field;
import io.smelter.source.record.ItemReader;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the rows of a page's tables in a temporary file, so that no page stays in memory. A table's rows lie between
 * its first and its last, among those of any tables that are nested in it.
 */
final class RowSpool implements Closeable {
    private static final int MAX_BYTES = 500_000_000;

    /** A td or th, as it is written. A rowspan of 0 reaches to the end of the section. */
    record HtmlCell(Cell value, boolean isHeading, int colspan, int rowspan) {}

    /** A tr, as it is written. */
    record HtmlRow(boolean startsSection, boolean isInHead, List<HtmlCell> cells) {}

    /** Where one table's rows are. */
    static final class Extent {
        private final int start;
        private int rows;

        private Extent(int start) {
            this.start = start;
        }

        int rows() {
            return rows;
        }
    }

    private final DataFile file;
    private final Path path;
    private final DataOutputStream out;

    RowSpool(DataFile file, Path path) throws IOException {
        this.file = file;
        this.path = path;
        this.out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(path)));
    }

    /** Starts a table, whose first row is added next. */
    Extent startTable() {
        return new Extent(out.size());
    }

    void add(Extent table, HtmlRow row) throws IOException {
        byte[] bytes = encode(row);
        out.writeInt(table.start);
        out.writeInt(bytes.length);
        out.write(bytes);
        table.rows++;
        if (out.size() > MAX_BYTES) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "The page's nested tables repeat more than 500 MB of text, which is the limit.");
        }
    }

    private static byte[] encode(HtmlRow row) {
        int size = row.cells().stream()
                .mapToInt(
                        cell -> 2 + 3 * Integer.BYTES + 3 * cell.value().text().length())
                .sum();
        ByteBuffer bytes =
                ByteBuffer.allocate(2 + size).put(flag(row.startsSection())).put(flag(row.isInHead()));
        for (HtmlCell cell : row.cells()) {
            byte[] text = cell.value().text().getBytes(StandardCharsets.UTF_8);
            bytes.put(flag(cell.value().kind() == Field.Kind.ERROR))
                    .putInt(text.length)
                    .put(text);
            bytes.put(flag(cell.isHeading())).putInt(cell.colspan()).putInt(cell.rowspan());
        }
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    private static byte flag(boolean value) {
        return (byte) (value ? 1 : 0);
    }

    private static HtmlRow decode(ByteBuffer bytes) {
        HtmlRow row = new HtmlRow(bytes.get() == 1, bytes.get() == 1, new ArrayList<>());
        while (bytes.hasRemaining()) {
            Field.Kind kind = bytes.get() == 1 ? Field.Kind.ERROR : Field.Kind.TEXT;
            byte[] text = new byte[bytes.getInt()];
            bytes.get(text);
            row.cells()
                    .add(new HtmlCell(
                            Cell.of(kind, new String(text, StandardCharsets.UTF_8)),
                            bytes.get() == 1,
                            bytes.getInt(),
                            bytes.getInt()));
        }
        return row;
    }

    /** Opens a table's rows, once the spool is closed. */
    ItemReader<HtmlRow> read(Extent table) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(
                Channels.newInputStream(Files.newByteChannel(path).position(table.start))));
        return new ItemReader<>() {
            private int rest = table.rows;

            @Override
            public @Nullable HtmlRow next() throws IOException {
                if (rest == 0) {
                    return null;
                }
                while (in.readInt() != table.start) {
                    in.skipNBytes(in.readInt());
                }
                rest--;
                byte[] bytes = new byte[in.readInt()];
                in.readFully(bytes);
                return decode(ByteBuffer.wrap(bytes));
            }

            @Override
            public void close() throws IOException {
                in.close();
            }
        };
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
