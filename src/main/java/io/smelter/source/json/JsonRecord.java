package io.smelter.source.json;

import com.fasterxml.jackson.databind.JsonNode;
import io.smelter.error.Message;
import io.smelter.source.record.FileRow;
import org.jspecify.annotations.Nullable;

/**
 * One record of a file, as a tree.
 *
 * @param place its line in JSON Lines and XML, or else its number
 * @param rejectReason why it cannot be a row, if it cannot
 */
public record JsonRecord(
        long place, JsonNode tree, @Nullable Message rejectReason) {
    FileRow rejected(String reason) {
        return new FileRow.Rejected(place, reason, tree.toString());
    }
}
