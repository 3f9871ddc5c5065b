package io.smelter.source.layout;

import static io.smelter.error.Message.safe;
import static java.util.Comparator.comparing;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.FileOptions;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds a file's separator and header, from its first lines. Each separator gives one {@link CandidateLayout}, and each of its
 * lines may be the header.
 *
 * <ol>
 *   <li>With {@code header: false}, the separator wins that gives most rows the declared number of fields.
 *   <li>Otherwise the header is the line that has the most expected names: those declared or loaded before.
 *   <li>If no line has any, the header is the first line below a block of notes, or else the first with several fields.
 *       The separator wins that makes most rows as wide as that header.
 * </ol>
 *
 * <p>Where two separators fit equally well, or the line could be a title, the load fails and says what to declare.
 */
public final class LayoutFinder {
    /** How many lines that are not blank are searched for the header. */
    public static final int SAMPLE_LINES = 100;

    private final DataFile file;
    private final FileOptions options;
    private final List<String> expected;
    private final Set<String> foldedNames;

    /** Without a header, the expected names are the file's columns in order. */
    public LayoutFinder(DataFile file, FileOptions options, List<String> expected) {
        this.file = file;
        this.options = options;
        this.expected = expected;
        this.foldedNames = expected.stream().map(Names::fold).collect(Collectors.toSet());
    }

    /** Chooses the reading that holds the table, among the ways to split the file. */
    public CandidateLayout choose(List<CandidateLayout> readings) {
        return options.header()
                ? byExpectedNames(readings).orElseGet(() -> byShape(readings))
                : byExpectedWidth(readings);
    }

    /** Chooses likewise, but stops at the first reading whose first line has all the expected names. */
    public CandidateLayout choose(Iterator<CandidateLayout> candidates) {
        List<CandidateLayout> readings = new ArrayList<>();
        while (candidates.hasNext()) {
            CandidateLayout reading = candidates.next();
            Optional<CandidateLayout> certain = reading.withEachHeader()
                    .findFirst()
                    .filter(table ->
                            options.header() && foldedNames.size() > 1 && expectedNamesIn(table) == foldedNames.size());
            if (certain.isPresent()) {
                return certain.get();
            }
            readings.add(reading);
        }
        return choose(readings);
    }

    /** Says whether some line has every expected name. */
    public boolean hasAllNames(CandidateLayout reading) {
        return options.header()
                && !expected.isEmpty()
                && reading.withEachHeader().anyMatch(table -> expectedNamesIn(table) == foldedNames.size());
    }

    private CandidateLayout byExpectedWidth(List<CandidateLayout> readings) {
        List<CandidateLayout> fitting = readings.stream()
                .filter(reading -> reading.rowsOfWidth(expected.size()) > 0)
                .toList();
        Comparator<CandidateLayout> byFit = comparing(reading -> reading.rowsOfWidth(expected.size()));
        // A lone column reads the same with every separator that the file lacks.
        return fitting.isEmpty() || expected.size() == 1 ? Collections.max(readings, byFit) : onlyBest(fitting, byFit);
    }

    /** Among equals the first line wins, unless it is a title that happens to be a column's name. */
    private Optional<CandidateLayout> byExpectedNames(List<CandidateLayout> readings) {
        return readings.stream()
                .flatMap(CandidateLayout::withEachHeader)
                .max(comparing(this::expectedNamesIn)
                        .thenComparing(reading -> reading.width() > 1)
                        .thenComparing(reading -> -reading.headerLine()))
                .filter(reading -> expectedNamesIn(reading) > 0);
    }

    private long expectedNamesIn(CandidateLayout reading) {
        return IntStream.range(0, reading.width())
                .filter(i -> !reading.header().get(i).isBlank())
                .mapToObj(i -> Names.fold(Fields.name(reading.header().get(i), i)))
                .distinct()
                .filter(foldedNames::contains)
                .count();
    }

    private CandidateLayout byShape(List<CandidateLayout> readings) {
        List<CandidateLayout> tables =
                readings.stream().flatMap(reading -> table(reading).stream()).toList();
        if (tables.isEmpty()) {
            return readings.get(0)
                    .withEachHeader()
                    .findFirst()
                    .orElseThrow(() -> file.failure(
                            1,
                            ErrorCode.MALFORMED_INPUT,
                            "No header can be read: it is blank, or text follows a closing quote."
                                    + " Correct the file, or set 'delimiter'."));
        }
        CandidateLayout table =
                onlyBest(tables, comparing(CandidateLayout::agreement).thenComparing(CandidateLayout::width));
        if (table.headerIndex() > 0 && !hasClearTitle(table)) {
            throw ambiguousHeader(table, "Either this is the header, under a title, or the file has one column.");
        }
        if (mayBeTitle(table)) {
            throw ambiguousHeader(table, "This line names too few of the columns below it, so it may be a title.");
        }
        return table;
    }

    /** Finds the table that starts below a block of notes, or else at the first record with several fields. */
    private static Optional<CandidateLayout> table(CandidateLayout reading) {
        return reading.withEachHeader()
                .filter(LayoutFinder::isBelowNotes)
                .findFirst()
                .or(() -> reading.withEachHeader()
                        .filter(table -> table.width() > 1)
                        .findFirst()
                        .filter(table -> table.headerIndex() == 0 || table.mostRowsAgree()));
    }

    /** Notes, such as "Exported,2026-01-31", are narrower than the table, and an empty line follows them. */
    private static boolean isBelowNotes(CandidateLayout table) {
        return table.headerIndex() > 0
                && table.hasEmptyLineAboveHeader()
                && table.aboveHeader().stream().allMatch(note -> Fields.filledWidth(note) < table.width())
                && table.header().stream().noneMatch(name -> name.matches("[\\d\\s.,:/+-]+"))
                && table.mostRowsAgree();
    }

    /** A title is clear if it is padded with separators, followed by an empty line, a comment, or Excel's sep= hint. */
    private static boolean hasClearTitle(CandidateLayout table) {
        List<String> above = table.aboveHeader().get(table.headerIndex() - 1);
        return above.size() > 1
                || table.hasEmptyLineAboveHeader()
                || above.get(0).matches("(sep=|#).*");
    }

    private static boolean mayBeTitle(CandidateLayout table) {
        long named = Fields.filledCount(table.header());
        boolean narrowerThanAllRows = table.rows().size() > 2
                && table.rows().stream()
                        .allMatch(
                                row -> Fields.filledWidth(row) > table.header().size());
        return narrowerThanAllRows
                || (named * 2 <= table.names().size() && table.names().size() > 2);
    }

    private Failure ambiguousHeader(CandidateLayout table, String reason) {
        return file.failure(
                table.headerLine(),
                ErrorCode.AMBIGUOUS_LAYOUT,
                "{} Declare the columns' names under 'columns'.",
                safe(reason));
    }

    private CandidateLayout onlyBest(List<CandidateLayout> readings, Comparator<CandidateLayout> order) {
        CandidateLayout best = Collections.max(readings, order);
        for (CandidateLayout other : readings) {
            if (other.delimiter() != best.delimiter() && order.compare(other, best) == 0) {
                throw file.failure(
                        best.records().get(0).number(),
                        ErrorCode.AMBIGUOUS_LAYOUT,
                        "Both \"{}\" and \"{}\" may separate the fields. Say which: set 'delimiter' in the source.",
                        shown(best.delimiter()),
                        shown(other.delimiter()));
            }
        }
        return best;
    }

    private static Message shown(char delimiter) {
        return safe(delimiter == '\t' ? "\\t" : delimiter);
    }

    private List<String> usableNames(CandidateLayout reading) {
        List<String> names = reading.names();
        if (names.size() > Limits.COLUMNS) {
            throw file.failure(
                    reading.headerLine(),
                    ErrorCode.TOO_LARGE,
                    "The header has {} columns, and the limit is {}. Split the file.",
                    names.size(),
                    Limits.COLUMNS);
        }
        for (int i = 1; i < names.size(); i++) {
            if (Names.contains(names.subList(0, i), names.get(i))) {
                throw file.failure(
                        reading.headerLine(),
                        ErrorCode.DUPLICATE_COLUMN,
                        "The header has '{}' twice. Rename one in the file.",
                        names.get(i));
            }
        }
        return names;
    }

    public Layout layout(CandidateLayout reading) {
        List<String> names = reading.hasHeader() ? usableNames(reading) : expected;
        int width = reading.hasHeader() ? reading.header().size() : names.size();
        // One row with a field too many has shifted; a separator at the end of every row is the export's format.
        boolean trailing = reading.rows().size() > 1
                && reading.rows().stream()
                        .allMatch(
                                row -> row.size() == width + 1 && row.get(width).isBlank());
        return new Layout(
                file,
                names,
                reading.firstLine(),
                reading.headerLine(),
                trailing ? width + 1 : names.size(),
                trailing ? width + 1 : width);
    }
}
