package io.smelter.project;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.smelter.project.UrlTemplate.Placeholder;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/**
 * The body of a POST, with placeholders. Each value is escaped for the body's syntax, so that none can add to its
 * structure. It may hold secrets.
 *
 * @param names the names that are placeholders, in lower case; other braces are text, as in a GraphQL query
 */
public record BodyTemplate(Syntax syntax, String text, Set<String> names) {
    /** The pattern's first two groups are those of a placeholder. The rest tells where JSON's strings start and end. */
    private static final Pattern TOKEN = Pattern.compile(UrlTemplate.PLACE.pattern() + "|\\\\.|\"");

    private static final Pattern JSON_LITERAL = Pattern.compile("true|false|-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");

    public enum Syntax {
        JSON("application/json"),
        FORM("application/x-www-form-urlencoded"),
        XML("application/xml; charset=utf-8"),
        /** Any other media type, for which no escaping is known. */
        OTHER("text/plain; charset=utf-8");

        private final String mediaType;

        Syntax(String mediaType) {
            this.mediaType = mediaType;
        }

        public String mediaType() {
            return mediaType;
        }
    }

    /** A value to fill in. JSON writes it without quotes if it {@code isLiteral}: a number or a boolean. */
    public record Value(String text, boolean isLiteral) {
        public Value {
            isLiteral = isLiteral && JSON_LITERAL.matcher(text).matches();
        }

        public static Value of(TypedValue value) {
            return new Value(
                    value.toString(), value.type().isNumber() || value.type().is(SqlType.Kind.BOOLEAN));
        }

        public String json() {
            return isLiteral ? text : '"' + inJsonString() + '"';
        }

        private String inJsonString() {
            return new String(JsonStringEncoder.getInstance().quoteAsString(text));
        }
    }

    public List<Placeholder> placeholders() {
        return UrlTemplate.PLACE
                .matcher(text)
                .results()
                .filter(this::isPlaceholder)
                .map(UrlTemplate::placeholder)
                .toList();
    }

    private boolean isPlaceholder(MatchResult match) {
        return match.group(1) != null && names.contains(Names.fold(match.group(1)));
    }

    /**
     * Fills in the placeholders. One without a value, such as the first page's token, is null in JSON, left out of a
     * form, and empty in XML.
     */
    public String fill(Function<Placeholder, Optional<Value>> values) {
        return switch (syntax) {
            case JSON -> fillJson(values);
            case FORM ->
                Stream.of(text.split("&", -1))
                        .filter(pair -> !new BodyTemplate(syntax, pair, names).lacksValue(values))
                        .map(pair -> fillText(pair, values, value -> URLEncoder.encode(value, StandardCharsets.UTF_8)))
                        .collect(joining("&"));
            case XML -> fillText(text, values, StringEscapeUtils::escapeXml10);
            case OTHER -> text;
        };
    }

    private boolean lacksValue(Function<Placeholder, Optional<Value>> values) {
        return placeholders().stream().map(values).anyMatch(Optional::isEmpty);
    }

    private String fillText(
            String template, Function<Placeholder, Optional<Value>> values, UnaryOperator<String> escape) {
        return UrlTemplate.PLACE
                .matcher(template)
                .replaceAll(match -> Matcher.quoteReplacement(
                        isPlaceholder(match)
                                ? values.apply(UrlTemplate.placeholder(match))
                                        .map(Value::text)
                                        .map(escape)
                                        .orElse("")
                                : match.group()));
    }

    private String fillJson(Function<Placeholder, Optional<Value>> values) {
        StringBuilder filled = new StringBuilder();
        int done = 0;
        int stringStart = -1;
        for (Matcher token = TOKEN.matcher(text); token.find(done); ) {
            filled.append(text, done, token.start());
            done = token.end();
            if (!isPlaceholder(token)) {
                stringStart = !token.group().equals("\"") ? stringStart : stringStart < 0 ? done : -1;
                filled.append(token.group());
                continue;
            }
            Optional<Value> value = values.apply(UrlTemplate.placeholder(token));
            if (stringStart < 0) {
                filled.append(value.map(Value::json).orElse("null"));
            } else if (value.isEmpty() && stringStart == token.start() && text.startsWith("\"", done)) {
                // The placeholder is the whole string, so null takes the place of its quotes too.
                filled.replace(filled.length() - 1, filled.length(), "null");
                stringStart = -1;
                done++;
            } else {
                filled.append(value.map(Value::inJsonString).orElse(""));
            }
        }
        return filled.append(text, done, text.length()).toString();
    }

    @Override
    public String toString() {
        return "a request's body";
    }
}
