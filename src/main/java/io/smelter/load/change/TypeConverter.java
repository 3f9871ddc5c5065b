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
 * Gives values in the warehouse another type just as a load would. An engine's own cast will not do: it is more lenient,
 * and each engine spells a boolean, a time or a double in its own way.
 */
record TypeConverter(Workspace workspace) {
    /** The column that numbers the rows, by which converted values are joined to where they came from. */
    static final String ROW = Trace.PREFIX + "row";

    /** Does the work in a workspace of its own, whose warnings about spellings are not the load's. */
    static void run(LoadContext context, Session session, Consumer<TypeConverter> work) {
        try (Workspace workspace =
                new Workspace(context.warehouse(), context.connectors().spool(), session, warning -> {})) {
            work.accept(new TypeConverter(workspace));
            workspace.finish();
        }
    }

    /** A temporary table of the rows, each with a number in {@link #ROW}. */
    String numbered(Query rows) {
        return workspace.materialise(rows.select("t.*, row_number() over (order by (select null)) as " + ROW));
    }

    /**
     * A temporary table of each row's number and its converted value, which is null if the new type cannot hold it.
     * There is none if the values can be read in two ways.
     *
     * @param format how text spells a date, if that is known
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
            return Optional.of(keep(
                    Conversion.apply(workspace, batch, wanted, column -> false).rows()));
        } catch (SqlFailure e) {
            throw e;
        } catch (Failure ambiguous) {
            session.requireNotCancelled();
            return Optional.empty();
        }
    }

    private String keep(Relation converted) {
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
