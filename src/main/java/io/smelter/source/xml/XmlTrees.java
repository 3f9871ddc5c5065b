package io.smelter.source.xml;

import static io.smelter.error.Message.safe;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.smelter.error.Message;
import io.smelter.source.input.Limits;
import io.smelter.source.json.JsonRecord;
import io.smelter.source.json.JsonTrees;
import io.smelter.source.json.RecordSyntax;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Builds one record's tree. An element with nothing but text is that text. Any other is an object of its attributes
 * ({@code @id}), its children (an array where a name repeats) and its text ({@code #text}). Where text and children are
 * mixed, the text includes the children's, in order, except in the record itself.
 */
final class XmlTrees {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final XmlCursor cursor;
    private final int line;

    /** All text of the record so far. An element's text is the part that was added while it was open. */
    private final StringBuilder text = new StringBuilder();

    private int values;
    private long chars;
    private @Nullable Message rejectReason;

    private XmlTrees(XmlCursor cursor) {
        this.cursor = cursor;
        this.line = cursor.line();
    }

    /** Reads the record whose start tag the cursor is at. */
    static JsonRecord read(XmlCursor cursor) {
        XmlTrees trees = new XmlTrees(cursor);
        JsonNode tree = trees.element(true);
        return new JsonRecord(trees.line, tree, trees.rejectReason);
    }

    private JsonNode element(boolean isRecord) {
        boolean isNil = cursor.isNil();
        ObjectNode object = attributes(isRecord);
        int start = text.length();
        StringBuilder recordText = isRecord ? new StringBuilder() : text;
        boolean hasText = false;
        boolean hasChildren = false;
        for (XmlCursor.Event event = cursor.next(); event != XmlCursor.Event.END; event = cursor.next()) {
            if (event == XmlCursor.Event.START) {
                hasChildren = true;
                object = object != null ? object : NODES.objectNode();
                String name = cursor.name();
                count(1, name.length());
                add(object, name, element(false));
            } else {
                hasText |= !cursor.isWhitespace();
                int before = recordText.length();
                cursor.appendText(recordText);
                count(0, recordText.length() - before);
            }
        }
        if (isNil && (hasText || hasChildren)) {
            rejectReason = safe("has an element that is marked as nil, yet has content");
        }
        if (object == null) {
            return isNil && !hasText ? NODES.nullNode() : NODES.textNode(text.substring(start));
        }
        if (hasText) {
            String own = recordText.substring(start);
            count(0, hasChildren ? own.length() : 0);
            object.put(RecordSyntax.TEXT, own);
        }
        return object;
    }

    private @Nullable ObjectNode attributes(boolean isRecord) {
        Map<String, String> attributes = cursor.attributes();
        if (attributes.isEmpty() && !isRecord) {
            return null;
        }
        ObjectNode object = NODES.objectNode();
        attributes.forEach((name, value) -> {
            count(1, name.length() + value.length());
            object.put(name, value);
        });
        return object;
    }

    private static void add(ObjectNode parent, String name, JsonNode child) {
        JsonNode earlier = parent.putIfAbsent(name, child);
        if (earlier instanceof ArrayNode repeats) {
            repeats.add(child);
        } else if (earlier != null) {
            parent.set(name, NODES.arrayNode().add(earlier).add(child));
        }
    }

    private void count(int moreValues, int moreChars) {
        values += moreValues;
        chars += moreChars;
        if (values > JsonTrees.MAX_VALUES || chars > Limits.RECORD_CHARS) {
            throw cursor.tooLarge(
                    line,
                    safe(
                            "a record has 8 million characters and a million values at most. If this element holds the records, name theirs with 'records'"));
        }
    }
}
