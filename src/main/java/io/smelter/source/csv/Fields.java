package io.smelter.source.csv;

import de.siegmar.fastcsv.reader.CsvReader;
import java.util.List;

/** How text is split into fields, and which of them count. */
final class Fields {
    private Fields() {}

    /** {@link CsvScan} follows the same quoting rules. */
    static CsvReader.CsvReaderBuilder parser(char delimiter) {
        return CsvReader.builder()
                .fieldSeparator(delimiter)
                // No line is a comment, but the builder refuses its default, #, as a separator.
                .commentCharacter('\0')
                .trimWhitespacesAroundQuotes(true)
                .allowExtraFields(true)
                .allowMissingFields(true);
    }

    /** How many fields there are up to the last that is not blank. */
    static int filledWidth(List<String> fields) {
        int width = fields.size();
        while (width > 0 && fields.get(width - 1).isBlank()) {
            width--;
        }
        return width;
    }

    static long filledCount(List<String> fields) {
        return fields.stream().filter(field -> !field.isBlank()).count();
    }

    /** What a header's field calls its column. Joined files leave byte-order marks in front of their headers. */
    static String name(String field, int index) {
        String name = field.replace("\uFEFF", "").strip();
        return name.isEmpty() ? "column" + (index + 1) : name;
    }
}
