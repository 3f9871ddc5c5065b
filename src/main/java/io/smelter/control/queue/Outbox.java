package io.smelter.control.queue;

import static java.util.Objects.requireNonNull;

import io.smelter.control.Columns;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.List;

/** {@code etl.notifications}: a row for each webhook of a run, from its queueing until that webhook is dealt with. */
public record Outbox(Session session) {
    /**
     * A message that is yet to be sent.
     *
     * @param webhook its place in the run's project, since its URL is a secret and is not stored
     */
    public record Letter(long runId, int webhook, int attempts, Instant finishedAt) {}

    void expect(long runId, int webhooks, Instant now) {
        for (int webhook = 0; webhook < webhooks; webhook++) {
            session.execute("insert into etl.notifications values (?, ?, 0, ?)", runId, webhook, now);
        }
    }

    /** Those of finished runs, oldest first. */
    public List<Letter> due(Instant now) {
        return session.query(
                "select n.run_id, n.webhook, n.attempts, r.finished_at from etl.notifications n join etl.runs r on r.id = n.run_id"
                        + " where n.due_at <= ? and r.finished_at is not null order by n.run_id, n.webhook",
                row -> new Letter(
                        row.getLong(1),
                        row.getInt(2),
                        row.getInt(3),
                        requireNonNull(Columns.instant(row, "finished_at"))),
                now);
    }

    /** Keeps other processes from sending it until then, and says whether this one came first. */
    public boolean take(Letter letter, Instant until) {
        return session.execute(
                        "update etl.notifications set attempts = attempts + 1, due_at = ? where run_id = ? and webhook = ? and attempts = ?",
                        until,
                        letter.runId(),
                        letter.webhook(),
                        letter.attempts())
                == 1;
    }

    public void putOff(Letter letter, Instant until) {
        session.execute(
                "update etl.notifications set due_at = ? where run_id = ? and webhook = ?",
                until,
                letter.runId(),
                letter.webhook());
    }

    public void remove(Letter letter) {
        session.execute(
                "delete from etl.notifications where run_id = ? and webhook = ?", letter.runId(), letter.webhook());
    }
}
