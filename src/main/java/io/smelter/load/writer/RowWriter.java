package io.smelter.load.writer;

import io.smelter.control.state.TableState;
import io.smelter.error.Message;
import io.smelter.load.change.ColumnTypeMigration;
import io.smelter.load.context.StepReport;
import io.smelter.load.cursor.CursorRange;
import io.smelter.load.cursor.IncrementalRead;
import io.smelter.load.lookup.Lookups;
import io.smelter.load.mask.MaskedErrorScrubber;
import io.smelter.load.plan.ReadPlan;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Target;
import io.smelter.project.SourceTrait;
import io.smelter.source.Range;
import io.smelter.source.SqlBinder;
import io.smelter.source.Untried;
import io.smelter.source.convert.Conversion;
import io.smelter.source.store.FileSet;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Stores a source's rows in a table, by inserting or by merging them. */
record RowWriter(RowLoad.Strategy strategy) implements TableWriter {
    @Override
    public Optional<LoadResult> write(TableContext table, WriteRequest request) {
        StepReport report = request.report();
        ReadPlan plan = request.plan();
        report.reading(plan.range().explanation());
        plan.warning().ifPresent(report::warn);
        if (plan.range() instanceof Range.None) {
            table.target().placement().applyAlone(table.session());
            report.markUnchanged();
            return Optional.empty();
        }
        Range range = IncrementalRead.rangeToRead(table.session(), table.previousLoad(), plan.range());
        Optional<LoadResult> loaded = new MaskedErrorScrubber(table.table())
                .run(() -> new RowPipeline(table)
                        .run(range, request.files(), input -> new RowLoad(table, request, input).run(strategy)));
        long before = table.previousLoad().state().map(TableState::rowCount).orElse(0L);
        if (loaded.isEmpty()) {
            report.warn(Message.of("No rows have come yet, and no columns are declared, so there is no table yet."));
        } else if (before > 0
                && !table.target().hasExternalSource()
                && Objects.equals(loaded.get().rowCount(), 0L)) {
            report.warn(Message.of(
                    "The table had {} rows, and its query now gives none. The check rows: {min: 1} would refuse that.",
                    before));
        }
        return loaded;
    }

    @Override
    public void compile(TableContext table) {
        FileSet files = table.run()
                .connectors()
                .of(table.table())
                .listFiles(table.previousLoad().files(), table.run().clock().instant());
        if (new RowPipeline(table)
                .run(new Range.None(), files, input -> compile(table, input))
                .isEmpty()) {
            throw new Untried("has no files yet, and declares no columns");
        }
    }

    /** Compiles the rules, conditions and lookups. If the table's columns or distribution would change, it is recreated empty. */
    private static List<Column> compile(TableContext context, RowPipeline.Input input) {
        Session session = context.session();
        Target target = context.target();
        ColumnMapping mapping = input.mapping();
        SqlBinder binder = context.run().binder();
        new ColumnTypeMigration(context.run(), session, target, mapping).validate();
        CursorRange cursor = new CursorRange(
                mapping,
                input.request(),
                input.extraction(),
                context.previousLoad(),
                session.dialect(),
                (batch, conversions) -> Conversion.apply(input.workspace(), batch, conversions, column -> false));
        if (context.table().has(SourceTrait.INFERRED_TYPES)) {
            cursor.typedInRange();
        }
        if (target.placement().validateChange(session)) {
            // Moving the rows would be a load's work.
            target.drop();
        }
        if (target.stored()
                .filter(stored -> stored.columns().equals(mapping.tableColumns()))
                .isEmpty()) {
            target.create(mapping.tableColumns());
        }
        Query noRows = Query.allOf(session.catalog().createTemporary(mapping.stageColumns()));
        context.table().conditions().forEach(condition -> binder.requireValid(session, noRows, condition));
        return session.catalog()
                .describe(
                        new Lookups(input.workspace(), binder, target, mapping, context.previousLoad(), context.stamp())
                                .resolve(noRows));
    }
}
