package io.smelter.control.state;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.control.Columns;
import io.smelter.sql.Json;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads and writes {@code etl.tables}. Its key is the target, so that renaming a definition's file loses nothing. */
public record TableStates(Session session) {

    /** Gives the states by target in lower case. */
    public Map<String, TableState> find(Collection<TableName> targets) {
        return read(targets.stream()
                .map(target -> session.dialect().text(target.key()))
                .collect(joining(", ", " where target in (", ")")));
    }

    public Map<String, TableState> all() {
        return read("");
    }

    private Map<String, TableState> read(String where) {
        return session
                .query("select * from etl.tables" + where, row -> Map.entry(row.getString("target"), state(row)))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public void save(TableName target, TableState state) {
        Object[] values = {
            state.madeBySmelter(),
            Json.write(state.layout()),
            Json.write(state.lineage()),
            state.runId(),
            state.loadId(),
            state.loadedAt(),
            target.key()
        };
        String update = "update etl.tables set row_count = " + state.rowCount()
                + ", made_by_smelter = ?, layout = ?, lineage = ?, run_id = ?, load_id = ?, loaded_at = ? where target = ?";
        // An update that waits to be sent with the commit gives 0 too, so the insert has a condition of its own.
        if (session.execute(update, values) == 0) {
            session.execute(
                    "insert into etl.tables (row_count, made_by_smelter, layout, lineage, run_id, load_id, loaded_at, target)"
                            + " select " + state.rowCount()
                            + ", ?, ?, ?, ?, ?, ?, ? where not exists (select 1 from etl.tables where target = "
                            + session.dialect().text(target.key()) + ")",
                    values);
        }
    }

    private static TableState state(ResultSet row) throws SQLException {
        return new TableState(
                row.getBoolean("made_by_smelter"),
                Columns.json(row, "layout", new TypeReference<>() {}),
                Columns.json(row, "lineage", new TypeReference<>() {}),
                Columns.number(row, "row_count"),
                row.getLong("run_id"),
                row.getLong("load_id"),
                requireNonNull(Columns.instant(row, "loaded_at")));
    }
}
