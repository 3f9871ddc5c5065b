package io.smelter.api.resource;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.smelter.control.history.Reject;
import java.io.UncheckedIOException;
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
    /** DuckDB stores NaN and Infinity bare, which is not JSON. They go out as strings, as they do in rows. */
    private static final ObjectMapper STORED_ROWS = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    static RejectView of(Reject reject) {
        return new RejectView(
                reject.runId(),
                reject.file(),
                reject.line(),
                reject.column(),
                reject.value(),
                reject.reason(),
                reject.row() == null ? null : parse(reject.row()));
    }

    private static Object parse(String row) {
        try {
            return STORED_ROWS.readValue(row, Object.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
