package io.smelter.project;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to read a source's files, wherever they come from.
 *
 * @param format absent where each file's name or media type is to show it
 * @param delimiter absent where the header is to show it
 * @param quote one character, or empty for none; absent where it is not stated, and the reader has to detect it
 * @param escape the character that makes the next one plain text; absent where quotes are only doubled
 * @param statedHeader absent where the definition does not say whether there is a header
 * @param padsShortRows whether the fields that a row lacks at its end are null
 * @param fields the positions of the columns, in a fixed-width file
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
        @Nullable String escape,
        @Nullable Boolean statedHeader,
        boolean padsShortRows,
        List<FixedField> fields,
        @Nullable String sheet,
        @Nullable JsonPath records,
        @Nullable JsonPath explode,
        @Nullable String selector,
        boolean raw) {
    public static final String PAYLOAD = "payload";

    /** Says whether the file has a header, as all but fixed-width ones do unless the definition says otherwise. */
    public boolean header() {
        return statedHeader != null ? statedHeader : format != Format.FIXED;
    }

    /** Gives an error message about the first option that is set and does not apply to this format. */
    public Optional<String> inapplicableOption(Format actual) {
        return stated().stream()
                .filter(option -> !applicableTo(actual).contains(option))
                .findFirst()
                .map(option -> "'%s' does not apply to %s. Remove it, or set 'format'.".formatted(option, actual));
    }

    /** Gives the options for one pushed file: those that apply to its format, and its own charset if it names one. */
    public FileOptions forPush(Format actual, @Nullable Charset charset) {
        List<String> applicable = applicableTo(actual);
        return new FileOptions(
                format,
                applicable.contains("encoding")
                        ? Objects.requireNonNullElse(charset, encoding)
                        : StandardCharsets.UTF_8,
                // A body that is sent as TSV has tabs, whatever separates the table's CSV.
                applicable.contains("delimiter") && (actual != Format.TSV || format != null) ? delimiter : null,
                applicable.contains("quote") ? quote : null,
                applicable.contains("escape") ? escape : null,
                applicable.contains("header") ? statedHeader : null,
                applicable.contains("short_rows") && padsShortRows,
                fields,
                applicable.contains("sheet") ? sheet : null,
                applicable.contains("records") ? records : null,
                applicable.contains("explode") ? explode : null,
                applicable.contains("selector") ? selector : null,
                applicable.contains("raw") && raw);
    }

    private static List<String> applicableTo(Format format) {
        return switch (format) {
            case CSV, TSV -> List.of("encoding", "delimiter", "quote", "escape", "header", "short_rows");
            case FIXED -> List.of("encoding", "header", "short_rows", "at");
            case JSON, JSONL, XML -> List.of("encoding", "records", "explode", "raw");
            case PARQUET -> List.of();
            case AVRO -> List.of("explode", "raw");
            case XLSX, XLS -> List.of("header", "sheet");
            case HTML -> List.of("encoding", "header", "selector");
        };
    }

    private List<String> stated() {
        List<String> stated = new ArrayList<>();
        addIf(stated, "encoding", !encoding.equals(StandardCharsets.UTF_8));
        addIf(stated, "delimiter", delimiter != null);
        addIf(stated, "quote", quote != null);
        addIf(stated, "escape", escape != null);
        addIf(stated, "header", !header());
        addIf(stated, "short_rows", padsShortRows);
        addIf(stated, "at", !fields.isEmpty());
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
