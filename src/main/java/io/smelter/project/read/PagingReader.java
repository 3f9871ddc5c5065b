package io.smelter.project.read;

import io.smelter.project.JsonPath;
import io.smelter.project.Paging;
import io.smelter.project.yaml.Setting;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a URL source's {@code paging}. */
final class PagingReader {
    private PagingReader() {}

    static Paging read(Setting paging) {
        if (!paging.isPresent()) {
            return new Paging.Unstated();
        }
        if (!paging.isMap() && paging.text().filter("none"::equalsIgnoreCase).isPresent()) {
            return new Paging.None();
        }
        String type = paging.get("type")
                .required("link")
                .oneOf("link", "next", "token", "page", "offset")
                .orElse("");
        Setting param = paging.get("param");
        return switch (type) {
            case "link" -> {
                paging.allowing("type", "size", "more");
                yield new Paging.Next(new Paging.NextLink());
            }
            case "next" ->
                new Paging.Next(pointer(paging.allowing("type", "size", "more", "path", "header"), "links.next"));
            case "token" ->
                new Paging.Token(
                        pointer(
                                paging.allowing("type", "size", "more", "path", "header", "last", "param"),
                                "meta.next_cursor"),
                        param.required("cursor").text().orElse(""));
            case "page", "offset" -> {
                paging.allowing("type", "size", "more", "param");
                String name = param.text().orElse(type);
                yield type.equals("page") ? new Paging.Numbered(name) : new Paging.Offset(name);
            }
            default -> new Paging.None();
        };
    }

    static Optional<Integer> size(Setting paging) {
        return paging.isMap()
                ? paging.get("size")
                        .matching("[1-9]\\d{0,8}", "a number of records")
                        .map(Integer::valueOf)
                : Optional.empty();
    }

    static Optional<JsonPath> more(Setting paging) {
        return paging.isMap() ? path(paging.get("more"), "has_more") : Optional.empty();
    }

    private static Paging.Pointer pointer(Setting paging, String example) {
        if (Stream.of("path", "header", "last").filter(paging::has).count() > 1) {
            paging.problem("The next page is named in one place. Keep one of 'path', 'header' and 'last'.");
        }
        JsonPath unread = new JsonPath("", List.of());
        if (paging.has("header")) {
            return new Paging.InHeader(
                    paging.get("header").matching("[\\w.-]+", "a header's name").orElse(""));
        }
        return paging.has("last")
                ? new Paging.InLastRecord(path(paging.get("last"), "id").orElse(unread))
                : new Paging.InBody(
                        path(paging.get("path").required(example), example).orElse(unread));
    }

    private static Optional<JsonPath> path(Setting path, String example) {
        return path.as(text -> JsonPath.parse(text)
                .orElseThrow(() -> new IllegalArgumentException(
                        "'" + text + "' is not a path to one value. Write it as " + example + ".")));
    }
}
