package io.smelter.control.state;

import static io.smelter.sql.Names.fold;

import io.smelter.project.Routine;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.List;

/** Reads and writes {@code etl.routines}, the hash of each routine file that has been applied to the warehouse. */
public record AppliedRoutines(Session session) {

    /** Gives the routines that are new or changed, in their order. */
    public List<Routine> pending(List<Routine> routines) {
        if (routines.isEmpty()) {
            return routines;
        }
        List<String> applied =
                session.query("select file_name, hash from etl.routines", row -> row.getString(1) + row.getString(2));
        return routines.stream()
                .filter(routine -> !applied.contains(fold(routine.file()) + routine.hash()))
                .toList();
    }

    public void record(Routine routine, Instant now) {
        session.execute("delete from etl.routines where file_name = ?", fold(routine.file()));
        session.execute("insert into etl.routines values (?, ?, ?)", fold(routine.file()), routine.hash(), now);
    }
}
