package io.smelter.source.layout;

import io.smelter.source.input.DataFile;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where the table is in one file.
 *
 * @param names the columns, in the file's order
 * @param writtenNames the names as the header has them, which differ if a column was renamed since
 * @param firstLine where the table starts; the lines above are a title
 * @param headerLine the line on which the header starts, or 0 without one
 * @param minFields the fewest fields that a row may have
 * @param maxFields the most fields that a row may have; those past the names must be empty
 */
public record Layout(
        DataFile file,
        List<String> names,
        List<String> writtenNames,
        long firstLine,
        long headerLine,
        int minFields,
        int maxFields) {
    public Layout(DataFile file, List<String> names, long firstLine, long headerLine, int minFields, int maxFields) {
        this(file, names, names, firstLine, headerLine, minFields, maxFields);
    }

    Layout named(List<String> otherNames) {
        return new Layout(file, otherNames, writtenNames, firstLine, headerLine, minFields, maxFields);
    }

    /** Says whether a record that starts on this line belongs to the table, as a row or as a reject. */
    public boolean isInTable(long line) {
        return line >= firstLine && line != headerLine;
    }

    /** Gives the reason to reject the fields from this line, if they are not a row of this file. */
    public Optional<String> rejectReason(long line, List<String> fields) {
        if (line < headerLine) {
            return Optional.of("stands above the header (move it below; if it is a title, put an empty line under it)");
        }
        if (!hasWidthOfRow(fields)) {
            return Optional.of("has %d field%s where %s has %d"
                    .formatted(
                            fields.size(),
                            fields.size() == 1 ? "" : "s",
                            headerLine > 0 ? "the header" : "'columns'",
                            names.size()));
        }
        boolean repeatsHeader =
                names.size() > 1 && IntStream.range(0, names.size()).allMatch(i -> isNameOf(i, fields.get(i)));
        return repeatsHeader
                ? Optional.of(
                        headerLine > 0 ? "repeats the header" : "is a header, though the source has header: false")
                : Optional.empty();
    }

    public boolean hasWidthOfRow(List<String> fields) {
        return fields.size() >= minFields
                && fields.size() <= maxFields
                && fields.subList(names.size(), fields.size()).stream().allMatch(String::isBlank);
    }

    private boolean isNameOf(int column, String field) {
        String name = Fields.name(field, column);
        return name.equalsIgnoreCase(names.get(column)) || name.equalsIgnoreCase(writtenNames.get(column));
    }

    public int indexOf(String name) {
        return IntStream.range(0, names.size())
                .filter(i -> names.get(i).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }
}
