package io.smelter.api.http;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.smelter.error.ErrorCode;
import io.smelter.error.RequestException;
import io.smelter.sql.Names;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses a body strictly, and as JSON whatever its {@code Content-Type}, because {@code curl -d} labels it a form. */
public final class JsonBody {
    private static final int MAX_BYTES = 1 << 20;
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .disable(MapperFeature.ALLOW_COERCION_OF_SCALARS)
            .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
            .build();

    private JsonBody() {}

    /** Parses the body. An empty one counts as an empty object. */
    public static <T extends Record> T read(InputStream body, Class<T> type) {
        String text = text(body);
        requireObject(text);
        try {
            return MAPPER.readValue(text, type);
        } catch (UnrecognizedPropertyException e) {
            List<String> known = e.getKnownPropertyIds().stream()
                    .map(String::valueOf)
                    .sorted()
                    .toList();
            throw RequestException.invalid(
                    "Unknown field '" + e.getPropertyName() + "'." + Names.hint(e.getPropertyName(), known));
        } catch (MismatchedInputException e) {
            throw RequestException.invalid("'" + path(e) + "' must be " + expected(e.getTargetType()) + ".");
        } catch (JsonProcessingException e) {
            throw malformed(e);
        }
    }

    private static String text(InputStream body) {
        try {
            byte[] bytes = body.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new RequestException(
                        ErrorCode.TOO_LARGE, "The body is larger than 1 MiB. It holds options, not data.");
            }
            // PowerShell starts its files with a byte order mark.
            String text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    .replaceFirst("^\\uFEFF", "");
            return text.isBlank() ? "{}" : text;
        } catch (CharacterCodingException e) {
            throw RequestException.invalid("The body is not UTF-8.");
        } catch (IOException e) {
            throw RequestException.invalid("The body did not arrive whole.");
        }
    }

    /** Checks the syntax before binding, so that any binding error is about a field. */
    private static void requireObject(String text) {
        try {
            if (!MAPPER.readTree(text).isObject()) {
                throw RequestException.invalid("The body must be a JSON object, such as {\"select\": [\"gold\"]}.");
            }
        } catch (JsonProcessingException e) {
            throw malformed(e);
        }
    }

    private static RequestException malformed(JsonProcessingException e) {
        JsonLocation at = e.getLocation();
        // What Jackson adds in brackets is about its own classes and settings.
        String reason = e.getOriginalMessage()
                .replaceFirst("(?s)( \\((start marker|for |of type|\\d+, from)|: enable| \\(of).*", "");
        return RequestException.invalid("The body is not valid JSON"
                + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr()) + ": " + reason
                + ".");
    }

    private static String path(MismatchedInputException e) {
        return e.getPath().stream()
                .map(step -> step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName())
                .collect(joining())
                .replaceFirst("^\\.", "");
    }

    private static String expected(@Nullable Class<?> type) {
        if (type == boolean.class) {
            return "true or false";
        } else if (type != null && Collection.class.isAssignableFrom(type)) {
            return "a list, such as [\"a\", \"b\"]";
        } else if (type != null && Map.class.isAssignableFrom(type)) {
            return "an object, such as {\"name\": \"value\"}";
        }
        return "a string, a number or a boolean";
    }
}
