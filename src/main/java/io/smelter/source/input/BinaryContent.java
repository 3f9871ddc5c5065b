package io.smelter.source.input;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Names the kinds of binary file that are mistaken for text, by the signatures that their specifications give them. */
public final class BinaryContent {
    private static final int HEAD_BYTES = 265;
    private static final String UNPACK = ". Unpack it, or send it as zip, gzip, bzip2 or zstd";

    /** The signatures are patterns over bytes, each taken as one character. */
    private static final Map<String, String> KINDS = Map.of(
            "PK\\x03\\x04|PK\\x05\\x06",
                    "a workbook or another zip archive. If it is a workbook, set format: xlsx; otherwise unpack it",
            "\\xD0\\xCF\\x11\\xE0",
                    "an old Excel workbook or another Office file. If it is a workbook, set format: xls",
            "PAR1\\x15", "Parquet. Set format: parquet",
            "Obj\\x01", "Avro. Set format: avro",
            "%PDF-", "a PDF document. Get the data as CSV",
            "SQLite format 3\\x00", "an SQLite database. Read it through a connection",
            ".{257}ustar[\\x00 ]", "a tar archive" + UNPACK,
            "7z\\xBC\\xAF\\x27\\x1C", "a 7z archive" + UNPACK,
            "Rar!\\x1A\\x07", "a RAR archive" + UNPACK,
            "\\xFD7zXZ\\x00", "an xz archive" + UNPACK);

    private static final Map<Pattern, String> SIGNATURES = KINDS.entrySet().stream()
            .collect(Collectors.toMap(kind -> Pattern.compile(kind.getKey(), Pattern.DOTALL), Map.Entry::getValue));

    private BinaryContent() {}

    /** Fails if the file is of a known kind that is not text. */
    public static void refuse(DataFile file) {
        String head = file.head(HEAD_BYTES);
        SIGNATURES.forEach((signature, kind) -> {
            if (signature.matcher(head).lookingAt()) {
                throw file.failure(0, ErrorCode.MALFORMED_INPUT, "This file is not text, but {}.", safe(kind));
            }
        });
    }
}
