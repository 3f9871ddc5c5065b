package io.smelter.control;

import io.smelter.warehouse.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The processes that work in a shared warehouse. One that has not been heard from is taken for dead. */
public record Heartbeats(Session session, Instant now) {

    public record Worker(String id, boolean isService) {}

    public void beat(Worker worker) {
        if (session.execute("update etl.workers set seen_at = ? where id = ?", now, worker.id()) == 0) {
            session.execute("delete from etl.workers where seen_at < ?", now.minus(Duration.ofDays(1)));
            session.execute("insert into etl.workers values (?, ?, ?)", worker.id(), worker.isService(), now);
        }
    }

    public void leave(Worker worker) {
        session.execute("delete from etl.workers where id = ?", worker.id());
    }

    public List<Worker> heardWithin(Duration silence) {
        return session.query(
                "select id, is_service from etl.workers where seen_at >= ?",
                row -> new Worker(row.getString(1), row.getBoolean(2)),
                now.minus(silence));
    }
}
