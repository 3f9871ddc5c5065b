package io.smelter.api.resource;

import io.smelter.api.http.JsonBody;
import io.smelter.control.RunRequest;
import io.smelter.error.RequestException;
import io.smelter.run.plan.Plan;
import java.io.InputStream;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A run's options in the JSON body of a request. */
@Schema(name = "RunOptions", description = "A run's options. All may be left out, and so may the body.")
public record RunBody(
        @Schema(description = "Layers, tables, groups or patterns such as `gold.dim_*`. Default: everything.") @Nullable
        List<String> select,

        @Schema(description = "Also load what the selection reads.")
        boolean upstream,

        @Schema(description = "Also load what reads the selection.")
        boolean downstream,

        @Schema(
                description = "Values for the project's params: strings, numbers or booleans.",
                additionalProperties = Schema.True.class)
        @Nullable
        Map<String, String> params,

        @Schema(description = "Let a load empty or shrink a table.")
        boolean force,

        @Schema(description = "Ignore the watermarks, and read everything.")
        boolean fullRefresh,

        @Schema(
                description =
                        "Compare cursor tables with their sources: load what they missed and, under `missing: delete`, delete what is gone.")
        boolean reconcile,

        @Schema(
                description =
                        "Drop the selected tables, each of which must be named, with their history, and load them from scratch.")
        boolean rebuild,

        @Schema(
                description =
                        "Count what would change, then roll back. With `fullRefresh`, this compares every row with its source.")
        boolean dryRun,

        @Schema(description = "Backfill the cursor's range from here. The watermark stays.") @Nullable
        String from,

        @Schema(description = "Backfill up to here, exclusive.") @Nullable
        String to,

        @Schema(
                description =
                        "Skip tables whose definition, files and upstream tables have not changed since their last load.")
        boolean onlyChanged) {

    static RunBody read(InputStream body) {
        return JsonBody.read(body, RunBody.class);
    }

    public static List<String> fields() {
        return Arrays.stream(RunBody.class.getRecordComponents())
                .map(RecordComponent::getName)
                .toList();
    }

    RunRequest request() {
        if (select != null && select.isEmpty()) {
            throw RequestException.invalid("'select' is empty. Name what to load, or leave it out to load everything.");
        }
        return selecting(Objects.requireNonNullElse(select, List.of()));
    }

    /** Builds the request for an endpoint whose URL names what to load. */
    RunRequest requestFor(String layerOrTable) {
        if (select != null) {
            throw RequestException.invalid(
                    "The URL already selects " + layerOrTable + ". Leave 'select' out, or post to /api/runs.");
        }
        return selecting(List.of(layerOrTable));
    }

    private RunRequest selecting(List<String> selection) {
        return new RunRequest(
                selection,
                upstream,
                downstream,
                params == null ? Map.of() : new TreeMap<>(params),
                force,
                fullRefresh,
                reconcile,
                Plan.toRebuild(rebuild, selection),
                dryRun,
                from,
                to,
                onlyChanged);
    }
}
