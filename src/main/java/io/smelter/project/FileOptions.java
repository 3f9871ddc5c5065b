package io.smelter.project;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to read a source's files, wherever they come from.
 *
 * @param format absent where each file's name or media type is to show it
 * @param delimiter absent where the header is to show it
 * @param quote one character, or empty for none; absent where it is not stated, and the reader has to detect it
 * @param records where the array of records is in a JSON document
 * @param explode an array in each record, whose elements become the rows
 * @param selector CSS for an HTML table
 * @param raw whether each JSON record is stored whole, in {@link #PAYLOAD}
 */
public record FileOptions(
        @Nullable Format format,
        Charset encoding,
        @Nullable String delimiter,
        @Nullable String quote,
        boolean header,
        @Nullable String sheet,
        @Nullable JsonPath records,
        @Nullable JsonPath explode,
        @Nullable String selector,
        boolean raw) {
    public static final String PAYLOAD = "payload";

    /** Gives an error message about the first option that is set and does not apply to this format. */
    public Optional<String> inapplicableOption(Format actual) {
        List<String> suited =
                switch (actual) {
                    case CSV, TSV -> List.of("encoding", "delimiter", "quote", "header");
                    case JSON, JSONL -> List.of("encoding", "records", "explode", "raw");
                    case PARQUET -> List.of();
                    case XLSX -> List.of("header", "sheet");
                    case HTML -> List.of("encoding", "header", "selector");
                };
        return stated().stream()
                .filter(option -> !suited.contains(option))
                .findFirst()
                .map(option -> "'%s' does not apply to %s. Remove it, or set 'format'.".formatted(option, actual));
    }

    private List<String> stated() {
        List<String> stated = new ArrayList<>();
        addIf(stated, "encoding", !encoding.equals(StandardCharsets.UTF_8));
        addIf(stated, "delimiter", delimiter != null);
        addIf(stated, "quote", quote != null);
        addIf(stated, "header", !header);
        addIf(stated, "sheet", sheet != null);
        addIf(stated, "records", records != null);
        addIf(stated, "explode", explode != null);
        addIf(stated, "selector", selector != null);
        addIf(stated, "raw", raw);
        return stated;
    }

    private static void addIf(List<String> options, String option, boolean isStated) {
        if (isStated) {
            options.add(option);
        }
    }
}
