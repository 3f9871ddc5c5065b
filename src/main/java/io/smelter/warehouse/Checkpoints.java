package io.smelter.warehouse;

import java.io.File;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides when a DuckDB file takes in its write-ahead log. A commit is durable without that, but only a checkpoint
 * compresses the new rows and frees the space of the old ones.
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

    private final File log;
    private final Warehouse warehouse;
    private long usedAfterLast;

    Checkpoints(Path file, Warehouse warehouse) {
        this.log = Path.of(file + ".wal").toFile();
        this.warehouse = warehouse;
    }

    synchronized void takeIfDue() {
        // One that runs out of room would end the loads beside it.
        if (log.getUsableSpace() < LONGEST_LOG + log.length()) {
            return;
        }
        try (Session session = warehouse.session()) {
            // Large loads write their rows straight into the file, and next to nothing into the log.
            long growth = log.length() + session.number(USED) - usedAfterLast;
            if (log.length() > LONGEST_LOG || growth > Math.max(LEAST_WORTH_IT, usedAfterLast / GROWTH_DIVISOR)) {
                session.execute("checkpoint");
                usedAfterLast = session.number(USED);
            }
        } catch (SqlFailure e) {
            warehouse.notice(e);
            LOG.debug("A load stood in the checkpoint's way; the next will catch up", e);
        }
    }
}
