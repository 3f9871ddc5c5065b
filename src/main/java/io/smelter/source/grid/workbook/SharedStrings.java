package io.smelter.source.grid.workbook;

import io.smelter.error.ErrorCode;
import io.smelter.source.grid.table.Cell;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.Field.Kind;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds a workbook's distinct texts as UTF-8 in small pages, since an object for each would take many times the memory. */
final class SharedStrings {
    private static final int MAX_BYTES = 200_000_000;
    /** What each text counts toward the limit for its place in the index. */
    private static final int INDEX_BYTES = 16;

    private static final int PAGE_BYTES = 1 << 16;

    @FunctionalInterface
    interface Loader {
        void addAll(SharedStrings strings) throws IOException;
    }

    /** Loads the texts when they are needed, and keeps them while there is memory, since a load may have many workbooks. */
    static final class Cache {
        private final DataFile file;
        private final Loader loader;
        private SoftReference<@Nullable SharedStrings> kept = new SoftReference<>(null);

        Cache(DataFile file, Loader loader) {
            this.file = file;
            this.loader = loader;
        }

        SharedStrings get() throws IOException {
            SharedStrings strings = kept.get();
            if (strings == null) {
                strings = new SharedStrings(file);
                loader.addAll(strings);
                kept = new SoftReference<>(strings);
            }
            return strings;
        }
    }

    private final DataFile file;
    private final List<byte[]> pages = new ArrayList<>();
    private final BitSet errors = new BitSet();
    /** Holds where each text starts, and then where the last one ends. */
    private int[] starts = new int[1024];

    private int count;

    private SharedStrings(DataFile file) {
        this.file = file;
    }

    void add(String text) {
        Cell cell = StoredCell.text(text);
        byte[] bytes = cell.text().getBytes(StandardCharsets.UTF_8);
        int start = starts[count];
        if ((long) start + bytes.length + (long) count * INDEX_BYTES > MAX_BYTES) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "The workbook has more than 200 MB of distinct text, which is the limit. Save it as CSV.");
        }
        for (int done = 0; done < bytes.length; ) {
            int offset = (start + done) % PAGE_BYTES;
            if (offset == 0) {
                pages.add(new byte[PAGE_BYTES]);
            }
            int length = Math.min(bytes.length - done, PAGE_BYTES - offset);
            System.arraycopy(bytes, done, pages.get(pages.size() - 1), offset, length);
            done += length;
        }
        errors.set(count, cell.kind() == Kind.ERROR);
        if (++count == starts.length) {
            starts = Arrays.copyOf(starts, count + count / 2);
        }
        starts[count] = start + bytes.length;
    }

    Cell get(int index) {
        int start = starts[Objects.checkIndex(index, count)];
        byte[] bytes = new byte[starts[index + 1] - start];
        for (int done = 0; done < bytes.length; ) {
            int offset = (start + done) % PAGE_BYTES;
            int length = Math.min(bytes.length - done, PAGE_BYTES - offset);
            System.arraycopy(pages.get((start + done) / PAGE_BYTES), offset, bytes, done, length);
            done += length;
        }
        return Cell.of(errors.get(index) ? Kind.ERROR : Kind.TEXT, new String(bytes, StandardCharsets.UTF_8));
    }
}
