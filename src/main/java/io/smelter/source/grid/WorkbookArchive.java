package io.smelter.source.grid;

import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Collections;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Checks a workbook's size, and reads the settings that are needed before fastexcel opens it.
 *
 * @param countsFrom1904 whether dates count from 1904; fastexcel misses date1904="1", which is what Excel writes
 * @param awaitsCalculation whether a library wrote the formulas without calculating them, leaving no result or 0
 * @param hasStyles whether it has a styles part, without which fastexcel cannot be asked for cell formats
 */
record WorkbookArchive(boolean countsFrom1904, boolean awaitsCalculation, boolean hasStyles) {
    /** Limits the shared strings and the styles, which fastexcel holds in memory. */
    private static final long MAX_BYTES_IN_MEMORY = 200_000_000;

    private static final int MAX_HEAD_BYTES = 1 << 20;
    private static final Pattern FROM_1904 =
            Pattern.compile("workbookPr\\b[^>]*\\sdate1904\\s*=\\s*[\"'](1|true)[\"']");
    private static final Pattern UNCALCULATED =
            Pattern.compile("calcPr\\b[^>]*\\sfullCalcOnLoad\\s*=\\s*[\"'](1|true)[\"']");

    /** Unpacks every part to measure it, because the sizes that an archive states need not be true. */
    static WorkbookArchive inspect(DataFile file, Session cancellable) throws IOException {
        String settings = "";
        boolean styles = false;
        long unpacked = 0;
        try (ZipFile zip = new ZipFile(file.path().toFile())) {
            for (ZipEntry part : Collections.list(zip.entries())) {
                String name = fold(part.getName());
                if (name.endsWith(".xml") || name.endsWith(".rels")) {
                    unpacked += measure(file, zip, part, unpacked, cancellable);
                }
                styles |= name.matches(".*styles\\d*\\.xml");
                if (name.matches(".*workbook\\d*\\.xml")) {
                    try (InputStream xml = zip.getInputStream(part)) {
                        settings = new String(xml.readNBytes(MAX_HEAD_BYTES), StandardCharsets.UTF_8);
                    }
                }
            }
        }
        return new WorkbookArchive(
                FROM_1904.matcher(settings).find(),
                UNCALCULATED.matcher(settings).find(),
                styles);
    }

    private static long measure(DataFile file, ZipFile zip, ZipEntry part, long before, Session cancellable)
            throws IOException {
        boolean isInMemory = fold(part.getName()).matches(".*(sharedstrings|styles)\\d*\\.xml");
        long packed = Files.size(file.path());
        long size = 0;
        long sinceTag = 0;
        byte[] chunk = new byte[1 << 16];
        try (InputStream xml = zip.getInputStream(part)) {
            for (int read; (read = xml.read(chunk)) > 0; ) {
                cancellable.requireNotCancelled();
                size += read;
                sinceTag = hasTag(chunk, read) ? 0 : sinceTag + read;
                Limits.requireUnpackable(file, packed, before + size);
                if (sinceTag > Limits.RECORD_CHARS || (isInMemory && size > MAX_BYTES_IN_MEMORY)) {
                    throw file.failure(
                            0,
                            ErrorCode.TOO_LARGE,
                            "The workbook is past a limit: 8 MB in a cell, and 200 MB of distinct text. Save it as CSV.");
                }
            }
        }
        return size;
    }

    private static boolean hasTag(byte[] chunk, int length) {
        return IntStream.range(0, length).anyMatch(i -> chunk[i] == '<');
    }
}
