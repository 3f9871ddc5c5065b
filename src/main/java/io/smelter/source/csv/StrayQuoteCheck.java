package io.smelter.source.csv;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.project.ColumnRule;
import io.smelter.project.FileOptions;
import io.smelter.project.Rules;
import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Layout;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Tells a field of several lines from rows that two stray quotes have made into one field.
 *
 * <p>The record is split again as if the quotes around its line breaks were text. If each line is then a row, with the right
 * number of fields and values that could be of their columns' types, both readings fit, and only a stated {@code quote}
 * decides. Every record that spans lines has to come through here, so no other parser may read one.
 */
record StrayQuoteCheck(FileOptions options, Rules rules) {
    private static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");
    private static final Pattern NUMBER = Pattern.compile("(?=.*\\d)[\\P{L}eE]+");
    private static final Pattern DATE_OR_TIME = Pattern.compile("\\d\\D+\\d|\\d{4}");
    private static final Pattern BOOLEAN = Pattern.compile("(?i)true|false|yes|no|[tfyn01]");
    private static final Pattern HEX = Pattern.compile("[\\p{XDigit}{}xX-]+");

    /** Fails if the record could also be several rows. The message shows no value, since masked ones may be in it. */
    void check(CsvLayout layout, long line, List<String> fields) {
        if (options.quote() == null
                && spansLines(fields)
                && (line == layout.table().headerLine() || layout.table().isInTable(line))
                && areRows(layout, fields)) {
            throw layout.file()
                    .failure(
                            line,
                            ErrorCode.AMBIGUOUS_LAYOUT,
                            "A quoted field starts in this row, and has lines that are rows by themselves. Add quote: none to the"
                                    + " source if quotes are ordinary text, or quote: '\"' if those lines are one field.{}",
                            safe(
                                    options.escape() == null
                                            ? ""
                                            : " The 'escape' character at the end of a line joins lines too; if it is ordinary text, remove that setting."));
        }
    }

    private static boolean spansLines(List<String> fields) {
        for (String field : fields) {
            if (hasLineBreak(field)) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasLineBreak(String field) {
        return field.indexOf('\n') >= 0 || field.indexOf('\r') >= 0;
    }

    private boolean areRows(CsvLayout layout, List<String> fields) {
        Layout table = layout.table();
        List<List<String>> lines = lines(fields, layout.syntax().delimiter());
        if (lines.size() < 2) {
            return false;
        }
        boolean isNumbered = lines.get(0).get(0).matches("\\d+");
        long later = lines.stream()
                .skip(1)
                .filter(line -> isRow(table, line, isNumbered))
                .count();
        // An unmatched quote was probably meant to enclose separators, so its own line may have too many fields.
        boolean first = isRow(table, lines.get(0), isNumbered)
                || (later > 1 && lines.get(0).size() > table.maxFields());
        long rows = later + (first ? 1 : 0);
        // With masks, a few valid rows are enough: one bad row must not let the others load unmasked inside a field.
        return rows == lines.size()
                || (!rules.masks().isEmpty() && (rows > 1 || (rows == 1 && hasWideRow(table, lines))));
    }

    /** Says whether each line starts with a number, and one has extra separators that quotes were meant to enclose. */
    private static boolean hasWideRow(Layout table, List<List<String>> lines) {
        return lines.stream().allMatch(line -> line.get(0).matches("\\d+"))
                && lines.stream().anyMatch(line -> line.size() > table.maxFields());
    }

    /** Gives the fields of each line that is not blank. */
    private static List<List<String>> lines(List<String> fields, String delimiter) {
        List<List<String>> lines = new ArrayList<>();
        List<String> line = new ArrayList<>();
        for (String field : fields) {
            if (!hasLineBreak(field)) {
                line.add(field);
                continue;
            }
            String[] parts = LINE_BREAK.split(field, -1);
            for (int i = 0; i < parts.length; i++) {
                if (i > 0) {
                    lines.add(line);
                    line = new ArrayList<>();
                }
                line.addAll(List.of(parts[i].split(Pattern.quote(delimiter), -1)));
            }
        }
        lines.add(line);
        lines.removeIf(each -> Fields.filledWidth(each) == 0);
        return lines;
    }

    /** Even with no declared type, a row that starts with a number is not followed by one that starts with words. */
    private boolean isRow(Layout table, List<String> line, boolean isNumbered) {
        return table.hasWidthOfRow(line)
                && (!isNumbered || !isWords(line.get(0).strip()))
                && rules.columns().stream().allMatch(column -> {
                    int at = table.indexOf(column.from());
                    return at < 0
                            || at >= line.size()
                            || mayBeValid(column, line.get(at).strip());
                });
    }

    private static boolean isWords(String text) {
        return !text.isEmpty() && (text.contains(" ") || text.chars().noneMatch(Character::isDigit));
    }

    /** Judges leniently, since the column's format is not known yet. In doubt the load fails and asks for {@code quote}. */
    private static boolean mayBeValid(ColumnRule column, String text) {
        SqlType type = column.type();
        ColumnRule.Cleaning cleaning = column.cleaning();
        if (type == null
                || text.isEmpty()
                || column.typeOptions().nullIfInvalid()
                || cleaning.otherwise().isPresent()
                || Names.contains(cleaning.nullIf(), text)
                || cleaning.map().stream().anyMatch(mapped -> mapped.from().equalsIgnoreCase(text))) {
            return true;
        }
        return switch (type.kind()) {
            case TINYINT, SMALLINT, INT, BIGINT, DECIMAL, REAL, DOUBLE ->
                NUMBER.matcher(text).matches();
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ ->
                DATE_OR_TIME.matcher(text).find();
            case BOOLEAN -> BOOLEAN.matcher(text).matches();
            case UUID, BINARY -> HEX.matcher(text).matches();
            case TEXT, JSON, OTHER -> true;
        };
    }
}
