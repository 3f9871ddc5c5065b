package io.smelter.load;

import io.smelter.project.Rules;
import io.smelter.project.Table;
import io.smelter.source.Batch;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongSupplier;

/** Writes by emptying the table and inserting. */
record Flush(Session session, Target target, Landing landing, Stamp stamp) {

    /**
     * Inserts the batch with no stage, betting that every row is sound, and gives the count if the bet is won. A row that
     * is not lands without a load id; screening then starts over, to say what is wrong.
     */
    OptionalLong tryDirect(Batch batch) {
        Table table = target.table();
        Rules rules = table.rules();
        boolean expectsEveryRow = rules.where() == null
                && rules.latestBy() == null
                && table.safeguards().maxRejects().isExceededBy(1, Long.MAX_VALUE / 100);
        if (!expectsEveryRow || !target.isSmelters()) {
            return OptionalLong.empty();
        }
        target.empty(landing.shape());
        Relation rows = batch.rows().with(batch.rows().query(), landing.arriving());
        long inserted = session.catalog().insert(target.name().quoted(), stamp.on(rows, Trace.REASON + " is null"));
        Query written = Query.allOf(target.name().quoted());
        boolean sound = !session.exists(written.select("*", "where " + Stamp.LOAD_ID + " is null"))
                && (rules.key().isEmpty() || !session.exists(Repeats.of(written, keyColumns(), session.dialect())));
        return sound ? OptionalLong.of(inserted) : OptionalLong.empty();
    }

    private List<Column> keyColumns() {
        return landing.columns().stream()
                .filter(column -> target.table().rules().isKey(column.name()))
                .toList();
    }

    long fill(Stage stage) {
        target.empty(landing.shape());
        Relation rows = target.isSmelters() ? stamp.on(stage.accepted(), "1 = 1") : stage.accepted();
        LongSupplier insert = () -> session.catalog().insert(target.name().quoted(), rows);
        boolean bringsIdentity = target.stored()
                .map(StoredTable::identity)
                .flatMap(name -> Column.find(landing.columns(), name))
                .isPresent();
        return bringsIdentity ? session.catalog().withIdentityInsert(target.name(), insert) : insert.getAsLong();
    }
}
