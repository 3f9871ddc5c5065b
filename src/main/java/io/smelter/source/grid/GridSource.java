package io.smelter.source.grid;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.Batch;
import io.smelter.source.Workspace;
import io.smelter.source.grid.html.WebPage;
import io.smelter.source.grid.table.Cell;
import io.smelter.source.grid.table.Grid;
import io.smelter.source.grid.table.GridRow;
import io.smelter.source.grid.workbook.Workbooks;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.CandidateLayout;
import io.smelter.source.layout.Headers;
import io.smelter.source.layout.Layout;
import io.smelter.source.layout.LayoutFinder;
import io.smelter.source.layout.Line;
import io.smelter.source.layout.Preview;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.Field;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRow;
import io.smelter.source.record.RecordBatch;
import io.smelter.sql.Json;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads one sheet of each workbook, or one table of each page, as a batch. Headers are found as in delimited text. */
public record GridSource(FileOptions options, Headers headers, ColumnProfiles profiles, Workspace workspace) {

    /** Limits the samples of a file's grids, which are held together. Each cell counts as a character too. */
    private static final long MAX_SAMPLED_CHARS = 30_000_000;

    /** A grid with a sample of its first rows, padded to one width and without the empty columns on the left. */
    private record Candidate(Grid grid, int indent, CandidateLayout reading) {

        static Candidate of(Grid grid, List<GridRow> sample) {
            int indent = sample.stream().mapToInt(GridRow::indent).min().orElse(0);
            int width = sample.stream().mapToInt(GridRow::width).max().orElse(0);
            List<Line> lines = sample.stream()
                    .map(row -> new Line(row.number(), 1, row.texts(indent, width)))
                    .toList();
            return new Candidate(grid, indent, CandidateLayout.withoutHeader('\t', lines));
        }
    }

    public Batch read(List<DataFile> files) {
        List<Layout> layouts = new ArrayList<>();
        List<FileContents<FileRow>> rows = new ArrayList<>();
        for (DataFile file : files) {
            LayoutFinder finder = new LayoutFinder(file, options, headers.expected());
            Candidate table = choose(file, candidates(file, options, workspace), finder);
            table.grid().skipped().forEach(workspace::warn);
            CandidateLayout reading = finder.choose(List.of(table.reading()));
            Layout layout = headers.withPresentNames(finder.layout(reading));
            int width = profile(table, layout);
            if (options.header() && width > layout.names().size()) {
                // A row beyond the sample fills an unnamed column. Only such a grid is profiled twice.
                layout = headers.withPresentNames(finder.layout(reading.paddedTo(width), width));
                profile(table, layout);
            }
            layouts.add(layout);
            rows.add(rows(table.grid().rows(), table.indent(), layout));
        }
        return new RecordBatch(rows, profiles, workspace).read(headers.columns(layouts), true);
    }

    /** Notes a grid's values in the profiles, and gives the number of columns that its rows fill. */
    private int profile(Candidate table, Layout layout) {
        AtomicInteger width = new AtomicInteger();
        FileContents<GridRow> measured = table.grid().rows().flatMap(row -> {
            if (row.number() > layout.headerLine()) {
                width.accumulateAndGet(row.width() - table.indent(), Math::max);
            }
            return Stream.of(row);
        });
        new RecordBatch(List.of(rows(measured, table.indent(), layout)), profiles, workspace).profile();
        return width.get();
    }

    /** Gives the first rows of each sheet or table that the options allow and that is not empty. */
    public static List<Preview> previews(DataFile file, FileOptions options, Workspace workspace) {
        return candidates(file, options, workspace).stream()
                .map(table -> new Preview(table.grid().name(), table.reading().records()))
                .toList();
    }

    /** Samples the grids that the options allow, and leaves out the empty ones. */
    private static List<Candidate> candidates(DataFile file, FileOptions options, Workspace workspace) {
        List<Grid> grids = file.format() == Format.HTML
                ? WebPage.tables(file, options, workspace)
                : Workbooks.sheets(file, options.sheet(), workspace);
        List<Candidate> candidates = new ArrayList<>();
        AtomicLong sampled = new AtomicLong();
        for (Grid grid : grids) {
            List<GridRow> sample = grid.rows()
                    .flatMap(row -> {
                        if (row.width() == 0) {
                            return Stream.empty();
                        }
                        if (sampled.addAndGet(row.cells().stream()
                                        .mapToLong(cell -> 1L + cell.text().length())
                                        .sum())
                                > MAX_SAMPLED_CHARS) {
                            throw file.failure(
                                    0,
                                    ErrorCode.TOO_LARGE,
                                    "The first {} rows of the file's tables have more than 30 million characters, which is the limit. Set '{}', or get the data as CSV.",
                                    LayoutFinder.SAMPLE_LINES,
                                    setting(file));
                        }
                        return Stream.of(row);
                    })
                    .first(LayoutFinder.SAMPLE_LINES);
            if (!sample.isEmpty()) {
                candidates.add(Candidate.of(grid, sample));
            }
        }
        return candidates;
    }

    private static Message setting(DataFile file) {
        return safe(file.format() == Format.HTML ? "selector" : "sheet");
    }

    /** Chooses the only grid that is not empty, or else the only one whose header has the expected names. */
    private static Candidate choose(DataFile file, List<Candidate> filled, LayoutFinder finder) {
        if (filled.isEmpty()) {
            throw file.failure(
                    0,
                    ErrorCode.EMPTY_INPUT,
                    "No table was found: there is not even a header. Check the file, and '{}'.",
                    setting(file));
        }
        List<Candidate> fitting = filled.size() == 1
                ? filled
                : filled.stream()
                        .filter(grid -> finder.hasAllNames(grid.reading()))
                        .toList();
        if (fitting.size() != 1) {
            List<String> names = (fitting.isEmpty() ? filled : fitting)
                    .stream().map(table -> table.grid().name()).toList();
            throw file.failure(
                    0,
                    ErrorCode.AMBIGUOUS_LAYOUT,
                    "The column names do not identify one table among {}. Say which: set '{}' in the source.",
                    Names.abridgeQuoted(names),
                    setting(file));
        }
        return fitting.get(0);
    }

    private FileContents<FileRow> rows(FileContents<GridRow> rows, int indent, Layout layout) {
        Set<String> numeric = layout.names().stream()
                .filter(name -> profiles.of(name).isNumeric())
                .collect(Collectors.toSet());
        return rows.flatMap(row -> row.width() > 0 && layout.isInTable(row.number())
                ? Stream.of(row(row, indent, layout, numeric))
                : Stream.empty());
    }

    private static FileRow row(GridRow row, int indent, Layout layout, Set<String> numeric) {
        List<String> names = layout.names();
        Optional<String> rejectReason = row.indent() < indent
                ? Optional.of("has a value to the left of the table")
                : layout.rejectReason(row.number(), row.texts(indent, Math.max(row.width(), indent + names.size())));
        if (rejectReason.isPresent()) {
            return new FileRow.Rejected(
                    row.number(),
                    rejectReason.get(),
                    Json.write(row.texts(0, row.cells().size())));
        }
        List<Field> fields = new ArrayList<>(names.size());
        for (String name : names) {
            Cell cell = row.cell(indent + fields.size());
            // A column of numbers takes the number behind 012-34. Plain digits stay, since a text column may share
            // them.
            Cell number = cell.number();
            fields.add((number != null && numeric.contains(name) && !cell.text().matches("-?\\d+") ? number : cell)
                    .named(name));
        }
        return new FileRow.Valid(row.number(), fields);
    }
}
