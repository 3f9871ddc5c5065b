package io.smelter.control;

import io.smelter.sql.Hashes;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.util.Optional;

/**
 * {@code etl.push_keys}. A key is taken for as long as its step is under way or has succeeded. That step's status commits
 * with its rows, and so the key does too.
 */
public record PushKeys(Session session) {

    /** Hashes only. The body's is salted with the key, so that a short body cannot be guessed from it. */
    public record Key(String hash, String bodyHash) {
        public static Key of(TableName table, String key, String bodyDigest) {
            return new Key(Hashes.of(table.key() + '\0' + key), Hashes.of(bodyDigest + key));
        }
    }

    public record Taken(long runId, String bodyHash) {}

    /** Keeps every other process from taking a key until the transaction ends. */
    public Optional<Taken> lockAndFind(Key key) {
        session.catalog().lock("push_keys");
        return session.first(
                "select k.run_id, k.body_hash from etl.push_keys k join etl.steps s on s.run_id = k.run_id and s.step = k.step"
                        + " where k.key_hash = ? and s.status in ('queued', 'running', 'succeeded')",
                row -> new Taken(row.getLong(1), row.getString(2)),
                key.hash());
    }

    public void add(Key key, long runId, int step) {
        session.execute("insert into etl.push_keys values (?, ?, ?, ?)", key.hash(), runId, step, key.bodyHash());
    }
}
