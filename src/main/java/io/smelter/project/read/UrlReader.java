package io.smelter.project.read;

import io.smelter.project.Durations;
import io.smelter.project.JsonPath;
import io.smelter.project.Paging;
import io.smelter.project.Secrets;
import io.smelter.project.Settings;
import io.smelter.project.Source;
import io.smelter.project.UrlTemplate;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Names;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@code source: {url: …}}. No problem quotes the URL or a header's value. */
final class UrlReader {
    static final List<String> KEYS = List.of("url", "headers", "paging", "timeout");

    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

    private UrlReader() {}

    static Source read(Setting source, Setting table, Settings settings) {
        Setting url = source.get("url");
        UrlTemplate template = url.as(UrlTemplate::parse).orElse(new UrlTemplate(""));
        Integer size = source.get("paging")
                .get("size")
                .matching("[1-9]\\d{0,8}", "a number of records")
                .map(Integer::valueOf)
                .orElse(null);
        Map<String, String> headers = headers(source.get("headers"));
        Source.Url read = new Source.Url(
                url.place(),
                template,
                headers,
                secrets(source, template, headers),
                paging(source.get("paging")),
                size,
                source.get("timeout").as(Durations::positive).orElse(DEFAULT_TIMEOUT),
                FileOptionsReader.read(source, table));
        read.params().stream()
                .filter(name -> settings.param(name).isEmpty())
                .forEach(name -> url.problem("Unknown param {" + name + "}. Declare it under 'params' in smelter.yaml."
                        + Names.hint(name, settings.paramNames())));
        if (template.placeholders().stream().anyMatch(place -> place.start() != null && !place.isWatermark())) {
            url.problem("Only {watermark:START} takes a value. Give a param its default in smelter.yaml.");
        }
        return read;
    }

    private static Map<String, String> headers(Setting headers) {
        Map<String, String> values = new LinkedHashMap<>();
        for (Setting header : headers.entries()) {
            header.required("value").text().map(String::strip).ifPresent(value -> {
                try {
                    HttpRequest.newBuilder().header(header.key(), value);
                    values.put(header.key(), value);
                } catch (IllegalArgumentException e) {
                    header.problem(
                            "The header '" + header.key()
                                    + "' cannot be sent: HTTP sets it by itself, or its name or value has a character that is not allowed.");
                }
            });
        }
        return values;
    }

    private static Set<String> secrets(Setting source, UrlTemplate url, Map<String, String> headers) {
        Stream<String> variables = Stream.concat(Stream.of(source.get("url")), source.get("headers").entries().stream())
                .flatMap(setting -> setting.variableValues().stream())
                .filter(value -> value.length() >= Source.Url.SHORTEST_SECRET && !value.matches("(?i)https?://.*"));
        Stream<String> named = Secrets.inQuery(url.text());
        // The secret is the value without its scheme, such as "Bearer".
        Stream<String> sent = headers.entrySet().stream()
                .filter(header -> Secrets.isCredentialHeader(header.getKey()))
                .map(header -> header.getValue().replaceFirst("^[A-Za-z]+ +", ""))
                .filter(value -> value.length() >= Source.Url.SHORTEST_SECRET);
        return Stream.of(variables, named, sent).flatMap(part -> part).collect(Collectors.toUnmodifiableSet());
    }

    private static Paging paging(Setting paging) {
        if (!paging.isPresent()) {
            return new Paging.None();
        }
        String type = paging.get("type")
                .required("link")
                .oneOf("link", "next", "token", "page", "offset")
                .orElse("");
        Setting param = paging.get("param");
        return switch (type) {
            case "link" -> {
                paging.allowing("type", "size");
                yield new Paging.Link();
            }
            case "next" -> new Paging.Next(path(paging.allowing("type", "size", "path"), "links.next"));
            case "token" ->
                new Paging.Token(
                        path(paging.allowing("type", "size", "path", "param"), "meta.next_cursor"),
                        param.required("cursor").text().orElse(""));
            case "page", "offset" -> {
                paging.allowing("type", "size", "param");
                String name = param.text().orElse(type);
                yield type.equals("page") ? new Paging.Numbered(name) : new Paging.Offset(name);
            }
            default -> new Paging.None();
        };
    }

    private static JsonPath path(Setting paging, String example) {
        return paging.get("path")
                .required(example)
                .as(text -> JsonPath.parse(text)
                        .orElseThrow(() -> new IllegalArgumentException(
                                "'" + text + "' is not a path to one value. Write it as " + example + ".")))
                .orElse(new JsonPath("", List.of()));
    }
}
