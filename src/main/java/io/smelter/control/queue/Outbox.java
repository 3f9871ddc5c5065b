package io.smelter.control.queue;

import static java.util.Objects.requireNonNull;

import io.smelter.control.Columns;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.List;

/**
 * Reads and writes {@code etl.notifications}, which has a row for each webhook of a run from when the run is queued
 * until the message is sent or dropped.
 */
public record Outbox(Session session) {
    /**
     * A message that is yet to be sent.
     *
     * @param webhook its index in the run's project, since its URL is a secret and is not stored
     */
    public record Notification(long runId, int webhook, int attempts, Instant finishedAt) {}

    void add(long runId, int webhooks, Instant now) {
        for (int webhook = 0; webhook < webhooks; webhook++) {
            session.execute("insert into etl.notifications values (?, ?, 0, ?)", runId, webhook, now);
        }
    }

    /** Lists the due notifications of finished runs, oldest first. */
    public List<Notification> due(Instant now) {
        return session.query(
                "select n.run_id, n.webhook, n.attempts, r.finished_at from etl.notifications n join etl.runs r on r.id = n.run_id"
                        + " where n.due_at <= ? and r.finished_at is not null order by n.run_id, n.webhook",
                row -> new Notification(
                        row.getLong(1),
                        row.getInt(2),
                        row.getInt(3),
                        requireNonNull(Columns.instant(row, "finished_at"))),
                now);
    }

    /** Keeps other processes from sending the notification until that time, and says whether this process got it. */
    public boolean claim(Notification notification, Instant until) {
        return session.execute(
                        "update etl.notifications set attempts = attempts + 1, due_at = ? where run_id = ? and webhook = ? and attempts = ?",
                        until,
                        notification.runId(),
                        notification.webhook(),
                        notification.attempts())
                == 1;
    }

    public void postpone(Notification notification, Instant until) {
        session.execute(
                "update etl.notifications set due_at = ? where run_id = ? and webhook = ?",
                until,
                notification.runId(),
                notification.webhook());
    }

    public void remove(Notification notification) {
        session.execute(
                "delete from etl.notifications where run_id = ? and webhook = ?",
                notification.runId(),
                notification.webhook());
    }
}
