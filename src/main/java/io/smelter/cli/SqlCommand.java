package io.smelter.cli;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategies;
import io.smelter.app.AdHocQuery;
import io.smelter.cli.TextTable.Heading;
import io.smelter.error.RequestException;
import io.smelter.sql.Values;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.SqlFailure;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Query the warehouse.", sortOptions = false)
final class SqlCommand implements Callable<Integer> {
    private static final int ROWS_THAT_SET_WIDTHS = 1000;

    @Parameters(paramLabel = "QUERY", description = "A statement in the warehouse's own SQL.")
    String query = "";

    @Option(names = "--csv", description = "Print CSV with a header. Null is an empty field.")
    boolean csv;

    @Mixin
    Locations locations = new Locations();

    @Override
    public Integer call() {
        if (query.isBlank()) {
            throw RequestException.invalid("The query is empty. Try: smelter sql 'select * from etl.runs'");
        }
        try {
            AdHocQuery.run(locations.options(), query, csv ? SqlCommand::printCsv : SqlCommand::printTable);
            return Exit.DONE;
        } catch (SqlFailure e) {
            Terminal.printError(
                    "The query failed" + (e.line() > 1 ? " at line " + e.line() : "") + ": " + e.getMessage());
            return Exit.FAILED;
        }
    }

    private static void printTable(Rows rows) {
        List<Heading> headings = rows.columns().stream()
                .map(column -> new Heading(column.name(), column.type().isNumber()))
                .toList();
        List<List<String>> sample =
                cells(rows, TextTable::cell).limit(ROWS_THAT_SET_WIDTHS).toList();
        Stream<List<String>> rest =
                sample.size() < ROWS_THAT_SET_WIDTHS ? Stream.empty() : cells(rows, TextTable::cell);
        Terminal.print(TextTable.lines(headings, sample, rest));
    }

    private static void printCsv(Rows rows) {
        // A file or a pipe must get the values exactly.
        UnaryOperator<String> shown = Terminal.isAttached() ? Terminal::escaped : UnaryOperator.identity();
        Terminal.write(out -> {
            CsvWriter writer = CsvWriter.builder()
                    .lineDelimiter(LineDelimiter.LF)
                    .quoteStrategy(QuoteStrategies.EMPTY)
                    .build(out);
            writer.writeRecord(Column.names(rows.columns()).stream().map(shown).toList());
            cells(rows, value -> value == null ? null : shown.apply(Values.format(value)))
                    .forEach(writer::writeRecord);
            writer.flush();
        });
    }

    private static Stream<List<String>> cells(Rows rows, Function<@Nullable Object, @Nullable String> format) {
        return Stream.generate(rows::next)
                .takeWhile(Objects::nonNull)
                .map(row -> Arrays.stream(row).map(format).toList());
    }
}
