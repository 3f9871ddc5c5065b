package io.smelter.source;

import static io.smelter.sql.Names.fold;

import io.smelter.control.LoadedFile;
import io.smelter.project.Extract;
import io.smelter.project.Format;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.source.jdbc.DatabaseSource;
import io.smelter.source.web.UrlSource;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Relation;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a table's source into a batch whose values are still as the source has them. */
public record Sources(Path dataFolder, Spool spool, SqlBinder binder, Map<TableName, Body> pushed) {

    /** A pushed file, in the spool. */
    public record Body(Path file, Format format) {}

    /** For a run that is not a push. */
    public Sources(Path dataFolder, Spool spool, SqlBinder binder) {
        this(dataFolder, spool, binder, Map.of());
    }

    /**
     * What one load asks of its source.
     *
     * @param loadedColumns those of the table's last load, which help to find a file's header
     * @param now when the load started: a cursor value past it is in the future
     */
    public record Request(Table table, Range range, FileSet files, List<String> loadedColumns, Instant now) {}

    /** The files of a file source, with their fingerprints. Only {@code new_files} may find none. */
    public FileSet files(Table table, List<LoadedFile> loaded) {
        if (!(table.source() instanceof Source.File source)) {
            return FileSet.NONE;
        }
        try {
            List<DataFile> files = DataFile.matching(dataFolder, source.glob());
            if (files.isEmpty() && !(table.extract() instanceof Extract.NewFiles)) {
                throw new Failure("No file matches '" + source.glob() + "' in " + dataFolder
                        + ". Put it there, correct 'file', or name another folder with --data.");
            }
            return FileSet.of(files, loaded);
        } catch (Failure e) {
            throw SqlBinder.at(source.place(), e);
        }
    }

    public boolean hasBodyFor(Table table) {
        return pushed.containsKey(table.name());
    }

    public Extraction read(Request request, Workspace workspace) {
        Extraction extraction = extraction(request, workspace);
        requireUsableNames(Column.names(extraction.batch().columns()));
        return extraction;
    }

    private Extraction extraction(Request request, Workspace workspace) {
        Table table = request.table();
        if (table.source() instanceof Source.File file) {
            FileChoice choice = FileChoice.of(request.files(), table, request.range(), workspace::warn);
            Batch batch = FileReader.read(choice.read(), file.options(), request, workspace);
            // Files that were loaded once may be gone, so the present ones never stand for all.
            return table.extract() instanceof Extract.NewFiles
                    ? new Extraction(batch, Extraction.Scope.PARTIAL, Optional.empty(), choice.recorded())
                    : Extraction.of(batch, request.range(), Optional.empty());
        }
        if (table.source() instanceof Source.Url url) {
            return Extraction.of(
                    new UrlSource(url, request, binder.params(), workspace).read(), request.range(), Optional.empty());
        }
        if (table.source() instanceof Source.Push push) {
            if (!hasBodyFor(table)
                    && !table.declaresItsColumns()
                    && request.loadedColumns().isEmpty()) {
                throw new Untried("has had no push yet, and does not declare its columns");
            }
            List<DataFile> body = Stream.ofNullable(pushed.get(table.name()))
                    .map(sent -> DataFile.spooled("push", sent.file(), Optional.of(sent.format())))
                    .toList();
            return Extraction.of(
                    FileReader.read(body, push.options(), request, workspace), request.range(), Optional.empty());
        }
        if (table.source() instanceof Source.Database database) {
            return DatabaseSource.read(database, request, binder.params(), workspace);
        }
        Relation rows = table.source() instanceof Source.Model model
                ? new Relation(
                        workspace.load(), binder.query(model.sql()), binder.describe(workspace.load(), model.sql()))
                : Days.of((Source.Calendar) table.source(), workspace.intake());
        return Extraction.of(Batch.of(rows), request.range(), Optional.empty());
    }

    private static void requireUsableNames(List<String> names) {
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(fold(name))) {
                throw new Failure("Two columns are called '" + name + "'. Rename one.");
            }
            if (name.isEmpty() || fold(name).startsWith(Trace.PREFIX) || name.length() > Names.MAX_LENGTH) {
                throw new Failure("A column's name has 1 to 128 characters, and does not start with " + Trace.PREFIX
                        + ". Rename '" + name + "'.");
            }
        }
    }
}
