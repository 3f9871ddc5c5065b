package io.smelter.project;

import static io.smelter.sql.Names.fold;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A URL with placeholders: {@code {watermark}}, {@code {size}} and {@code {PARAM}}. It may hold secrets. */
public record UrlTemplate(String text) {
    public static final String SIZE = "size";

    public static final Pattern PLACE = Pattern.compile("\\{(\\w+)(?::([^{}\"]*))?}");

    /**
     * A placeholder. The watermark's {@code start} is what a full load sends, and the paging's is what the first page
     * does.
     */
    public record Placeholder(String name, @Nullable String start) {
        public boolean isWatermark() {
            return name.equalsIgnoreCase(Source.Database.WATERMARK);
        }
    }

    public static UrlTemplate parse(String text) {
        UrlTemplate template = new UrlTemplate(text.strip().replace(" ", "%20"));
        URI sample = template.fill(place -> "0");
        if (!isHttp(sample)) {
            throw new IllegalArgumentException("The URL must start with http:// or https:// and a host.");
        }
        if (sample.getRawUserInfo() != null) {
            throw new IllegalArgumentException(
                    "A URL's user and password are not sent. Use auth: {basic: {user: NAME, password: \"${PASSWORD}\"}}.");
        }
        if (!template.text.matches("[^{]*://[^/?{]*([/?].*)?")) {
            throw new IllegalArgumentException("A run may not choose the URL's host. Use ${VAR} for it.");
        }
        return template;
    }

    public static boolean isHttp(URI url) {
        return url.getHost() != null && String.valueOf(url.getScheme()).matches("(?i)https?");
    }

    public List<Placeholder> placeholders() {
        return PLACE.matcher(text).results().map(UrlTemplate::placeholder).toList();
    }

    static Placeholder placeholder(MatchResult match) {
        return new Placeholder(match.group(1), match.group(2));
    }

    /** Fills in the placeholders. The values are encoded, so that none can add to the path or the query. */
    public URI fill(Function<Placeholder, String> values) {
        try {
            return new URI(PLACE.matcher(text).replaceAll(match -> encode(values.apply(placeholder(match)))));
        } catch (URISyntaxException e) {
            // The exception is not passed on, because its message quotes the URL.
            throw new IllegalArgumentException(
                    "The URL is not valid: " + fold(e.getReason()) + ". Write special characters as %XX.");
        }
    }

    public static String encode(String value) {
        return value.matches("\\.\\.?")
                ? value.replace(".", "%2E")
                : URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20");
    }

    @Override
    public String toString() {
        return "a URL";
    }

    public boolean isSecure() {
        return text.regionMatches(true, 0, "https:", 0, "https:".length());
    }
}
