package io.smelter.load.change;

import io.smelter.error.Failure;
import io.smelter.load.context.LoadContext;
import io.smelter.project.ColumnRule;
import io.smelter.source.Batch;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.convert.ColumnConversion;
import io.smelter.source.convert.Conversion;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Converts values in the warehouse to another type by the same rules as a load. An engine's own cast is not used,
 * because it is more lenient, and each engine formats a boolean, a time or a double differently.
 */
record StoredValueConverter(Workspace workspace) {
    /** The row number, by which a converted value is joined back to its row. */
    static final String ROW = Trace.PREFIX + "row";

    /** Runs the work in a separate workspace, so that the conversion's warnings do not reach the step. */
    static void run(LoadContext context, Session session, Consumer<StoredValueConverter> work) {
        try (Workspace workspace =
                new Workspace(context.warehouse(), context.connectors().spool(), session, warning -> {})) {
            work.accept(new StoredValueConverter(workspace));
            workspace.finish();
        }
    }

    /** Copies the rows to a temporary table, numbered in {@link #ROW}, and gives its name. */
    String numbered(Query rows) {
        return workspace.materialise(rows.select("t.*, row_number() over (order by (select null)) as " + ROW));
    }

    /**
     * Gives a temporary table of each row's number and converted value, which is null if the new type cannot hold it.
     * The result is empty if the values' format is ambiguous.
     *
     * @param format the pattern of dates in the text, if it is known
     */
    Optional<String> convert(String numbered, Column from, Column to, @Nullable String format, String decimalMark) {
        Session session = workspace.load();
        Column row = session.dialect().column(ROW, SqlType.BIGINT);
        ColumnRule rule =
                ColumnRule.of(to.name(), new ColumnRule.TypeOptions(null, to.type(), format, decimalMark, null, true));
        Batch batch = Batch.of(new Relation(session, Query.allOf(numbered), List.of(row, from)));
        List<ColumnConversion> wanted = List.of(
                new ColumnConversion(row, row, ColumnConversion.Need.OPTIONAL, null),
                new ColumnConversion(from, to, ColumnConversion.Need.OPTIONAL, rule));
        try {
            return Optional.of(toTemporaryTable(
                    Conversion.apply(workspace, batch, wanted, column -> false).rows()));
        } catch (SqlFailure e) {
            throw e;
        } catch (Failure ambiguous) {
            session.requireNotCancelled();
            return Optional.empty();
        }
    }

    private String toTemporaryTable(Relation converted) {
        if (converted.session() == workspace.load()) {
            return workspace.materialise(converted.query().select(Column.list(converted.columns())));
        }
        try (Rows rows = converted.stream()) {
            return workspace.materialise(workspace
                    .receive(workspace.load(), converted.columns(), rows)
                    .query());
        }
    }
}
