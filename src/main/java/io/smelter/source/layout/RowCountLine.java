package io.smelter.source.layout;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Recognizes the line with which sqlcmd, SSMS and psql end their output, such as "(3 rows affected)". It is passed over if its
 * number is that of the rows before it. Otherwise it is a reject, since rows were lost or broken up.
 */
public final class RowCountLine {
    private static final Pattern IN_ENGLISH = Pattern.compile("\\((\\d{1,18}) (rows?|row\\(s\\))( affected)?\\)");
    private static final Pattern IN_ANY_LANGUAGE = Pattern.compile("\\((\\d{1,18}) \\p{L}[\\p{L} ()]{0,60}\\)");
    private static final String COMPLETION_TIME = "Completion time: ";

    private final Layout table;
    private long rows;
    private long blankRows;
    private long previousLine;
    private boolean hasEnded;

    public RowCountLine(Layout table) {
        this.table = table;
    }

    /** Counts a row of bare separators, which the tool counted too. */
    public void noteBlankRow() {
        blankRows++;
    }

    /** Says whether the line closes the output and is to be passed over. It must be given every line of the table. */
    public boolean closes(long line, List<String> fields) {
        OptionalLong stated = statedRows(line, fields);
        previousLine = line;
        if (stated.isPresent() && stated.getAsLong() >= rows && stated.getAsLong() <= rows + blankRows) {
            hasEnded = true;
            rows = 0;
            blankRows = 0;
            return true;
        }
        hasEnded = hasEnded && fields.get(0).startsWith(COMPLETION_TIME) && Fields.filledWidth(fields) == 1;
        rows += hasEnded ? 0 : 1;
        return hasEnded;
    }

    private OptionalLong statedRows(long line, List<String> fields) {
        // In a lone column, only the empty line above it tells such a line from a value.
        if (!fields.get(0).startsWith("(")
                || Fields.filledWidth(fields) > 1
                || (table.names().size() == 1 && line == Math.max(previousLine, table.headerLine()) + 1)) {
            return OptionalLong.empty();
        }
        Matcher count = (table.surroundings().underline() > 0 ? IN_ANY_LANGUAGE : IN_ENGLISH)
                .matcher(fields.get(0).strip());
        return count.matches() ? OptionalLong.of(Long.parseLong(count.group(1))) : OptionalLong.empty();
    }

    /** Gives the reason to reject a count that {@link #closes} did not accept. */
    public Optional<String> mismatch(List<String> fields) {
        return table.names().size() > 1 && statedRows(0, fields).isPresent()
                ? Optional.of("is a count of rows that differs from the " + (rows - 1) + " above it")
                : Optional.empty();
    }
}
