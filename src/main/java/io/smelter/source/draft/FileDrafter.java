package io.smelter.source.draft;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.error.PlacedFailure;
import io.smelter.error.Problem;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.yaml.YamlText;
import io.smelter.source.Workspace;
import io.smelter.source.archive.Compression;
import io.smelter.source.csv.CsvPreview;
import io.smelter.source.file.FileReader;
import io.smelter.source.file.FileSource;
import io.smelter.source.grid.GridSource;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.RecordArrays;
import io.smelter.source.layout.Preview;
import io.smelter.source.spool.Spool;
import io.smelter.source.store.LocalFolder;
import io.smelter.source.store.StoredFile;
import io.smelter.source.xml.XmlOutline;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Drafts the tables of a file, or of the files that make one table, by reading them as a load would.
 *
 * <ol>
 *   <li>It lists the tables: one for each sheet, HTML table, array of records or repeated XML element, or else just one.
 *   <li>For delimited text and grids, {@link HeaderCandidate} finds a header that the reader would ask for. For fixed width,
 *       {@link FixedPositions} finds the columns.
 *   <li>{@link TableDrafter} reads each table and gives its columns their types.
 * </ol>
 *
 * @param warehouse an empty DuckDB to work in
 */
public record FileDrafter(Warehouse warehouse, Path dataFolder, Spool spool, Hints hints) {

    private static final Pattern WITH_POSITIONS = Pattern.compile("(.+):\\s*(\\d+(-\\d+)?)");

    /**
     * What the user has said of the files.
     *
     * @param source more keys of {@code source}
     * @param columns names by which to find the header; without a header, the columns in order; for fixed width, each
     *     with its position, as in {@code id:1-10}
     * @param maxRejects how many of a table's rows the user lets a draft reject
     */
    public record Hints(Map<String, String> source, List<String> columns, long maxRejects) {}

    /**
     * Gives a draft for each table in the files that a glob matches. The first file shows which tables there are.
     *
     * @param problems takes the reason for each table that cannot be drafted
     */
    public List<Draft> drafts(String glob, Consumer<Problem> problems) {
        Consumer<Failure> report = e -> problems.accept(PlacedFailure.problemOf(e, new Place(glob, 0)));
        List<Draft> drafts = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        try (Session session = warehouse.privateSession();
                Workspace workspace =
                        new Workspace(warehouse, spool, session, warning -> warnings.add(warning.text()))) {
            for (Supplier<Draft> table : tables(glob, new TableDrafter(this, workspace, warnings))) {
                try {
                    drafts.add(table.get());
                } catch (Failure e) {
                    report.accept(e);
                }
            }
        } catch (Failure e) {
            report.accept(e);
        }
        return drafts;
    }

    private List<Supplier<Draft>> tables(String glob, TableDrafter drafter) {
        Workspace workspace = drafter.workspace();
        DataFile first = firstFile(glob, workspace);
        Part whole = hinted(glob, first);
        FileOptions options = whole.file().options();
        Format format = FileReader.formatOf(first, options);
        DataFile file = Compression.unpacked(first.withFormat(format), workspace);
        return switch (format) {
            case CSV, TSV -> List.of(() -> delimited(whole, file, options, drafter));
            case FIXED ->
                List.of(() -> drafter.ofText(
                        whole.hasPositions() ? whole : FixedPositions.placed(whole, file, options), Optional.empty()));
            case XLSX, XLS, HTML -> grids(whole, GridSource.previews(file, options, workspace), format, drafter);
            case XML ->
                each(
                        withRecords(whole, () -> XmlOutline.likelyRecords(file, options)),
                        part -> drafter.ofText(part, Optional.empty()));
            case JSON -> each(withRecords(whole, () -> RecordArrays.in(file, options)), drafter::ofTyped);
            case JSONL, PARQUET, AVRO -> each(List.of(whole), drafter::ofTyped);
        };
    }

    private DataFile firstFile(String glob, Workspace workspace) {
        Table table = Part.of(glob).project().tables().get(0);
        StoredFile first = new FileSource((Source.File) table.source(), spool)
                .find(new LocalFolder(dataFolder), table.extract(), List.of(), Instant.MAX).present().keySet().stream()
                        .findFirst()
                        .orElseThrow(() ->
                                new Failure(ErrorCode.FILE_NOT_READY, "By its name, the file is still being written."));
        try {
            return DataFile.of(first, workspace::temporaryFile);
        } finally {
            first.store().release();
        }
    }

    /** Adds the hints that apply to the file's format, since they are given once for files of all formats. */
    private Part hinted(String glob, DataFile file) {
        Part part = Part.of(glob);
        List<Matcher> placed = hints.columns().stream()
                .map(WITH_POSITIONS::matcher)
                .filter(Matcher::matches)
                .toList();
        boolean isFixed = !placed.isEmpty() && placed.size() == hints.columns().size();
        if (isFixed) {
            for (Matcher column : placed) {
                part = part.withRule(column.group(1), "at", column.group(2));
            }
        } else {
            part = part.withColumns(hints.columns());
        }
        String stated = hints.source().getOrDefault("format", isFixed ? Format.FIXED.toString() : null);
        if (stated != null) {
            part = part.with("format", YamlText.value(stated));
        }
        Format format = FileReader.formatOf(file, part.file().options());
        for (Map.Entry<String, String> hint : hints.source().entrySet()) {
            String value = YamlText.value(hint.getValue());
            if (hint.getKey().equals("format")
                    || Part.of(glob)
                            .with(hint.getKey(), value)
                            .file()
                            .options()
                            .inapplicableOption(format)
                            .isEmpty()) {
                part = part.with(hint.getKey(), value);
            }
        }
        return part;
    }

    private static List<Supplier<Draft>> each(List<Part> parts, Function<Part, Draft> drafting) {
        return parts.stream()
                .<Supplier<Draft>>map(part -> () -> drafting.apply(part))
                .toList();
    }

    private static List<Supplier<Draft>> grids(
            Part whole, List<Preview> previews, Format format, TableDrafter drafter) {
        if (previews.size() <= 1) {
            return List.of(() -> withHeader(whole, previews.stream().findFirst(), drafter));
        }
        return previews.stream()
                .<Supplier<Draft>>map(preview -> () -> withHeader(
                        format != Format.HTML
                                ? whole.with("sheet", YamlText.value(preview.name()))
                                        .named(preview.name())
                                : whole.with("selector", YamlText.value(preview.name()))
                                        .named(String.valueOf(previews.indexOf(preview) + 1)),
                        Optional.of(preview),
                        drafter))
                .toList();
    }

    /** Gives a table for each place that has records, unless the user has named one. */
    private static List<Part> withRecords(Part whole, Supplier<List<String>> places) {
        List<String> paths = whole.states("records") ? List.of() : places.get();
        return paths.isEmpty()
                ? List.of(whole)
                : paths.stream()
                        .map(path -> whole.with("records", YamlText.value(path))
                                .named(paths.size() > 1 ? path : "")
                                .withCaution(
                                        "The rows are the records at " + path + ", without the values around them."))
                        .toList();
    }

    private static Draft delimited(Part part, DataFile file, FileOptions options, TableDrafter drafter) {
        try {
            return withHeader(part, CsvPreview.of(file, options), drafter);
        } catch (PlacedFailure e) {
            if (e.code() != ErrorCode.AMBIGUOUS_LAYOUT || !e.getMessage().contains("Set format: fixed")) {
                throw e;
            }
            return drafter.ofText(FixedPositions.placed(part.with("format", "fixed"), file, options), Optional.empty());
        }
    }

    private static Draft withHeader(Part part, Optional<Preview> preview, TableDrafter drafter) {
        Optional<HeaderCandidate> candidate = preview.flatMap(HeaderCandidate::of);
        if (candidate.isEmpty() || !part.columns().isEmpty()) {
            return drafter.ofText(part, candidate);
        }
        HeaderCandidate line = candidate.get();
        long number = line.line().number();
        if (!part.file().options().header()) {
            return drafter.ofText(part.withColumns(line.numberedNames()), candidate);
        } else if (!part.states("header") && line.above().isEmpty() && line.isRow()) {
            return drafter.ofText(
                    part.with("header", "false")
                            .withColumns(line.numberedNames())
                            .withCaution("Line " + number
                                    + " looks like a row, so the columns are numbered. Rename them or, if it is the"
                                    + " header, delete this draft and run init with --source header=true."),
                    candidate);
        }
        Part declared = part.withColumns(line.names()).withCaution("Line " + number + " is taken for the header.");
        if (line.completesLineAbove()) {
            return drafter.ofText(declared, candidate);
        }
        boolean isUnproved = !part.states("header") && line.above().isEmpty() && !line.isHeader();
        try {
            return drafter.ofText(
                    isUnproved
                            ? part.withCaution(
                                    "Line " + number
                                            + " is taken for the header. If it is a row, delete this draft and run init with --source header=false.")
                            : part,
                    candidate);
        } catch (PlacedFailure layoutFailure) {
            if (layoutFailure.code() != ErrorCode.AMBIGUOUS_LAYOUT || !line.isHeader()) {
                throw layoutFailure;
            }
            return drafter.ofText(declared, candidate);
        }
    }
}
