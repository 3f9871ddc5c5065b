package io.smelter.warehouse.duckdb;

import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when DuckDB writes a checkpoint. A commit is durable without one, but only a checkpoint compresses new rows
 * and frees the space of old ones. A checkpoint beside another transaction frees nothing, and gives each table's few
 * new rows a whole block. So new transactions are paused for a moment, until the open ones have ended.
 */
final class Checkpoints {
    /** Sets the size of the log at which a commit waits for a checkpoint. It is high, so that few loads reach it. */
    static final String SETTING = "set checkpoint_threshold = '64MB';";

    private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);
    private static final String USED =
            "select used_blocks * block_size from pragma_database_size() where database_name = current_database()";
    private static final long SMALLEST_GROWTH = 1 << 20;
    private static final long LONGEST_LOG = 16 << 20;

    /** A checkpoint is due once the file and its log have grown by the space in use divided by this. */
    private static final int GROWTH_DIVISOR = 4;

    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    /** How long no transaction is paused after a pause that did not help, as happens beside a long load. */
    private static final Duration PAUSE_BACKOFF = Duration.ofSeconds(30);

    private final File log;
    private final DuckDbWarehouse warehouse;
    private volatile CompletableFuture<Boolean> hold = CompletableFuture.completedFuture(true);
    private long usedAfterLast;
    private long nextPauseAt = System.nanoTime();

    Checkpoints(Path file, DuckDbWarehouse warehouse) {
        this.log = Path.of(file + ".wal").toFile();
        this.warehouse = warehouse;
    }

    /** Waits while transactions are paused. Loads are claimed in transactions, so no load starts during a pause. */
    void awaitPauseEnd() {
        hold.join();
    }

    synchronized void takeIfDue() {
        // A checkpoint that runs out of disk space would fail the loads that are running.
        if (log.getUsableSpace() < LONGEST_LOG + log.length()) {
            return;
        }
        hold = new CompletableFuture<Boolean>()
                .completeOnTimeout(true, LONGEST_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
        try (Session session = warehouse.session()) {
            if (isDue(session) && (isAlone() || System.nanoTime() - nextPauseAt > 0)) {
                take(session);
            }
        } catch (SqlFailure e) {
            warehouse.recoverFrom(e);
            LOG.debug("A load stood in the checkpoint's way; the next will catch up", e);
        } finally {
            hold.complete(true);
        }
    }

    private boolean isDue(Session session) {
        // Large loads write their rows straight into the file, and next to nothing into the log.
        long growth = log.length() + session.number(USED) - usedAfterLast;
        return log.length() > LONGEST_LOG || growth > Math.max(SMALLEST_GROWTH, usedAfterLast / GROWTH_DIVISOR);
    }

    private void take(Session session) {
        boolean alone = awaitBeingAlone();
        nextPauseAt = System.nanoTime() + (alone ? 0 : PAUSE_BACKOFF.toNanos());
        session.execute("checkpoint");
        // Beside other transactions, dead rows stay. Counting them as live would put off the next checkpoint.
        if (alone) {
            usedAfterLast = session.number(USED);
        }
    }

    private boolean awaitBeingAlone() {
        while (!isAlone()) {
            if (hold.isDone()) {
                return false;
            }
            LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
        }
        return true;
    }

    private boolean isAlone() {
        return warehouse.poolMetrics().activeCount() <= 1;
    }
}
