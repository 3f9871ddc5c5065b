package io.smelter.source.layout;

import static io.smelter.error.Message.safe;
import static java.util.Comparator.comparing;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.FileOptions;
import io.smelter.source.SourceNames;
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
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds a file's separator and header, from its first lines. Each separator gives one {@link CandidateLayout}, and each of its
 * lines may be the header.
 *
 * <ol>
 *   <li>With {@code header: false}, the separator wins that gives most rows the declared number of fields.
 *   <li>Otherwise the header is the line that has the most expected names: those declared or loaded before.
 *   <li>If no line has any, the header is the underlined line, the first below a block of notes, or else the first with
 *       several fields. The separator wins that makes most rows as wide as that header.
 * </ol>
 *
 * <p>Where two separators fit as many rows, or another line could be the header, or the line could be a title or a row, the
 * load fails and says what to declare. {@link Surroundings} accounts for the lines above the header.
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

    /**
     * Chooses likewise, but stops at the first reading whose first line has all the expected names.
     *
     * @param ifUnconfirmed runs first if nothing that is expected confirms any reading, and may fail with a better reason
     */
    public CandidateLayout choose(Iterator<CandidateLayout> candidates, Runnable ifUnconfirmed) {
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
        Optional<CandidateLayout> confirmed = options.header()
                ? byExpectedNames(readings)
                : Optional.of(byExpectedWidth(readings))
                        .filter(reading -> expected.size() == 1 || reading.rowsOfWidth(expected.size()) > 0);
        return confirmed.orElseGet(() -> {
            ifUnconfirmed.run();
            return choose(readings);
        });
    }

    /** Says whether some line has every expected name. */
    public boolean hasAllNames(CandidateLayout reading) {
        return options.header()
                && !expected.isEmpty()
                && reading.withEachHeader().anyMatch(table -> expectedNamesIn(table) == foldedNames.size());
    }

    private CandidateLayout byExpectedWidth(List<CandidateLayout> readings) {
        ToLongFunction<CandidateLayout> fit = reading -> reading.rowsOfWidth(expected.size())
                + (options.padsShortRows()
                        ? reading.rows().stream()
                                .filter(row -> row.size() > 1 && row.size() < expected.size())
                                .count()
                        : 0);
        List<CandidateLayout> fitting = readings.stream()
                .filter(reading -> fit.applyAsLong(reading) > 0)
                .toList();
        Comparator<CandidateLayout> byFit = Comparator.comparingLong(fit);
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

    /** Counts the expected names that a reading's header has. */
    public long expectedNamesIn(CandidateLayout reading) {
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
        CandidateLayout table = tables.isEmpty() ? loneColumn(readings) : onlyBest(tables, byFit());
        if (table.isUnderlined()) {
            return table;
        }
        if (table.headerIndex() > 0 && !hasClearTitle(table)) {
            throw ambiguousHeader(table, "Either this is the header, under a title, or the file has one column.");
        }
        rivalHeader(table).ifPresent(other -> {
            throw ambiguousHeader(table, "Either this line or line " + other.headerLine() + " is the header.");
        });
        if (mayBeTitle(table)) {
            throw ambiguousHeader(table, "This line names too few of the columns below it, so it may be a title.");
        }
        if (options.statedHeader() == null && table.looksLikeRow()) {
            throw file.failure(
                    table.headerLine(),
                    ErrorCode.AMBIGUOUS_LAYOUT,
                    "This line looks like a row. If it is the header, add header: true to the source. If there is none, add header: false,"
                            + " and list the columns in order under 'columns'.");
        }
        return table;
    }

    /** Ranks the separators. A header's width counts only if no row agrees, because a narrower reading may be the right one. */
    private Comparator<CandidateLayout> byFit() {
        return comparing(this::fittingRows)
                .thenComparing(table -> fittingRows(table) == table.rows().size())
                .thenComparing(table -> Stream.concat(Stream.of(table.header()), table.rows().stream())
                        .flatMap(List::stream)
                        .noneMatch(field -> field.endsWith("\"")))
                .thenComparing(table -> fittingRows(table) == 0 ? table.width() : 0);
    }

    private long fittingRows(CandidateLayout table) {
        return table.agreement() + (options.padsShortRows() ? table.shortRows() : 0);
    }

    private boolean mostRowsFit(CandidateLayout table) {
        return fittingRows(table) * 2 > table.rows().size();
    }

    /** Takes the first line for the header, unless most lines under it have a separator that it lacks. */
    private CandidateLayout loneColumn(List<CandidateLayout> readings) {
        CandidateLayout table = readings.get(0)
                .withEachHeader()
                .findFirst()
                .orElseThrow(() -> file.failure(
                        1,
                        ErrorCode.MALFORMED_INPUT,
                        "No header can be read: it is blank, or text follows a closing quote."
                                + " Correct the file, or set 'delimiter'."));
        for (CandidateLayout reading : readings) {
            long split = reading.rows().stream()
                    .filter(row -> Fields.filledWidth(row) > 1)
                    .count();
            if (split > 2 && split * 2 > reading.rows().size()) {
                throw ambiguousHeader(table, "Either this line is a title, or the file has one column.");
            }
        }
        return table;
    }

    /** Finds the table whose header is underlined, is below a block of notes, or else is the first record with several fields. */
    private Optional<CandidateLayout> table(CandidateLayout reading) {
        Optional<CandidateLayout> first =
                reading.withEachHeader().filter(table -> table.width() > 1).findFirst();
        return first.filter(CandidateLayout::isUnderlined)
                .or(() -> reading.withEachHeader().filter(this::isBelowNotes).findFirst())
                .or(() -> first.filter(table -> table.headerIndex() == 0 || mostRowsFit(table)));
    }

    /**
     * Finds another line that could as well be the header. One among the notes could, if it has several names, unless only the
     * chosen line stands above numbers or dates. The next line could, if it does so and the chosen one looks like a title.
     */
    private static Optional<CandidateLayout> rivalHeader(CandidateLayout table) {
        List<Line> notes = table.records().subList(0, table.headerIndex());
        Optional<CandidateLayout> above = CandidateLayout.withoutHeader(table.delimiter(), notes)
                .withEachHeader()
                .filter(note -> Fields.filledCount(note.header()) > 1 && !note.hasValueInHeader())
                .filter(note -> !note.header().get(0).matches("#.*|.*: *"))
                .filter(note -> !table.namesTypedColumn()
                        || (note.rows().size() > 1
                                && note.namesTypedColumn()
                                && note.headerIndex() == 0
                                && !isListOfNotes(note)))
                .findFirst();
        return above.or(() -> table.withEachHeader()
                .skip(table.headerIndex() + 1L)
                .findFirst()
                .filter(next -> next.hasEmptyLineAboveHeader()
                        || table.hasValueInHeader()
                        || (table.isSpaced() && !next.isSpaced()))
                .filter(next -> next.width() > 1 && !next.hasValueInHeader() && next.namesTypedColumn()));
    }

    /** Says whether each line is a word and its value, as in "Latitude,59.9". */
    private static boolean isListOfNotes(CandidateLayout notes) {
        return notes.rows().stream()
                .allMatch(row -> Fields.filledWidth(row) <= 2 && CellKind.of(row, 0) == CellKind.WORD);
    }

    /** Notes, such as "Exported,2026-01-31", are narrower than the table, and an empty line follows them. */
    private boolean isBelowNotes(CandidateLayout table) {
        return table.headerIndex() > 0
                && table.hasEmptyLineAboveHeader()
                && table.aboveHeader().stream().allMatch(note -> Fields.filledWidth(note) < table.width())
                && table.header().stream().noneMatch(name -> name.matches("[\\d\\s.,:/+-]+"))
                && mostRowsFit(table);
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
        int columns = table.names(0).size();
        boolean narrowerThanAllRows = table.rows().size() > 2
                && table.rows().stream()
                        .allMatch(
                                row -> Fields.filledWidth(row) > table.header().size());
        return narrowerThanAllRows || (named * 2 <= columns && columns > 2);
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
            if (!other.delimiter().equals(best.delimiter()) && order.compare(other, best) == 0) {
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

    private static Message shown(String delimiter) {
        return safe(delimiter.replace("\t", "\\t"));
    }

    public Layout layout(CandidateLayout reading) {
        return layout(reading, 0);
    }

    /** Says whether the header ends in unnamed columns that are empty in the sample, and that later rows may still fill. */
    public static boolean hasUnfilledColumns(CandidateLayout reading) {
        return reading.hasHeader() && reading.names(0).size() < reading.header().size();
    }

    /** Gives the layout of a table whose rows beyond the sample have values in this many fields. */
    public Layout layout(CandidateLayout reading, int filledWidth) {
        List<String> names = reading.hasHeader() ? reading.names(filledWidth) : expected;
        if (names.size() > Limits.COLUMNS) {
            throw file.failure(
                    reading.headerLine(),
                    ErrorCode.TOO_LARGE,
                    "The header has {} columns, and the limit is {}. Split the file.",
                    names.size(),
                    Limits.COLUMNS);
        }
        int width = reading.hasHeader() ? reading.header().size() : names.size();
        // One row with a field too many has shifted; a separator at the end of every row is the export's format.
        boolean trailing = reading.rows().size() > 1
                && reading.rows().stream()
                        .allMatch(
                                row -> row.size() == width + 1 && row.get(width).isBlank());
        int minFields =
                reading.hasHeader() ? Math.min(names.size(), reading.names(0).size()) : width;
        return new Layout(
                file,
                SourceNames.distinct(names),
                names,
                reading.headerLine(),
                Surroundings.of(reading),
                options.padsShortRows() ? 1 : trailing ? width + 1 : minFields,
                trailing ? width + 1 : width);
    }
}
