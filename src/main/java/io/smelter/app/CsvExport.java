package io.smelter.app;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes CSV in which a spreadsheet finds no formula to run. Null is an empty field, and empty text is {@code ""}. */
final class CsvExport {
    private static final String SIGN = "[=+\\-@＝＋－＠]";
    private static final Pattern FORMULA = Pattern.compile("[\\t\\r]|[\\s\\p{Z}]*+" + SIGN);

    /** A spreadsheet that splits on semicolons or tabs ignores the quotes, and starts cells and rows inside a field. */
    private static final Pattern INNER_FORMULA = Pattern.compile("[;\\t\\r\\n](?=[\"\\p{Z}]*+" + SIGN + ")");

    private static final Pattern NEGATIVE_NUMBER = Pattern.compile("-\\d++(\\.\\d++)?([eE][+-]?\\d++)?");

    private CsvExport() {}

    static void write(Session session, String select, Path file) throws IOException {
        try (Rows rows = session.stream(select);
                CsvWriter csv =
                        CsvWriter.builder().quoteStrategy(QuoteStrategies.EMPTY).build(file)) {
            csv.writeRecord(Column.names(rows.columns()).stream()
                    .map(CsvExport::escapeFormulas)
                    .toList());
            @Nullable String[] fields = new String[rows.columns().size()];
            @Nullable Object[] previous = new Object[fields.length];
            for (Object[] row; (row = rows.next()) != null; previous = row) {
                for (int i = 0; i < row.length; i++) {
                    // Formatting a time is slow and all rows of a load share one, so a repeated value is not formatted
                    // again.
                    if (!Objects.equals(row[i], previous[i])) {
                        fields[i] = row[i] == null ? null : escapeFormulas(Values.format(row[i]));
                    }
                }
                csv.writeRecord(fields);
            }
        }
    }

    private static String escapeFormulas(String field) {
        if (needsNoEscaping(field)) {
            return field;
        }
        String cell = INNER_FORMULA.matcher(field).replaceAll("$0'");
        return FORMULA.matcher(cell).lookingAt()
                        && !NEGATIVE_NUMBER.matcher(cell).matches()
                ? "'" + cell
                : cell;
    }

    /**
     * Says whether a field plainly needs no escaping. Nearly all fields do not, and the patterns are slow to find that
     * out.
     */
    private static boolean needsNoEscaping(String field) {
        for (int i = 0; i < field.length(); i++) {
            if (field.charAt(i) == ';' || field.charAt(i) < ' ') {
                return false;
            }
        }
        return field.isEmpty() || Character.isLetterOrDigit(field.charAt(0));
    }
}
