package io.smelter.app;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.smelter.control.Status;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as the API shows it: its definition, its lineage and its last load.
 *
 * @param cursor what its watermark is a value of; null if it keeps none
 * @param status of its latest step that ran; null if none has
 * @param error of that step
 * @param errorWithoutData that error for callers that may see no values from the data
 * @param failedLoad that step, if it failed
 * @param rowCount as of its last successful load; null for views and scripts
 * @param definition the file's text, without its secrets; only where a single table is asked for
 * @param columns as the warehouse has them; only where a single table is asked for
 */
public record TableView(
        String name,
        String layer,
        String target,
        String file,
        @Nullable String description,
        String source,
        String write,
        List<String> key,
        @Nullable String cursor,
        List<String> upstream,
        List<String> downstream,
        @Nullable Status status,
        @Nullable String error,
        @Nullable String errorCode,
        @JsonIgnore @Nullable String errorWithoutData,
        @Nullable FailedLoad failedLoad,
        @Nullable Load lastLoad,
        @Nullable Long rowCount,
        @Nullable String definition,
        @Nullable List<TypedColumn> columns) {

    public record FailedLoad(long runId, long rejected) {}

    /** The last load that succeeded. */
    public record Load(long runId, long loadId, Instant loadedAt) {}

    public record TypedColumn(String name, String type) {}
}
