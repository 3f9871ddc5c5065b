package io.smelter.app;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;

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
            for (Object[] row; (row = rows.next()) != null; ) {
                csv.writeRecord(Arrays.stream(row)
                        .map(value -> value == null ? null : inert(Values.format(value)))
                        .toList());
            }
        }
    }

    private static String inert(String field) {
        String cell = INNER_FORMULA.matcher(field).replaceAll("$0'");
        return FORMULA.matcher(cell).lookingAt()
                        && !NEGATIVE_NUMBER.matcher(cell).matches()
                ? "'" + cell
                : cell;
    }
}
