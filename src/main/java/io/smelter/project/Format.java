package io.smelter.project;

import static io.smelter.sql.Names.fold;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The kinds of file that a source reads. */
public enum Format {
    CSV(List.of("csv"), List.of("text/csv", "application/csv")),
    TSV(List.of("tsv", "tab"), List.of("text/tab-separated-values")),
    FIXED(List.of("fixed"), List.of("text/x-fixed-width")),
    JSON(List.of("json", "geojson"), List.of("application/json", "text/json")),
    JSONL(
            List.of("jsonl", "ndjson"),
            List.of("application/x-ndjson", "application/ndjson", "application/jsonl", "application/x-jsonlines")),
    XML(List.of("xml"), List.of("application/xml", "text/xml")),
    PARQUET(List.of("parquet"), List.of("application/vnd.apache.parquet", "application/x-parquet")),
    XLSX(List.of("xlsx", "xlsm"), List.of("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet")),
    XLS(List.of("xls"), List.of("application/vnd.ms-excel")),
    AVRO(
            List.of("avro"),
            List.of("application/avro", "avro/binary", "application/x-avro", "application/vnd.apache.avro")),
    HTML(List.of("html", "htm"), List.of("text/html", "application/xhtml+xml"));

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
    private final List<String> extensions;

    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> mediaTypes;

    Format(List<String> extensions, List<String> mediaTypes) {
        this.extensions = extensions;
        this.mediaTypes = mediaTypes;
    }

    /** Finds the format by the file's extension, which {@code .gz}, {@code .bz2} or {@code .zst} may follow. */
    public static Optional<Format> ofFileName(String name) {
        String unpacked = withoutCompression(fold(name));
        return Arrays.stream(values())
                .filter(format -> format.extensions.stream().anyMatch(extension -> unpacked.endsWith("." + extension)))
                .findFirst();
    }

    /** Finds the format by a {@code Content-Type}, ignoring its parameters. */
    public static Optional<Format> ofMediaType(String contentType) {
        String type = fold(contentType)
                .replaceFirst(";.*", "")
                .strip()
                .replaceFirst("/.*\\+json$", "/json")
                .replaceFirst("/(?!xhtml).*\\+xml$", "/xml");
        return Arrays.stream(values())
                .filter(format -> format.mediaTypes.contains(type))
                .findFirst();
    }

    public String mediaType() {
        return mediaTypes.get(0);
    }

    /** Gives the name that the {@code format} option takes. */
    @Override
    public String toString() {
        return fold(name());
    }

    /** Says whether a file's name ends in {@code .gz}, {@code .bz2} or {@code .zst}. */
    public static boolean isCompressedName(String name) {
        return !withoutCompression(name).equals(name);
    }

    private static String withoutCompression(String name) {
        return name.replaceFirst("(?i)\\.(gz|bz2|zst)$", "");
    }
}
