package io.smelter.source.read;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.FileOptions;
import io.smelter.project.Format;
import io.smelter.project.Rules;
import io.smelter.project.Source;
import io.smelter.project.Write;
import io.smelter.source.Batch;
import io.smelter.source.Extraction;
import io.smelter.source.ReadRequest;
import io.smelter.source.SourceConnector;
import io.smelter.source.SourceNames;
import io.smelter.source.Untried;
import io.smelter.source.Workspace;
import io.smelter.source.archive.ZipArchive;
import io.smelter.source.file.FileReader;
import io.smelter.source.input.DataFile;
import io.smelter.sql.NameLimit;
import io.smelter.sql.Names;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.StoredTable;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;

/** Reads the body that was pushed to a table. Without one it gives the table's columns and no rows. */
record PushConnector(Source.Push source, Optional<Sources.Body> body) implements SourceConnector {
    @Override
    public boolean hasInput() {
        return body.isPresent();
    }

    @Override
    public Extraction read(ReadRequest request, Workspace workspace) {
        if (body.isEmpty()
                && !request.table().declaresItsColumns()
                && request.loadedColumns().isEmpty()) {
            throw new Untried("has had no push yet, and does not declare its columns");
        }
        Batch batch = body.isPresent()
                ? read(body.get(), request, workspace)
                : FileReader.read(List.of(), source.options(), request, workspace);
        return Extraction.of(batch, request.range());
    }

    private Batch read(Sources.Body sent, ReadRequest request, Workspace workspace) {
        // With 'format' stated, a workbook and a zip of workbooks are told apart by what they hold.
        Format stated = source.options().format();
        DataFile file =
                DataFile.spooled("push", sent.file(), Optional.ofNullable(stated == null ? sent.format() : null));
        List<DataFile> files = ZipArchive.expanded(file, stated, workspace);
        FileOptions options = source.options()
                .forPush(
                        FileReader.formatOf(files.get(0), source.options()),
                        sent.charset() == null ? null : Charset.forName(sent.charset()));
        // A push that replaces all rows owes nothing to the columns of the one before.
        Batch batch = FileReader.read(
                files,
                options,
                request.table().isEmptiedEachLoad()
                        ? new ReadRequest(request.table(), request.range(), request.files(), List.of(), request.now())
                        : request,
                workspace);
        if (!(request.table().write() instanceof Write.Recreate)) {
            checkLackingColumns(batch, request, workspace);
        }
        return batch;
    }

    /**
     * Lets a push lack undeclared columns, since one odd push could otherwise add a column that all later ones must have. It
     * fails only if the push also brings a column that the table has never had, which may be the same one, renamed.
     */
    private static void checkLackingColumns(Batch batch, ReadRequest request, Workspace workspace) {
        Rules rules = request.table().rules();
        NameLimit limit = SourceNames.limit(workspace.load().dialect());
        List<String> lacking = request.loadedColumns().stream()
                .filter(name -> rules.column(name).isEmpty()
                        && !rules.isRetired(name)
                        && batch.find(name).isEmpty())
                .map(limit::shorten)
                .toList();
        if (lacking.isEmpty()) {
            return;
        }
        List<Column> stored = workspace
                .load()
                .catalog()
                .table(request.table().target())
                .map(StoredTable::columns)
                .orElse(List.of());
        List<String> added = Column.names(batch.columns()).stream()
                .filter(name ->
                        rules.columns().stream().noneMatch(rule -> rule.from().equalsIgnoreCase(name)))
                .filter(name -> Column.find(stored, limit.shorten(name)).isEmpty())
                .toList();
        if (!added.isEmpty()) {
            throw new Failure(
                    ErrorCode.COLUMN_MISSING,
                    "The push lacks {}, which the last one had, and brings {}. If a column was renamed, map it with 'from'; if it is gone for good, list it under 'retired'.",
                    safe(Names.abridgeQuoted(lacking)),
                    Names.abridgeQuoted(added));
        }
        workspace.warn(Message.of(
                "The push lacks {}, which the last one had. Declare the columns that every push must have.",
                safe(Names.abridgeQuoted(lacking))));
    }
}
