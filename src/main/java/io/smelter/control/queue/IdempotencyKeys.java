package io.smelter.control.queue;

import io.smelter.sql.Hashes;
import io.smelter.sql.Json;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes {@code etl.idempotency_keys}. A run's key is taken for as long as the run is kept. A push's is taken
 * while its step is under way or has succeeded; that step's status commits with its rows, and so the key does too.
 */
public record IdempotencyKeys(Session session) {
    /**
     * The hashes of a key and of its request's body. The body's is salted with the key, so that a short body cannot be
     * guessed from it.
     */
    public record Key(String hash, String bodyHash) {
        public static Key ofPush(TableName table, String key, String bodyDigest) {
            return of(table.key(), key, bodyDigest);
        }

        public static Key ofRun(String key, Object request) {
            // Keys that were stored before this option existed were hashed without it, and must still match.
            return of("", key, Json.write(request).replace("\"reconcile\":false,", ""));
        }

        private static Key of(String scope, String key, String body) {
            return new Key(Hashes.of(scope + '\0' + key), Hashes.of(body + key));
        }
    }

    public record Taken(long runId, String bodyHash) {}

    public Optional<Taken> find(Key key) {
        return session.first(
                "select k.run_id, k.body_hash from etl.idempotency_keys k left join etl.steps s on s.run_id = k.run_id and s.step = k.step"
                        + " where k.key_hash = ? and (k.step is null or s.status in ('queued', 'running', 'succeeded'))",
                row -> new Taken(row.getLong(1), row.getString(2)),
                key.hash());
    }

    public void add(Key key, long runId, @Nullable Delivery push) {
        session.execute(
                "insert into etl.idempotency_keys values (?, ?, " + (push == null ? "null" : push.step()) + ", ?)",
                key.hash(),
                runId,
                key.bodyHash());
    }
}
