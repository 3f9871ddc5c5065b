package io.smelter.source.scan;

import io.smelter.source.input.DataFile;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.input.BoundedInputStream;

/** A range of whole lines of a UTF-8 file, so that each core can scan a part of the file. */
public record FileSplit(DataFile file, long start, long end, boolean isLast) {
    public static final int DEFAULT_BYTES = 4 << 20;

    /** Cuts a file into splits. All but the last have at least that many bytes, and end after a line feed. */
    public static List<FileSplit> cut(DataFile file, int bytes) {
        try {
            long size = Files.size(file.path());
            List<FileSplit> splits = new ArrayList<>();
            long start = 0;
            do {
                long end = size - start <= bytes ? size : endOfLine(file, start + bytes);
                splits.add(new FileSplit(file, start, end, end >= size));
                start = end;
            } while (start < size);
            return splits;
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static long endOfLine(DataFile file, long from) throws IOException {
        try (InputStream rest = new BufferedInputStream(bytesFrom(file, from))) {
            long end = from + 1;
            for (int next; (next = rest.read()) >= 0 && next != '\n'; ) {
                end++;
            }
            return end;
        }
    }

    private static InputStream bytesFrom(DataFile file, long position) throws IOException {
        return Channels.newInputStream(Files.newByteChannel(file.path()).position(position));
    }

    public InputStream bytes() throws IOException {
        return BoundedInputStream.builder()
                .setInputStream(bytesFrom(file, start))
                .setMaxCount(end - start)
                .get();
    }
}
