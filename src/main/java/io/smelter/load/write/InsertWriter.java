package io.smelter.load.write;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.lookup.Lookups;
import io.smelter.load.stage.RowValidator;
import io.smelter.load.stage.Stage;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Inserter;
import io.smelter.load.table.Target;
import io.smelter.load.table.WriteResult;
import io.smelter.project.Rules;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.Batch;
import io.smelter.source.Extraction;
import io.smelter.source.Trace;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Writes by deleting and then inserting. It deletes the whole table, a cursor's range, the rows of some files, or
 * nothing.
 */
public record InsertWriter(Session session, Target target, ColumnMapping mapping, Inserter inserter, Lookups lookups) {
    private static final int FILES_PER_DELETE = 100;

    /** Says whether the table starts empty, and every row is expected to be inserted as it is. */
    public boolean canTryDirect(Batch batch, Extraction.Scope scope) {
        Table table = target.table();
        Rules rules = table.rules();
        boolean expectsEveryRow = rules.where() == null
                && rules.latestBy() == null
                && table.write().within().isEmpty()
                && rules.rejectWhen().isEmpty()
                && table.dimension().changedAt() == null
                && table.write().deletedWhen() == null
                && scope != Extraction.Scope.CHANGES
                && RowValidator.expectsNoRejects(table, batch);
        return expectsEveryRow
                && target.startsEmpty()
                && target.isMadeBySmelter()
                && (batch.session() == session || table.lookups().isEmpty());
    }

    /**
     * Inserts the batch into an empty table without a stage, expecting every row to be valid. An invalid row gets no
     * load id. If there is one, or a duplicate key, it empties the table again and gives nothing, and the caller stages
     * the batch to find out what is wrong.
     */
    public Optional<WriteResult> tryDirect(Batch batch) {
        target.prepare(mapping);
        inserter.insert(
                batch.rows()
                        .with(
                                lookups.resolve(target.placement()
                                        .withoutNulls(
                                                batch.rows().query(),
                                                mapping.conversions().stream()
                                                        .map(ColumnConversion::to)
                                                        .toList(),
                                                Trace.REASON)),
                                mapping.writtenWithBatchTypes()),
                Trace.REASON + " is null");
        OptionalLong validRows = countIfValid();
        if (validRows.isEmpty()) {
            session.catalog().clear(target.name(), target.truncates(), Long.MAX_VALUE);
            return Optional.empty();
        }
        return Optional.of(WriteResult.inserted(validRows.getAsLong(), target.rowsBefore()));
    }

    /**
     * Counts the inserted rows, if all are valid and their keys are unique. It queries the table, because the driver
     * reports no count for some statements, such as one with a pivot.
     */
    private OptionalLong countIfValid() {
        record Found(long rows, boolean hasInvalid, long keysAtLeast) {}
        Dialect dialect = session.dialect();
        Query written = Query.allOf(target.quoted());
        String keys = mapping.key().isEmpty()
                ? dialect.count()
                : dialect.distinctAtLeast(mapping.keyComparison(dialect).grouping(mapping.key()))
                        .orElse("0");
        String counts = "%s, max(case when %s is null then 1 else 0 end), %s"
                .formatted(dialect.count(), StampColumns.LOAD_ID, keys);
        Found found = session.first(
                        written.select(counts).sql(),
                        row -> new Found(row.getLong(1), row.getInt(2) == 1, row.getLong(3)))
                .orElseThrow();
        boolean isValid = !found.hasInvalid()
                && (found.keysAtLeast() == found.rows()
                        || !session.exists(mapping.keyComparison(dialect).duplicates(written, mapping.key())));
        return isValid ? OptionalLong.of(found.rows()) : OptionalLong.empty();
    }

    public WriteResult write(Stage stage, Window window, List<String> replacedFiles) {
        Query rows = lookups.resolveBeforeClearing(stage.accepted());
        long cleared = target.table().has(WriteTrait.REPLACES_RANGE)
                ? window.clearFor(stage)
                : target.rowsBefore() + clearFiles(replacedFiles);
        return WriteResult.inserted(inserter.insert(new Relation(session, rows, mapping.writtenColumns())), cleared);
    }

    private long clearFiles(List<String> files) {
        if (files.isEmpty()) {
            return 0;
        }
        Column column = mapping.conversions().stream()
                .filter(conversion -> conversion.from().name().equals(Trace.FILE))
                .flatMap(conversion ->
                        Column.find(mapping.writtenColumns(), conversion.to().name()).stream())
                .findFirst()
                .orElseThrow(() -> new Failure(
                        ErrorCode.COLUMN_MISSING,
                        "To replace a file's rows, the table must store each row's file name."
                                + " Declare a stored column with from: _file."));
        Dialect dialect = session.dialect();
        long cleared = 0;
        // Each delete scans the table, so one takes many files.
        for (int from = 0; from < files.size(); from += FILES_PER_DELETE) {
            String isOfFiles = Conditions.any(files.stream()
                    .skip(from)
                    .limit(FILES_PER_DELETE)
                    .map(file -> dialect.equal("d." + column.quoted(), dialect.text(file), SqlType.TEXT)));
            cleared += session.execute(dialect.delete(target.quoted(), isOfFiles));
        }
        return cleared;
    }
}
