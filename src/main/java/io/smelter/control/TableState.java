package io.smelter.control;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's last successful load.
 *
 * @param columns those that the source supplied
 * @param rowCount absent for views and scripts
 */
public record TableState(
        boolean madeBySmelter,
        String writeMode,
        List<String> columns,
        @Nullable Long rowCount,
        long runId,
        long loadId,
        Instant loadedAt) {}
