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

/** CSV that a spreadsheet can open without running any of it. Null is an empty field, and empty text is {@code ""}. */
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
            csv.writeRecord(
                    Column.names(rows.columns()).stream().map(CsvExport::inert).toList());
            @Nullable String[] fields = new String[rows.columns().size()];
            @Nullable Object[] above = new Object[fields.length];
            for (Object[] row; (row = rows.next()) != null; above = row) {
                for (int i = 0; i < row.length; i++) {
                    // Spelling a time is slow, and every row of a load has the same one.
                    if (!Objects.equals(row[i], above[i])) {
                        fields[i] = row[i] == null ? null : inert(Values.format(row[i]));
                    }
                }
                csv.writeRecord(fields);
            }
        }
    }

    private static String inert(String field) {
        if (isPlainlyInert(field)) {
            return field;
        }
        String cell = INNER_FORMULA.matcher(field).replaceAll("$0'");
        return FORMULA.matcher(cell).lookingAt()
                        && !NEGATIVE_NUMBER.matcher(cell).matches()
                ? "'" + cell
                : cell;
    }

    /** Nearly every field starts with a letter or a digit and has no inner cell, and the patterns are slow to say so. */
    private static boolean isPlainlyInert(String field) {
        for (int i = 0; i < field.length(); i++) {
            if (field.charAt(i) == ';' || field.charAt(i) < ' ') {
                return false;
            }
        }
        return field.isEmpty() || Character.isLetterOrDigit(field.charAt(0));
    }
}
