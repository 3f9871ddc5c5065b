package io.smelter.control.queue;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.control.Columns;
import io.smelter.sql.Json;
import io.smelter.warehouse.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Reads and writes {@code etl.workers}, the processes that work in a shared warehouse. One without a recent heartbeat
 * counts as dead.
 */
public record Heartbeats(Session session, Instant now) {

    /**
     * A process.
     *
     * @param duties the unfinished runs that it may work on and the schedules that it fires, as of its last beat
     */
    public record Worker(String id, boolean isService, Set<String> duties) {}

    public void beat(Worker worker) {
        String duties = Json.write(worker.duties());
        if (session.execute("update etl.workers set seen_at = ?, duties = ? where id = ?", now, duties, worker.id())
                == 0) {
            session.execute("delete from etl.workers where seen_at < ?", now.minus(Duration.ofDays(1)));
            session.execute(
                    "insert into etl.workers values (?, ?, ?, ?)", worker.id(), worker.isService(), now, duties);
        }
    }

    public void leave(Worker worker) {
        session.execute("delete from etl.workers where id = ?", worker.id());
    }

    public List<Worker> seenWithin(Duration timeout) {
        return session.query(
                "select id, is_service, duties from etl.workers where seen_at >= ?",
                row -> new Worker(
                        row.getString(1),
                        row.getBoolean(2),
                        Objects.requireNonNullElse(
                                Columns.jsonOrNull(row, "duties", new TypeReference<Set<String>>() {}), Set.of())),
                now.minus(timeout));
    }
}
