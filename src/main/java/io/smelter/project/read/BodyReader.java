package io.smelter.project.read;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.smelter.project.BodyTemplate;
import io.smelter.project.BodyTemplate.Syntax;
import io.smelter.project.BodyTemplate.Value;
import io.smelter.project.Paging;
import io.smelter.project.UrlTemplate;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Names;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a URL source's {@code body}. Text is sent as it is written; a map or a list is made into JSON, or into a form if
 * the {@code Content-Type} says so. No problem quotes the body.
 *
 * @param names the names that are placeholders, in lower case
 */
record BodyReader(Setting body, Optional<String> contentType, Paging paging, Set<String> names) {
    /** Matches braces that stand where a value would, and so are meant as a placeholder. GraphQL's follow a name. */
    private static final Pattern LIKE_PLACEHOLDER = Pattern.compile("(?:[\"'=>]|:\\s*)\\{(\\w+)}");

    BodyTemplate read() {
        boolean isText = !body.isMap() && !body.isList();
        String written = isText ? body.text().orElse("").strip() : "";
        Syntax syntax =
                contentType.map(BodyReader::ofMediaType).orElseGet(() -> isText ? ofText(written) : Syntax.JSON);
        BodyTemplate template = new BodyTemplate(syntax, isText ? written : serialized(syntax), names);
        LIKE_PLACEHOLDER
                .matcher(template.text())
                .results()
                .map(match -> match.group(1))
                .filter(name -> syntax != Syntax.OTHER && !names.contains(Names.fold(name)))
                .forEach(name -> body.problem("Unknown param {" + name + "}. Declare it under 'params' in smelter.yaml."
                        + Names.hint(name, names)));
        if (syntax == Syntax.OTHER && !template.placeholders().isEmpty()) {
            body.problem(
                    "Placeholders are escaped only for JSON, XML and forms. Set such a Content-Type in 'headers'.");
        }
        if (syntax == Syntax.JSON
                && !StoredProject.hasMarker(written)
                && !isJson(template.fill(any -> Optional.of(new Value("0", true))))) {
            body.problem("The body is not valid JSON. Correct it, or set its Content-Type in 'headers'.");
        }
        return template;
    }

    private static Syntax ofMediaType(String contentType) {
        String type = Names.fold(contentType).replaceFirst(";.*", "").strip();
        if (type.equals(Syntax.FORM.mediaType())) {
            return Syntax.FORM;
        }
        return type.matches(".*[/+]json") ? Syntax.JSON : type.matches(".*[/+]xml") ? Syntax.XML : Syntax.OTHER;
    }

    private static Syntax ofText(String text) {
        if (text.startsWith("{") || text.startsWith("[")) {
            return Syntax.JSON;
        }
        return text.startsWith("<") ? Syntax.XML : text.matches("[^\\s=]+=.*") ? Syntax.FORM : Syntax.OTHER;
    }

    private static boolean isJson(String text) {
        try (JsonParser parser = new JsonFactory().createParser(text)) {
            parser.nextToken();
            return parser.skipChildren().nextToken() == null;
        } catch (IOException e) {
            return false;
        }
    }

    private String serialized(Syntax syntax) {
        if (syntax == Syntax.JSON) {
            return json(body);
        }
        if (syntax != Syntax.FORM || body.isList()) {
            body.problem("Keys and values can be sent as JSON or as a form. Write any other body as text.");
            return "";
        }
        return body.entries().stream()
                .flatMap(entry -> entry.items().stream()
                        .map(item -> UrlTemplate.encode(entry.key()) + "="
                                + placeholder(item)
                                        .orElseGet(() -> formValue(item.text().orElse("")))))
                .collect(joining("&"));
    }

    /** Encodes all but the placeholders. */
    private String formValue(String text) {
        StringBuilder encoded = new StringBuilder();
        int done = 0;
        for (Matcher place = UrlTemplate.PLACE.matcher(text); place.find(); done = place.end()) {
            encoded.append(UrlTemplate.encode(text.substring(done, place.start())))
                    .append(
                            names.contains(Names.fold(place.group(1)))
                                            || place.group().equals(text)
                                    ? place.group()
                                    : UrlTemplate.encode(place.group()));
        }
        return encoded + UrlTemplate.encode(text.substring(done));
    }

    private String json(Setting value) {
        Optional<String> placeholder = placeholder(value);
        if (placeholder.isPresent()) {
            return placeholder.get();
        } else if (value.isMap()) {
            return value.entries().stream()
                    .map(entry -> new Value(entry.key(), false).json() + ":" + json(entry))
                    .collect(joining(",", "{", "}"));
        } else if (value.isList()) {
            return value.items().stream().map(this::json).collect(joining(",", "[", "]"));
        }
        return value.text()
                .map(text -> new Value(text, value.isUnquoted()).json())
                .orElse("null");
    }

    /** Gives the placeholder that the whole value stands for, which is then filled in with the type of its value. */
    private Optional<String> placeholder(Setting value) {
        if (value.isMap()) {
            // Without quotes, YAML reads {size} as a map with one key and no value.
            return value.entries().stream()
                    .filter(entry -> value.entries().size() == 1
                            && !entry.isPresent()
                            && entry.words().isEmpty())
                    .map(entry -> "{" + entry.key() + "}")
                    .findFirst();
        }
        if (value.isList()) {
            return Optional.empty();
        }
        String text = value.text().orElse("");
        Matcher place = UrlTemplate.PLACE.matcher(text);
        if (place.matches()) {
            return Optional.of(text).filter(any -> names.contains(Names.fold(place.group(1))));
        }
        // The key that paging names is where it starts, as in a URL.
        return paging instanceof Paging.ByParam counter
                        && value.key().equals(counter.param())
                        && !text.matches("(?s).*[{}\"].*")
                ? Optional.of("{" + counter.type() + (text.isEmpty() ? "" : ":" + text) + "}")
                : Optional.empty();
    }
}
