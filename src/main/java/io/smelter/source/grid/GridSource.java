package io.smelter.source.grid;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.source.Batch;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.CandidateLayout;
import io.smelter.source.layout.Headers;
import io.smelter.source.layout.Layout;
import io.smelter.source.layout.LayoutFinder;
import io.smelter.source.layout.Line;
import io.smelter.source.layout.Preview;
import io.smelter.source.record.ColumnProfiles;
import io.smelter.source.record.FileContents;
import io.smelter.source.record.FileRow;
import io.smelter.source.record.RecordBatch;
import io.smelter.sql.Json;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads one sheet of each workbook, or one table of each page, as a batch. Headers are found as in delimited text. */
public record GridSource(FileOptions options, Headers headers, ColumnProfiles profiles, Workspace workspace) {

    /** A grid with a sample of its first rows, padded to one width and without the empty columns on the left. */
    private record Candidate(Grid grid, FileContents<GridRow> rows, int indent, CandidateLayout reading) {

        static Candidate of(Grid grid) {
            FileContents<GridRow> filled =
                    grid.rows().flatMap(row -> row.width() > 0 ? Stream.of(row) : Stream.empty());
            List<GridRow> sample = filled.first(LayoutFinder.SAMPLE_LINES);
            int indent = sample.stream().mapToInt(GridRow::indent).min().orElse(0);
            int width = sample.stream().mapToInt(GridRow::width).max().orElse(0);
            List<Line> lines = sample.stream()
                    .map(row ->
                            new Line(row.number(), 1, row.between(indent, width).texts()))
                    .toList();
            return new Candidate(grid, filled, indent, CandidateLayout.withoutHeader('\t', lines));
        }
    }

    public Batch read(List<DataFile> files) {
        List<Layout> layouts = new ArrayList<>();
        List<FileContents<FileRow>> rows = new ArrayList<>();
        for (DataFile file : files) {
            LayoutFinder finder = new LayoutFinder(file, options, headers.expected());
            Candidate table = choose(file, grids(file, options, workspace), finder);
            if (table.grid().hasFooter()) {
                workspace.warn(Message.of("The footer (tfoot) of the table in {} was skipped.", safe(file.name())));
            }
            Layout layout = headers.withPresentNames(finder.layout(finder.choose(List.of(table.reading()))));
            layouts.add(layout);
            rows.add(table.rows()
                    .flatMap(row -> layout.isInTable(row.number())
                            ? Stream.of(row(row, table.indent(), layout))
                            : Stream.empty()));
        }
        List<String> names = headers.columns(layouts);
        RecordBatch batch = new RecordBatch(rows, profiles, workspace);
        batch.profile();
        return batch.read(names, true);
    }

    /** Gives the first rows of each sheet or table that the options allow and that is not empty. */
    public static List<Preview> previews(DataFile file, FileOptions options, Workspace workspace) {
        return grids(file, options, workspace).stream()
                .map(grid ->
                        new Preview(grid.name(), Candidate.of(grid).reading().records()))
                .filter(preview -> !preview.lines().isEmpty())
                .toList();
    }

    private static List<Grid> grids(DataFile file, FileOptions options, Workspace workspace) {
        return file.format() == Format.XLSX
                ? Workbook.sheets(file, options.sheet(), workspace)
                : WebPage.tables(file, options);
    }

    /** Chooses the only grid that is not empty, or else the only one whose header has the expected names. */
    private static Candidate choose(DataFile file, List<Grid> grids, LayoutFinder finder) {
        String setting = file.format() == Format.XLSX ? "sheet" : "selector";
        List<Candidate> filled = grids.stream()
                .map(Candidate::of)
                .filter(grid -> !grid.reading().records().isEmpty())
                .toList();
        if (filled.isEmpty()) {
            throw file.failure(
                    0,
                    ErrorCode.EMPTY_INPUT,
                    "No table was found: there is not even a header. Check the file, and '{}'.",
                    safe(setting));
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
                    safe(setting));
        }
        return fitting.get(0);
    }

    private static FileRow row(GridRow whole, int indent, Layout layout) {
        List<String> names = layout.names();
        GridRow row = whole.between(indent, Math.max(whole.width(), indent + names.size()));
        Optional<String> rejectReason = whole.indent() < indent
                ? Optional.of("has a value to the left of the table")
                : layout.rejectReason(row.number(), row.texts());
        if (rejectReason.isPresent()) {
            return new FileRow.Rejected(row.number(), rejectReason.get(), Json.write(whole.texts()));
        }
        return new FileRow.Valid(
                row.number(),
                IntStream.range(0, names.size())
                        .mapToObj(i -> row.cells().get(i).named(names.get(i)))
                        .toList());
    }
}
