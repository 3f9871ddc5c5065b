package io.smelter.source.read;

import io.smelter.project.Format;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.source.Batch;
import io.smelter.source.Connectors;
import io.smelter.source.Extraction;
import io.smelter.source.SourceConnector;
import io.smelter.source.SqlBinder;
import io.smelter.source.file.FileSource;
import io.smelter.source.jdbc.DatabaseSource;
import io.smelter.source.spool.Spool;
import io.smelter.source.store.LocalFolder;
import io.smelter.source.web.UrlSource;
import io.smelter.sql.TableName;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The one place that knows which connector reads which kind of source. */
public record Sources(Path dataFolder, Spool spool, SqlBinder binder, Map<TableName, Body> pushed)
        implements Connectors {

    /** A pushed file, in the spool, with what its request stated. A zip states no format. */
    public record Body(
            Path file, @Nullable Format format, @Nullable String charset) {}

    /** For a run that is not a push. */
    public Sources(Path dataFolder, Spool spool, SqlBinder binder) {
        this(dataFolder, spool, binder, Map.of());
    }

    @Override
    public SourceConnector of(Table table) {
        Source source = table.source();
        if (source instanceof Source.File file) {
            return new FileConnector(new FileSource(file, spool), new LocalFolder(dataFolder), table.extract());
        } else if (source instanceof Source.Push push) {
            return new PushConnector(push, Optional.ofNullable(pushed.get(table.name())));
        } else if (source instanceof Source.Database database) {
            return new DatabaseSource(database, binder.params());
        } else if (source instanceof Source.Url url) {
            return (request, workspace) ->
                    Extraction.of(new UrlSource(url, request, binder.params(), workspace).read(), request.range());
        } else if (source instanceof Source.Calendar calendar) {
            return (request, workspace) ->
                    Extraction.of(Batch.of(CalendarSource.of(calendar, workspace.intake())), request.range());
        } else if (source instanceof Source.Model) {
            return (request, workspace) ->
                    Extraction.of(Batch.of(binder.model(workspace.load(), table)), request.range());
        }
        throw new IllegalArgumentException("No connector reads a source of the kind " + source.kind());
    }
}
