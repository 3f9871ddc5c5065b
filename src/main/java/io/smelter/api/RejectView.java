package io.smelter.api;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.control.Reject;
import io.smelter.sql.Json;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** A reject whose row is JSON, and not a string that holds JSON. */
@Schema(name = "Reject", description = "A row that was not loaded, and why.")
public record RejectView(
        long runId,
        @Nullable String file,
        @Nullable Long line,
        @Nullable String column,
        @Nullable String value,
        String reason,

        @Schema(description = "An object by column, or the list of its fields if they did not match the header.")
        @Nullable
        Object row) {

    static RejectView of(Reject reject) {
        return new RejectView(
                reject.runId(),
                reject.file(),
                reject.line(),
                reject.column(),
                reject.value(),
                reject.reason(),
                reject.row() == null ? null : Json.read(reject.row(), new TypeReference<Object>() {}));
    }
}
