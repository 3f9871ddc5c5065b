package io.smelter.app;

import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.util.function.Consumer;

/** Implements {@code smelter sql}, which runs one statement on the warehouse and needs no project. */
public final class AdHocQuery {
    private AdHocQuery() {}

    /**
     * Runs the SQL, and passes on its rows if it has any.
     *
     * @throws SqlFailure if the engine refuses it; any other {@link Failure} means that the warehouse did not open
     */
    public static void run(Options options, String sql, Consumer<Rows> reader) {
        try (Warehouse warehouse = Engines.open(options.warehouse(), options.unconfinedEngine());
                Session session = warehouse.privateSession()) {
            session.streamIfRows(sql).ifPresent(rows -> {
                try (rows) {
                    reader.accept(rows);
                }
            });
        }
    }
}
