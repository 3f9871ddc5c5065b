package io.smelter.source.draft;

import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.error.PlacedFailure;
import io.smelter.error.Problem;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectException;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.project.read.ProjectReader;
import io.smelter.project.yaml.YamlText;
import io.smelter.source.Batch;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.SqlBinder;
import io.smelter.source.Workspace;
import io.smelter.source.archive.Compression;
import io.smelter.source.csv.CsvPreview;
import io.smelter.source.file.FileReader;
import io.smelter.source.grid.GridSource;
import io.smelter.source.input.DataFile;
import io.smelter.source.json.RecordArrays;
import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Preview;
import io.smelter.source.read.Sources;
import io.smelter.source.spool.Spool;
import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Drafts the tables of one file, by reading it as a load would.
 *
 * <ol>
 *   <li>It lists the file's tables: one for each sheet, HTML table or array of records, or else just one.
 *   <li>For delimited text and grids, {@link HeaderCandidate} says whether the first line is a header or a row.
 *   <li>It writes a definition without types, and reads the table through it into {@link StagedRows}.
 *   <li>{@link TextColumn} infers the type of each text column. Other columns keep the type that the file gives them.
 *   <li>It adds cautions about rejected rows, notes and totals, and suggests a key and a cursor.
 * </ol>
 *
 * @param warehouse an empty DuckDB to work in
 */
public record FileDrafter(Warehouse warehouse, Path dataFolder, Spool spool, Hints hints) {

    /**
     * What the user has said of the files.
     *
     * @param source more keys of {@code source}
     * @param columns names by which to find the header; without a header, the columns in order
     */
    public record Hints(Map<String, String> source, List<String> columns) {}

    /** One table of a file, with the settings that are decided for it so far. */
    private record Part(String name, Map<String, String> source, List<String> columns, List<String> cautions) {

        Part with(String key, String value) {
            Map<String, String> more = new LinkedHashMap<>(source);
            more.put(key, value);
            return new Part(name, more, columns, cautions);
        }

        Part named(String other) {
            return new Part(other, source, columns, cautions);
        }

        Part withColumns(List<String> names) {
            return new Part(name, source, names, cautions);
        }

        Part withCaution(String sentence) {
            return new Part(
                    name,
                    source,
                    columns,
                    Stream.concat(cautions.stream(), Stream.of(sentence)).toList());
        }
    }

    /**
     * Gives a draft for each of the file's sheets, HTML tables or arrays of records.
     *
     * @param path relative to the data folder, with slashes
     * @param problems takes the reason for each table that cannot be drafted
     */
    public List<Draft> drafts(String path, Consumer<String> problems) {
        Part whole = new Part("", Map.of(), hints.columns(), List.of()).with("file", YamlText.value(literalGlob(path)));
        for (Map.Entry<String, String> hint : hints.source().entrySet()) {
            whole = whole.with(hint.getKey(), YamlText.value(hint.getValue()));
        }
        Consumer<Failure> report = e ->
                problems.accept(PlacedFailure.problemOf(e, new Place(path, 0)).toString());
        List<Draft> drafts = new ArrayList<>();
        try (Session session = warehouse.privateSession();
                Workspace workspace = new Workspace(warehouse, spool, session, warning -> {})) {
            for (Supplier<Draft> table : tables(whole, workspace)) {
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

    /** Escapes a path as a glob. A backslash becomes ?, since it would be taken for Windows's folder separator. */
    private static String literalGlob(String path) {
        return path.replaceAll("[*?\\[{]", "[$0]").replace('\\', '?');
    }

    private List<Supplier<Draft>> tables(Part whole, Workspace workspace) {
        // A definition with header: false has to have a column.
        Source.File source = (Source.File)
                define(whole.withColumns(List.of("any"))).tables().get(0).source();
        FileOptions options = source.options();
        List<DataFile> found = DataFile.matching(dataFolder, source.glob());
        if (found.size() != 1) {
            throw new Failure(ErrorCode.INVALID_REQUEST, "No pattern matches this file alone. Rename it.");
        }
        Format format = FileReader.formatOf(found.get(0), options);
        DataFile file = Compression.unpacked(found.get(0).withFormat(format), workspace);
        return switch (format) {
            case CSV, TSV, FIXED -> List.of(() -> withHeader(whole, CsvPreview.of(file, options), options, workspace));
            case XLSX, XLS, HTML ->
                grids(whole, GridSource.previews(file, options, workspace), format, options, workspace);
            case JSON, JSONL, XML, PARQUET, AVRO ->
                (format == Format.JSON && options.records() == null ? arrays(whole, file, options) : List.of(whole))
                        .stream()
                                .<Supplier<Draft>>map(
                                        part -> () -> draft(part, TextColumn::draftInTypedFormat, workspace))
                                .toList();
        };
    }

    private List<Supplier<Draft>> grids(
            Part whole, List<Preview> previews, Format format, FileOptions options, Workspace workspace) {
        if (previews.size() <= 1) {
            return List.of(() -> withHeader(whole, previews.stream().findFirst(), options, workspace));
        }
        return previews.stream()
                .<Supplier<Draft>>map(preview -> () -> withHeader(
                        format != Format.HTML
                                ? whole.with("sheet", YamlText.value(preview.name()))
                                        .named(preview.name())
                                : whole.with("selector", YamlText.value(preview.name()))
                                        .named(String.valueOf(previews.indexOf(preview) + 1)),
                        Optional.of(preview),
                        options,
                        workspace))
                .toList();
    }

    private static List<Part> arrays(Part whole, DataFile file, FileOptions options) {
        List<String> paths = RecordArrays.in(file, options);
        return paths.isEmpty()
                ? List.of(whole)
                : paths.stream()
                        .map(path -> whole.with("records", YamlText.value(path))
                                .named(paths.size() > 1 ? path : "")
                                .withCaution("The rows are the elements of " + path + ", without the keys around it."))
                        .toList();
    }

    private Draft withHeader(Part part, Optional<Preview> preview, FileOptions options, Workspace workspace) {
        Optional<HeaderCandidate> candidate = preview.flatMap(HeaderCandidate::of)
                .filter(found -> part.columns().isEmpty());
        if (candidate.isPresent() && !options.header()) {
            return draft(numbered(part, candidate.get()), TextColumn::draft, workspace);
        } else if (candidate.filter(HeaderCandidate::isRow).isPresent()
                && !part.source().containsKey("header")) {
            Part withoutHeader = part.with("header", "false")
                    .withCaution("Line " + candidate.get().line().number()
                            + " looks like a row, so the columns are numbered. Rename them or, if it is the"
                            + " header, draft again with --source header=true.");
            return draft(numbered(withoutHeader, candidate.get()), TextColumn::draft, workspace);
        }
        try {
            return draft(part, TextColumn::draft, workspace);
        } catch (PlacedFailure layoutFailure) {
            HeaderCandidate header = candidate
                    .filter(HeaderCandidate::isHeader)
                    .filter(found ->
                            found.names().stream().map(Names::fold).distinct().count()
                                    == found.names().size())
                    .orElseThrow(() -> layoutFailure);
            return draft(
                    part.withColumns(header.names())
                            .withCaution("Line " + header.line().number() + " is taken for the header."),
                    TextColumn::draft,
                    workspace);
        }
    }

    private static Part numbered(Part part, HeaderCandidate candidate) {
        return part.withColumns(IntStream.range(0, candidate.line().fields().size())
                .mapToObj(i -> Fields.name("", i))
                .toList());
    }

    private Draft draft(Part part, Function<TextColumn, DraftColumn> typing, Workspace workspace) {
        Project project = define(part);
        Table table = project.tables().get(0);
        Sources sources = new Sources(dataFolder, spool, new SqlBinder(project, warehouse.dialect(), Map.of()));
        ReadRequest request = new ReadRequest(
                table,
                new Range.All(""),
                sources.of(table).listFiles(List.of(), Instant.MAX),
                List.of(),
                Instant.EPOCH);
        Batch batch = sources.of(table).read(request, workspace).batch();
        batch.requireUsableNames();
        StagedRows staged = StagedRows.of(batch, workspace);
        if (staged.columns().isEmpty()) {
            throw new Failure(ErrorCode.EMPTY_INPUT, "The file has no records, so its columns are unknown.");
        }
        long rows = staged.count(staged.rows());
        long rejects = staged.count(staged.rejected());
        if (rejects > rows) {
            throw new Failure(
                    ErrorCode.MALFORMED_INPUT, "Most rows cannot be read: {}.", staged.firstOf(staged.rejected()));
        }
        List<DraftColumn> columns = staged.columns().stream()
                .map(column -> column.type().isText()
                        ? typing.apply(new TextColumn(ColumnValues.of(staged, column)))
                        : DraftColumn.ofOwnType(column))
                .toList();
        List<String> cautions = new ArrayList<>(part.cautions());
        if (rejects > 0) {
            cautions.add("max_rejects sends " + (rejects == 1 ? "a row" : rejects + " rows") + " to etl.rejects: "
                    + staged.firstOf(staged.rejected()).text() + ".");
        }
        long notes = staged.count(staged.noteLike());
        if (notes > 0 && notes * 2 < rows) {
            cautions.add("Rows with only a first field, as on "
                    + staged.firstOf(staged.noteLike()).text()
                    + ", may be notes. They load, unless 'where' leaves them out.");
        }
        if (staged.count(staged.totalLike()) > 0) {
            cautions.add("The row on " + staged.firstOf(staged.totalLike()).text()
                    + " may be a total. It loads, and would be counted twice, unless 'where' leaves it out.");
        }
        return new Draft(
                part.name(),
                part.source(),
                columns,
                rejects,
                cautions,
                new Suggestions(
                        staged.likelyKey(columns),
                        "This key is in every row of the file, and never twice.",
                        Suggestions.cursorAmong(columns)));
    }

    private static Project define(Part part) {
        String yaml = "source: " + YamlText.map(part.source()) + "\ncolumns: "
                + part.columns().stream()
                        .map(name -> YamlText.key(name) + ": {}")
                        .collect(joining(", ", "{", "}"));
        try {
            return ProjectReader.parse(
                    new ProjectFiles(new TreeMap<>(Map.of("bronze/draft.yaml", yaml))),
                    new ProjectEnvironment(Engine.DUCKDB, null, Map.of()));
        } catch (ProjectException e) {
            Problem problem = e.problems().get(0);
            // The problem may quote a header cell, so it counts as data.
            throw new Failure(problem.code().with("{}", problem.message()), e);
        }
    }
}
