package io.smelter.source.csv;

import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * How one file is laid out.
 *
 * @param names the columns, in the file's order
 * @param headerLine the line on which the header starts, or 0 without one
 * @param minFields the fewest fields that a row may have
 * @param maxFields the most; those past the names must be empty
 */
record CsvLayout(
        DataFile file,
        Charset encoding,
        char delimiter,
        List<String> names,
        long headerLine,
        int minFields,
        int maxFields) {

    /** Why these fields are not a row of this file, if they are not. */
    Optional<String> flaw(List<String> fields) {
        boolean fits = fields.size() >= minFields
                && fields.size() <= maxFields
                && fields.subList(names.size(), fields.size()).stream().allMatch(String::isBlank);
        if (!fits) {
            return Optional.of("has %d field%s where %s has %d"
                    .formatted(
                            fields.size(),
                            fields.size() == 1 ? "" : "s",
                            headerLine > 0 ? "the header" : "'columns'",
                            names.size()));
        }
        boolean repeatsHeader = headerLine > 0
                && names.size() > 1
                && IntStream.range(0, names.size())
                        .allMatch(i -> fields.get(i).strip().equalsIgnoreCase(names.get(i)));
        return repeatsHeader ? Optional.of("repeats the header") : Optional.empty();
    }

    int indexOf(String name) {
        return IntStream.range(0, names.size())
                .filter(i -> names.get(i).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }
}
