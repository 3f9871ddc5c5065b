package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;

import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.Rules;
import io.smelter.project.Source;
import io.smelter.project.StampColumns;
import io.smelter.project.Write;
import io.smelter.source.Batch;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.sql.Names;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import java.util.List;

/** One load's read of a source database: what is asked, where from, and where the rows go. */
record JdbcReadContext(Source.Database source, ReadRequest request, SourceConnection remote, Workspace workspace) {

    Rules rules() {
        return request.table().rules();
    }

    Range range() {
        return request.range();
    }

    /** Selects the query's rows; for {@code check}, only its columns. */
    Rows select(Query query, List<Object> params) {
        Rows rows = source.isProcedure()
                ? remote.call(query.sql(), params)
                : remote.select(range() instanceof Range.None ? query.select("*", "where 1 = 0") : query, params);
        try {
            SourceNames.requireUsable(Column.names(rows.columns()), remote::quote);
            return rows;
        } catch (Failure e) {
            rows.close();
            throw e;
        }
    }

    /** Streams the rows into the load's session. Those of their columns that are trace columns stay so. */
    Batch receive(Rows rows) {
        try (TypeCoercingRows arrival = new TypeCoercingRows(rows, this)) {
            Relation received = workspace.receive(workspace.load(), arrival.columns(), arrival);
            return Batch.of(received.with(received.query(), arrival.usedColumns()));
        }
    }

    void warnOfFullRead(String reason) {
        workspace.warn(Message.of("{}, so the whole source was read and compared.", safe(reason)));
    }

    /**
     * Whether new columns call for reading everything: adding one fills it in old rows, and moves neither their cursor nor a
     * feed. Only a merge can take those values up without losing rows that the source has let go.
     */
    boolean rereadsFor(List<Column> columns) {
        List<String> added = Column.names(columns).stream()
                .filter(name -> !Names.contains(request.loadedColumns(), name)
                        && !StampColumns.include(name)
                        && rules().columns().stream()
                                .noneMatch(rule -> rule.from().equalsIgnoreCase(name)))
                .toList();
        // A table with a mask lands only its declared columns, so the others would seem new at every load.
        if (added.isEmpty()
                || !rules().masks().isEmpty()
                || request.loadedColumns().isEmpty()
                || !(range() instanceof Range.Since || range() instanceof Range.Between)) {
            return false;
        }
        boolean rereads = range() instanceof Range.Since
                && request.table().write() instanceof Write.Merge
                && request.table().logic().rereadOnChange();
        if (rereads) {
            warnOfFullRead("The source has gained " + Names.abridge(added));
        } else {
            workspace.warn(Message.of(
                    "Stored rows that this load did not write have null in {}, whatever the source has.",
                    safe(Names.abridge(added))));
        }
        return rereads;
    }
}
