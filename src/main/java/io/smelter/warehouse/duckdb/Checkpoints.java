package io.smelter.warehouse.duckdb;

import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.Warehouse;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when a DuckDB file takes in its write-ahead log. A commit is durable without that, but only a checkpoint
 * compresses the new rows and frees the space of the old ones.
 *
 * <p>One that is taken beside another transaction drops no deleted rows, and gives the few new rows of each table a
 * whole block. So new transactions are held back for a moment, until those under way have ended.
 */
final class Checkpoints {
    /** The engine's own limit, at which a commit waits for a checkpoint. It is high, so that few loads meet it. */
    static final String SETTING = "set checkpoint_threshold = '64MB';";

    private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);
    private static final String USED =
            "select used_blocks * block_size from pragma_database_size() where database_name = current_database()";
    private static final long LEAST_WORTH_IT = 1 << 20;
    private static final long LONGEST_LOG = 16 << 20;

    /** The part of the space in use by which that may grow, with the log, between checkpoints. */
    private static final int GROWTH_DIVISOR = 4;

    private static final Duration LONGEST_HOLD = Duration.ofSeconds(1);

    /** How long nothing is held back after that was in vain, as beside a long load. */
    private static final Duration RESPITE = Duration.ofSeconds(30);

    private final File log;
    private final Warehouse warehouse;
    private volatile CompletableFuture<Boolean> hold = CompletableFuture.completedFuture(true);
    private long usedAfterLast;
    private long respiteEnd = System.nanoTime();

    Checkpoints(Path file, Warehouse warehouse) {
        this.log = Path.of(file + ".wal").toFile();
        this.warehouse = warehouse;
    }

    /** For a transaction that is about to begin. Loads are claimed in those, so none starts meanwhile. */
    void giveWay() {
        hold.join();
    }

    synchronized void takeIfDue() {
        // One that runs out of room would end the loads beside it.
        if (log.getUsableSpace() < LONGEST_LOG + log.length()) {
            return;
        }
        hold = new CompletableFuture<Boolean>().completeOnTimeout(true, LONGEST_HOLD.toMillis(), TimeUnit.MILLISECONDS);
        try (Session session = warehouse.session()) {
            if (isDue(session) && (isAlone() || System.nanoTime() - respiteEnd > 0)) {
                take(session);
            }
        } catch (SqlFailure e) {
            warehouse.notice(e);
            LOG.debug("A load stood in the checkpoint's way; the next will catch up", e);
        } finally {
            hold.complete(true);
        }
    }

    private boolean isDue(Session session) {
        // Large loads write their rows straight into the file, and next to nothing into the log.
        long growth = log.length() + session.number(USED) - usedAfterLast;
        return log.length() > LONGEST_LOG || growth > Math.max(LEAST_WORTH_IT, usedAfterLast / GROWTH_DIVISOR);
    }

    private void take(Session session) {
        boolean alone = awaitBeingAlone();
        respiteEnd = System.nanoTime() + (alone ? 0 : RESPITE.toNanos());
        session.execute("checkpoint");
        // What it could not free must not count as live, or the next would come later still.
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
