package io.smelter.source.layout;

import io.smelter.source.SourceNames;
import io.smelter.source.input.DataFile;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where the table is in one file.
 *
 * @param names the columns, in the file's order
 * @param writtenNames the names as the header has them, which differ if one is repeated or was renamed since
 *
 * @param headerLine the line on which the header starts, or 0 without one
 * @param minFields the fewest fields that a row may have
 * @param maxFields the most fields that a row may have; those past the names must be empty
 */
public record Layout(
        DataFile file,
        List<String> names,
        List<String> writtenNames,
        long headerLine,
        Surroundings surroundings,
        int minFields,
        int maxFields) {

    /** Gives the layout of a file whose schema names its columns. */
    public static Layout ofSchema(DataFile file, List<String> names) {
        return new Layout(file, SourceNames.distinct(names), names, 0, Surroundings.NONE, names.size(), names.size());
    }

    Layout named(List<String> otherNames) {
        return new Layout(file, otherNames, writtenNames, headerLine, surroundings, minFields, maxFields);
    }

    /** Says whether a record that starts on this line belongs to the table, as a row or as a reject. */
    public boolean isInTable(long line) {
        return line > headerLine
                ? line != surroundings.underline()
                : surroundings.misplacedRows().contains(line);
    }

    /** Gives the reason to reject the fields from this line, if they are not a row of this file. */
    public Optional<String> rejectReason(long line, List<String> fields) {
        if (line < headerLine) {
            return Optional.of(
                    "stands above the header (move it below; if it is a title, put an empty line under it; if it is of another table, split the file)");
        }
        if (!hasWidthOfRow(fields)) {
            return Optional.of("has %d field%s where %s has %d%s"
                    .formatted(
                            fields.size(),
                            fields.size() == 1 ? "" : "s",
                            headerLine > 0 ? "the header" : "'columns'",
                            names.size(),
                            fields.size() > 1 && fields.size() < names.size()
                                    ? " (short_rows: pad makes the rest null)"
                                    : ""));
        }
        boolean repeatsHeader = names.size() > 1
                && fields.size() >= names.size()
                && IntStream.range(0, names.size()).allMatch(i -> isNameOf(i, fields.get(i)));
        return repeatsHeader
                ? Optional.of(
                        headerLine > 0 ? "repeats the header" : "is a header, though the source has header: false")
                : Optional.empty();
    }

    public boolean hasWidthOfRow(List<String> fields) {
        return fields.size() >= minFields && fields.size() <= maxFields && Fields.filledWidth(fields) <= names.size();
    }

    private boolean isNameOf(int column, String field) {
        String name = Fields.name(field, column);
        return name.equalsIgnoreCase(names.get(column)) || name.equalsIgnoreCase(writtenNames.get(column));
    }

    /** Says whether the name is that of an unnamed column past the last, which this file leaves empty. */
    boolean isEmptyColumn(String name) {
        return headerLine > 0
                && name.matches("(?i)column\\d{1,4}")
                && Integer.parseInt(name.replaceAll("\\D", "")) > names.size();
    }

    public int indexOf(String name) {
        return IntStream.range(0, names.size())
                .filter(i -> names.get(i).equalsIgnoreCase(name))
                .findFirst()
                .orElse(-1);
    }
}
