package io.smelter.source.read;

import static io.smelter.sql.Names.fold;

import io.smelter.control.state.LoadedFile;
import io.smelter.error.Failure;
import io.smelter.project.Format;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.source.Batch;
import io.smelter.source.CursorProbe;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.SqlBinder;
import io.smelter.source.Trace;
import io.smelter.source.Untried;
import io.smelter.source.Workspace;
import io.smelter.source.file.FileReader;
import io.smelter.source.file.FileSource;
import io.smelter.source.input.DataFile;
import io.smelter.source.jdbc.DatabaseSource;
import io.smelter.source.spool.Spool;
import io.smelter.source.store.FileSet;
import io.smelter.source.web.UrlSource;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Column;
import java.nio.file.Path;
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

    /** The files of a file source; none of any other. */
    public FileSet files(Table table, List<LoadedFile> loaded) {
        return table.source() instanceof Source.File source
                ? new FileSource(source).find(dataFolder, table.extract(), loaded)
                : FileSet.NONE;
    }

    public boolean hasBodyFor(Table table) {
        return pushed.containsKey(table.name());
    }

    public Extraction read(ReadRequest request, Workspace workspace) {
        Extraction extraction = extraction(request, workspace);
        try {
            requireUsableNames(Column.names(extraction.batch().columns()));
        } catch (Failure e) {
            extraction.probe().ifPresent(CursorProbe::close);
            throw e;
        }
        return extraction;
    }

    private Extraction extraction(ReadRequest request, Workspace workspace) {
        Source source = request.table().source();
        Range range = request.range();
        if (source instanceof Source.File file) {
            return new FileSource(file).read(request, workspace);
        } else if (source instanceof Source.Database database) {
            return DatabaseSource.read(database, request, binder.params(), workspace);
        } else if (source instanceof Source.Url url) {
            return Extraction.of(new UrlSource(url, request, binder.params(), workspace).read(), range);
        } else if (source instanceof Source.Push push) {
            return Extraction.of(body(push, request, workspace), range);
        } else if (source instanceof Source.Calendar calendar) {
            return Extraction.of(Batch.of(CalendarSource.of(calendar, workspace.intake())), range);
        }
        return Extraction.of(Batch.of(binder.model(workspace.load(), request.table())), range);
    }

    private Batch body(Source.Push push, ReadRequest request, Workspace workspace) {
        Table table = request.table();
        if (!hasBodyFor(table)
                && !table.declaresItsColumns()
                && request.loadedColumns().isEmpty()) {
            throw new Untried("has had no push yet, and does not declare its columns");
        }
        List<DataFile> body = Stream.ofNullable(pushed.get(table.name()))
                .map(sent -> DataFile.spooled("push", sent.file(), Optional.of(sent.format())))
                .toList();
        return FileReader.read(body, push.options(), request, workspace);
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
