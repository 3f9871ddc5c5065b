package io.smelter.source.csv;

import io.smelter.error.ErrorCode;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.TextShape;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.CandidateLayout;
import io.smelter.source.layout.Layout;
import io.smelter.source.layout.LayoutFinder;
import io.smelter.warehouse.Column;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * How one delimited file is laid out.
 *
 * @param spaced whether a space belongs to the separator, as in "id, name"
 */
public record CsvLayout(Layout table, Charset encoding, CsvSyntax syntax, boolean spaced) {
    private static final List<String> DELIMITERS = List.of(",", ";", "\t", "|");

    public static CsvLayout find(
            DataFile file, FileOptions options, List<String> expected, UnaryOperator<Layout> naming) {
        CsvSample sample = CsvSample.of(file, options);
        if (options.header() && sample.text().isBlank()) {
            throw file.failure(
                    1, ErrorCode.EMPTY_INPUT, "The file is empty: it has not even a header. Export it again.");
        }
        LayoutFinder finder = new LayoutFinder(file, options, expected);
        CandidateLayout reading = finder.choose(
                delimiters(file, options, expected).stream()
                        .map(delimiter -> CandidateLayout.withoutHeader(delimiter, sample.records(delimiter)))
                        .iterator(),
                new OtherTextCheck(file, options, sample)::refuse);
        CsvSyntax syntax = CsvSyntax.of(reading.delimiter(), options);
        Charset encoding = file.encoding(options.encoding());
        Layout table = finder.layout(reading);
        if (LayoutFinder.hasUnfilledColumns(reading)) {
            table = finder.layout(reading, CsvRows.filledWidth(new CsvLayout(table, encoding, syntax, false)));
        }
        return new CsvLayout(naming.apply(table), encoding, syntax, reading.isSpaced());
    }

    static List<String> delimiters(DataFile file, FileOptions options, List<String> expected) {
        if (options.delimiter() != null) {
            return List.of(options.delimiter());
        }
        // In a TSV file, only the columns' names can prove another separator.
        List<String> ofTsv = options.header() && !expected.isEmpty() ? List.of("\t", ",", ";", "|") : List.of("\t");
        return file.format() == Format.TSV ? ofTsv : DELIMITERS;
    }

    /** Gives the separator of a syntax that is {@linkplain CsvSyntax#isScannable scannable}. */
    public char delimiter() {
        return syntax.delimiter().charAt(0);
    }

    public char quote() {
        return syntax.quote();
    }

    public DataFile file() {
        return table.file();
    }

    /** Says whether the separator is not the comma, so that 1.234 may well mean 1234. */
    public boolean mayBeEuropean() {
        return !syntax.delimiter().equals(",");
    }

    /** Gives the shape of each field, as far as it is known without a scan. */
    public List<TextShape> unknownShapes() {
        return Collections.nCopies(table.names().size(), TextShape.unknown(mayBeEuropean()));
    }

    /** Adds the shapes of this file's fields to those of the batch's columns. */
    public void mergeShapes(List<TextShape> ofFields, List<Column> columns, Map<String, TextShape> ofColumns) {
        for (Column column : columns) {
            int field = table.indexOf(column.name());
            if (field >= 0) {
                ofColumns.merge(column.name(), ofFields.get(field), TextShape::and);
            }
        }
    }
}
