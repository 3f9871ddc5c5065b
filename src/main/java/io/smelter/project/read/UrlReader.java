package io.smelter.project.read;

import io.smelter.project.Auth;
import io.smelter.project.BodyTemplate;
import io.smelter.project.Durations;
import io.smelter.project.Paging;
import io.smelter.project.Secrets;
import io.smelter.project.Settings;
import io.smelter.project.Source;
import io.smelter.project.UrlTemplate;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Names;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads {@code source: {url: …}}. No problem quotes the URL, a header's value or a credential. */
final class UrlReader {
    static final List<String> KEYS = List.of("url", "method", "body", "headers", "auth", "paging", "timeout");

    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(60);

    private UrlReader() {}

    static Source read(Setting source, Setting table, Settings settings) {
        Setting url = source.get("url");
        UrlTemplate template = url.as(UrlTemplate::parse).orElse(new UrlTemplate(""));
        Paging paging = PagingReader.read(source.get("paging"));
        Optional<Integer> size = PagingReader.size(source.get("paging"));
        Map<String, String> headers = headers(source.get("headers"));
        Optional<Auth> auth = auth(source.get("auth"), template, headers);
        Optional<BodyTemplate> body = body(source, headers, paging, placeholderNames(settings, paging, size));
        Source.Url read = new Source.Url(
                url.place(),
                template,
                body.orElse(null),
                headers,
                auth.orElse(null),
                secrets(source, template, body, headers, auth),
                paging,
                PagingReader.more(source.get("paging")).orElse(null),
                size.orElse(null),
                source.get("timeout").as(Durations::positive).orElse(DEFAULT_TIMEOUT),
                FileOptionsReader.read(source, table));
        read.params().stream()
                .filter(name -> settings.param(name).isEmpty())
                .forEach(name -> url.problem("Unknown param {" + name + "}. Declare it under 'params' in smelter.yaml."
                        + Names.hint(name, settings.paramNames())));
        if (read.placeholders().anyMatch(place -> place.start() != null && !place.isWatermark())) {
            url.problem("Only {watermark:START} takes a value. Give a param its default in smelter.yaml.");
        }
        return read;
    }

    private static Set<String> placeholderNames(Settings settings, Paging paging, Optional<Integer> size) {
        return Stream.of(
                        settings.paramNames().stream(),
                        Stream.of(Source.Database.WATERMARK),
                        size.map(any -> UrlTemplate.SIZE).stream(),
                        paging instanceof Paging.ByParam byParam
                                ? Stream.of(byParam.param(), byParam.type())
                                : Stream.<String>empty())
                .flatMap(names -> names.map(Names::fold))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Gives the body if the method is POST, which a body implies. */
    private static Optional<BodyTemplate> body(
            Setting source, Map<String, String> headers, Paging paging, Set<String> names) {
        Setting body = source.get("body");
        if (body.isOversized()) {
            body.problem("The body has more than 50 levels or 10,000 values. Write it as text.");
            return Optional.empty();
        }
        if (source.get("method").oneOf("get", "post").map("post"::equals).orElse(body.isPresent())) {
            return Optional.of(new BodyReader(body, header(headers, "Content-Type"), paging, names).read());
        }
        if (body.isPresent()) {
            body.problem("A GET has no body. Set method: POST, or remove 'body'.");
        }
        return Optional.empty();
    }

    private static Optional<String> header(Map<String, String> headers, String name) {
        return headers.keySet().stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .map(headers::get);
    }

    private static Optional<Auth> auth(Setting auth, UrlTemplate url, Map<String, String> headers) {
        if (!auth.isPresent()) {
            return Optional.empty();
        }
        auth.allowing("basic", "oauth2");
        Optional<Auth> basic =
                Optional.of(auth.get("basic")).filter(Setting::isPresent).map(UrlReader::basic);
        Optional<Auth> oauth2 =
                Optional.of(auth.get("oauth2")).filter(Setting::isPresent).flatMap(client -> oauth2(client, url));
        if (auth.has("basic") == auth.has("oauth2")) {
            auth.problem("'auth' has either 'basic' or 'oauth2'. Give exactly one.");
        }
        if (header(headers, "Authorization").isPresent()) {
            auth.problem("'auth' sets the Authorization header. Remove that from 'headers'.");
        }
        return basic.or(() -> oauth2);
    }

    private static Auth basic(Setting basic) {
        String user = basic.allowing("user", "password")
                .get("user")
                .required("loader")
                .text()
                .orElse("");
        if (user.contains(":")) {
            basic.get("user")
                    .problem("In basic authentication a user has no colon. Put what follows it in 'password'.");
        }
        return new Auth.Basic(user, basic.get("password").text().orElse(""));
    }

    private static Optional<Auth> oauth2(Setting oauth2, UrlTemplate url) {
        oauth2.allowing("token_url", "client_id", "client_secret", "scope");
        String id = oauth2.get("client_id").required("smelter").text().orElse("");
        String secret = oauth2.get("client_secret")
                .required("\"${CLIENT_SECRET}\"")
                .text()
                .orElse("");
        String scope = String.join(" ", oauth2.get("scope").texts());
        return oauth2.get("token_url")
                .required("https://login.example/token")
                .as(text -> tokenUrl(text, url))
                .map(tokenUrl -> new Auth.OAuth2(tokenUrl, id, secret, scope.isEmpty() ? null : scope));
    }

    private static URI tokenUrl(String text, UrlTemplate url) {
        UrlTemplate template = UrlTemplate.parse(text);
        if (!template.placeholders().isEmpty()) {
            throw new IllegalArgumentException(
                    "A run may not choose where the client's secret goes. Use ${VAR} in 'token_url'.");
        }
        // A stored project has an https URL in place of one that may hold a secret.
        if (url.isSecure() && !template.isSecure() && !StoredProject.hasMarker(url.text())) {
            throw new IllegalArgumentException(
                    "'token_url' would send the client's secret unencrypted. Use https, as 'url' does.");
        }
        return template.fill(none -> "");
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

    private static Set<String> secrets(
            Setting source,
            UrlTemplate url,
            Optional<BodyTemplate> body,
            Map<String, String> headers,
            Optional<Auth> auth) {
        Stream<String> variables = Stream.concat(Stream.of(source.get("url")), source.get("headers").entries().stream())
                .flatMap(setting -> setting.variableValues().stream())
                .filter(value -> !value.matches("(?i)https?://.*"));
        // The secret is the value without its scheme, such as "Bearer".
        Stream<String> sent = headers.entrySet().stream()
                .filter(header -> Secrets.isCredentialHeader(header.getKey()))
                .map(header -> header.getValue().replaceFirst("^[A-Za-z]+ +", ""));
        Stream<String> inBody = body.stream()
                .flatMap(template -> Stream.concat(Secrets.inBody(template.text()), secretsIn(source.get("body"))));
        Stream<String> longEnough = Stream.of(variables, sent, inBody)
                .flatMap(part -> part)
                .filter(value -> value.length() >= Source.Url.SHORTEST_SECRET);
        return Stream.of(longEnough, Secrets.inQuery(url.text()), auth.stream().flatMap(Auth::secrets))
                .flatMap(part -> part)
                .filter(secret -> !secret.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
    }

    /** Gives the variables and the credentials in a body, as they are before they are escaped. */
    private static Stream<String> secretsIn(Setting value) {
        if (value.isMap() || value.isList()) {
            return (value.isMap() ? value.entries() : value.items()).stream().flatMap(UrlReader::secretsIn);
        }
        return Stream.concat(
                value.variableValues().stream(),
                value.text().filter(text -> Secrets.isCredentialName(value.key()) && !text.startsWith("{")).stream());
    }
}
