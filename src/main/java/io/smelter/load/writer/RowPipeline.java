package io.smelter.load.writer;

import io.smelter.load.context.LoadContext;
import io.smelter.load.table.ColumnMapping;
import io.smelter.project.Rules;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.source.Batch;
import io.smelter.source.CursorProbe;
import io.smelter.source.Extraction;
import io.smelter.source.Observations;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.SourceNames;
import io.smelter.source.Workspace;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.source.store.FileSet;
import io.smelter.sql.NameLimit;
import io.smelter.sql.Names;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Reads the source and matches the batch's columns to the table's. A load and {@code check} share these first steps.
 */
record RowPipeline(TableContext context) {
    /** A batch that has been read and mapped. Its workspace stays open until the pipeline's last stage returns. */
    record Input(Workspace workspace, ReadRequest request, Extraction extraction, ColumnMapping mapping) {}

    /** Reads a range and passes it to the last stage. The result is empty if the source has no columns yet. */
    <T> Optional<T> run(Range range, FileSet files, Function<Input, T> lastStage) {
        Table table = context.table();
        ReadRequest request = new ReadRequest(
                table, range, files, loadedColumns(), context.stamp().loadedAt());
        Supplier<Optional<T>> read = () -> read(request, lastStage);
        Optional<UserSql> model = table.source().warehouseQuery();
        return model.isPresent() ? context.run().binder().selectingFrom(model.get(), read) : read.get();
    }

    /** Gives the last load's columns. A name that the table could not keep is given as readers will find it. */
    private List<String> loadedColumns() {
        Rules rules = context.table().rules();
        Map<String, String> fullNames = context.previousLoad().sourceMetadata().fullNames();
        return context.target().previousSourceColumns().stream()
                .map(name -> rules.isRetired(name) || rules.column(name).isPresent()
                        ? name
                        : fullNames.getOrDefault(Names.fold(name), name))
                .toList();
    }

    /** Remembers the undeclared names that the table cannot keep: long ones, and those whose letter case tells them apart. */
    private void noteSourceNames(Batch batch, ColumnMapping mapping, Observations observations) {
        NameLimit limit = SourceNames.limit(context.target().dialect());
        for (ColumnConversion column : mapping.conversions()) {
            String name = column.from().name();
            if (column.rule() == null && !limit.allows(name)) {
                observations.noteFullName(column.to().name(), name);
            } else if (column.rule() == null && batch.writtenNames().containsKey(name)) {
                // It may have taken its namesake's number, and the engine may have changed its letter case.
                observations.noteFullName(
                        column.to().name(), name + column.to().name().substring(name.length()));
            }
        }
    }

    private <T> Optional<T> read(ReadRequest request, Function<Input, T> lastStage) {
        LoadContext run = context.run();
        try (Workspace workspace = new Workspace(
                run.warehouse(),
                run.connectors().spool(),
                context.session(),
                context::warn,
                context.previousLoad().sourceMetadata())) {
            return workspace.redacting(() -> read(request, workspace, lastStage));
        }
    }

    private <T> Optional<T> read(ReadRequest request, Workspace workspace, Function<Input, T> lastStage) {
        LoadContext run = context.run();
        Extraction extraction = run.connectors().of(context.table()).read(request, workspace);
        try {
            Batch batch = extraction.batch();
            if (batch.columns().isEmpty()) {
                return Optional.empty();
            }
            batch.requireUsableNames();
            ColumnMapping mapping =
                    ColumnMapping.plan(context.target(), batch, run.project(), request.now(), workspace::warn);
            noteSourceNames(batch, mapping, workspace.observations());
            return Optional.of(lastStage.apply(new Input(workspace, request, extraction, mapping)));
        } finally {
            extraction.probe().ifPresent(CursorProbe::close);
        }
    }
}
