package io.smelter.source.web;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.Message;
import io.smelter.project.yaml.YamlText;
import java.net.http.HttpHeaders;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognises, by their usual names, the headers and keys by which APIs tell of a further page or of an error. They never
 * decide which rows are loaded: a sign only makes the load fail where it would otherwise end early without a word.
 *
 * @param envelope the values around the records, by their paths
 */
record PageSigns(HttpHeaders headers, Map<String, String> envelope) {
    /** Stands in an envelope for an array that has elements. */
    static final String ARRAY = "[…]";

    private static final Pattern NEXT = Pattern.compile(
            "next(page|results|records)?(link|ur[il]|href|path|token|cursor|offset|marker|key|start|after|number)?"
                    + "|(next)?continuation(token)?|nextcursormark|resumptiontoken|endcursor");
    private static final Pattern MORE = Pattern.compile(
            "has(more|next)(page|pages|results|records|items)?|more(results|records|available)?|istruncated");
    private static final Pattern PAGES = Pattern.compile("totalpages|pagecount|lastpage|(nb|num)pages");
    private static final Pattern TOTAL =
            Pattern.compile("total(count|elements|results|records|items|entries|size)|nbhits");
    private static final Pattern WINDOW = Pattern.compile("total|page|offset|limit|skip|perpage|pagesize|startat");
    private static final Pattern OUTCOME = Pattern.compile("errors?|error(code|message)|success|ok|status");

    /** Says whether a value at this path could be a sign. */
    static boolean matters(String path) {
        String name = name(path);
        return Stream.of(NEXT, MORE, PAGES, TOTAL, WINDOW, OUTCOME)
                        .anyMatch(pattern -> pattern.matcher(name).matches())
                || path.matches("(?is)errors?\\..*");
    }

    /** Gives a path's last key in lower case and without punctuation. For {@code next.href} that is {@code nexthref}. */
    private static String name(String path) {
        String joined = fold(path).replaceFirst("(next(?:_?page)?)\\.(\\w+)$", "$1$2");
        return joined.substring(joined.lastIndexOf('.') + 1).replaceAll("[^a-z]", "");
    }

    /** Gives the link whose {@code rel} is {@code next}. */
    Optional<String> nextLink() {
        return Urls.nextLink(headers).or(() -> Optional.ofNullable(envelope.get(PageBody.NEXT_LINK)));
    }

    /** Describes a sign that this is not the last page, and the paging that would follow it. */
    Optional<Message> ofNextPage(LongSupplier records) {
        Optional<Message> link =
                nextLink().filter(url -> !url.isBlank()).map(url -> sign(safe("a link to it"), safe("type: link")));
        if (paths(MORE).anyMatch(path -> "false".equalsIgnoreCase(envelope.get(path)))) {
            return link;
        }
        return link.or(this::pointerInBody)
                .or(this::pointerInHeader)
                .or(this::ofMore)
                .or(() -> total(records));
    }

    /** Describes a flag that says outright that more pages follow. */
    Optional<Message> ofMore() {
        return paths(MORE)
                .filter(path -> "true".equalsIgnoreCase(envelope.get(path)))
                .findFirst()
                .map(path -> sign(
                        Message.of("'{}' is true", path), Message.of("type: page, more: {}", YamlText.value(path))));
    }

    boolean showError() {
        return envelope.entrySet().stream().anyMatch(entry -> {
            String path = fold(entry.getKey());
            return path.startsWith("error")
                    ? isSet(entry.getValue())
                    : path.matches("success|ok|status")
                            && entry.getValue().matches("(?i)false|error|fail.*|[45]\\d\\d");
        });
    }

    private Optional<Message> pointerInBody() {
        return paths(NEXT)
                .filter(path -> isSet(envelope.get(path)) && !ARRAY.equals(envelope.get(path)))
                .max(Comparator.comparing(path -> isUrl(envelope.get(path))))
                .map(path -> sign(
                        Message.of("'{}'", path),
                        following(envelope.get(path), Message.of("path: {}", YamlText.value(path)))));
    }

    private Optional<Message> pointerInHeader() {
        return headerNames(NEXT)
                .filter(header -> isSet(header(header)))
                .findFirst()
                .map(header -> sign(
                        Message.of("the header {}", header),
                        following(header(header), Message.of("header: {}", header))));
    }

    private Optional<Message> total(LongSupplier records) {
        // A bare "total" may be a sum of money, unless a page number or the like is beside it.
        boolean isWindow = paths(WINDOW).anyMatch(path -> !name(path).equals("total"));
        return Stream.of(
                        paths(PAGES).filter(path -> exceeds(envelope.get(path), () -> 1)),
                        headerNames(PAGES).filter(header -> exceeds(header(header), () -> 1)),
                        Stream.concat(
                                        paths(TOTAL),
                                        paths(WINDOW)
                                                .filter(path ->
                                                        isWindow && name(path).equals("total")))
                                .filter(path -> exceeds(envelope.get(path), records)),
                        headerNames(TOTAL).filter(header -> exceeds(header(header), records)))
                .flatMap(names -> names)
                .findFirst()
                .map(name -> sign(Message.of("'{}' counts more than it has", name), safe("type: page, param: NAME")));
    }

    private static Message following(@Nullable String value, Message where) {
        return isUrl(value) ? Message.of("type: next, {}", where) : Message.of("type: token, {}, param: NAME", where);
    }

    private static Message sign(Message evidence, Message paging) {
        return Message.of(
                "tells of a further page ({}), which was not read. To read all pages, set paging: {{}}",
                evidence,
                paging);
    }

    private Stream<String> paths(Pattern name) {
        return envelope.keySet().stream()
                .filter(path -> name.matcher(name(path)).matches());
    }

    private Stream<String> headerNames(Pattern name) {
        return headers.map().keySet().stream()
                .filter(header -> name.matcher(name(header.replaceFirst("(?i)^x-(ms-|wp-|pagination-)?", "")))
                        .matches());
    }

    private String header(String name) {
        return headers.firstValue(name).orElse("");
    }

    private static boolean isSet(@Nullable String value) {
        return value != null && !value.matches("(?i)\\s*|false|null|0|-1");
    }

    private static boolean isUrl(@Nullable String value) {
        return value != null && value.matches("(?is)(https?://|[/?]).*|[\\w./-]+\\?.*=.*");
    }

    private static boolean exceeds(@Nullable String value, LongSupplier count) {
        return value != null && value.matches("\\d{1,18}") && Long.parseLong(value) > count.getAsLong();
    }
}
