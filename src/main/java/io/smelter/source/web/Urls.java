package io.smelter.source.web;

import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.project.UrlTemplate;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpHeaders;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Handles origins, query parameters and Link headers, which {@link URI} does not. */
final class Urls {
    private static final Pattern LINK = Pattern.compile("<([^>]*)>((?:\"[^\"]*\"|[^<\"])*+)");
    private static final Pattern NEXT =
            Pattern.compile("(?i);\\s*rel\\s*=\\s*(next|\"([^\"]* )?next( [^\"]*)?\")\\s*([;,]|$)");

    private Urls() {}

    static boolean isSecure(URI url) {
        return "https".equalsIgnoreCase(url.getScheme());
    }

    static String origin(URI url) {
        int port = url.getPort() >= 0 ? url.getPort() : isSecure(url) ? 443 : 80;
        return fold(url.getScheme() + "://" + url.getHost() + ":" + port);
    }

    /** Resolves a link, or gives nothing if it is not an HTTP URL. */
    static Optional<URI> resolve(URI base, String link) {
        String target = link.strip().replace(" ", "%20").replace("|", "%7C");
        try {
            // Given only a query, URI.resolve drops the last part of the path.
            URI resolved =
                    target.startsWith("?") ? new URI(withoutQuery(base) + target) : base.resolve(new URI(target));
            return Optional.of(resolved).filter(UrlTemplate::isHttp);
        } catch (URISyntaxException e) {
            return Optional.empty();
        }
    }

    static Optional<String> nextLink(HttpHeaders headers) {
        return headers.allValues("Link").stream()
                .flatMap(header -> LINK.matcher(header).results())
                .filter(link -> NEXT.matcher(link.group(2)).find())
                .map(link -> link.group(1))
                .findFirst();
    }

    static Optional<String> parameter(URI url, String name) {
        return pairs(url)
                .filter(pair -> isNamed(pair, name))
                .map(pair -> pair.substring(pair.indexOf('=') + 1))
                .findFirst();
    }

    static URI with(URI url, String name, String value) {
        return URI.create(Stream.concat(
                        pairs(url).filter(pair -> !isNamed(pair, name)),
                        Stream.of(UrlTemplate.encode(name) + "=" + UrlTemplate.encode(value)))
                .collect(joining("&", withoutQuery(url) + "?", "")));
    }

    private static boolean isNamed(String pair, String name) {
        return pair.startsWith(name + "=") || pair.startsWith(UrlTemplate.encode(name) + "=");
    }

    private static Stream<String> pairs(URI url) {
        return Stream.ofNullable(url.getRawQuery()).flatMap(query -> Arrays.stream(query.split("&", -1)));
    }

    private static String withoutQuery(URI url) {
        return url.getScheme() + "://" + url.getRawAuthority() + url.getRawPath();
    }
}
