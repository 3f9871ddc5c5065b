package io.smelter.api.security;

import static io.smelter.sql.Names.fold;

import io.quarkus.vertx.http.runtime.filters.Filters;
import io.smelter.api.http.ProblemDetails;
import io.smelter.error.ErrorCode;
import io.smelter.sql.Json;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sees every request first, and finds out who sent it. What that caller may do is for {@link RoleGate} to say. */
@Singleton
final class AuthenticationFilter {
    private static final int BEFORE_QUARKUS_FILTERS = 10_000;
    private static final Set<String> LOOPBACK_NAMES = Set.of("localhost", "127.0.0.1", "[::1]");
    private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");
    private static final String CHALLENGE = "Bearer realm=\"Smelter\"";
    /** Probes, static pages and the API's description. */
    private static final Pattern OPEN_PATHS = Pattern.compile("/|/index\\.html|/favicon\\.ico|/(console|webjars)(/.*)?"
            + "|/q/(health|swagger-ui)(/.*)?|/q/openapi(\\.json|\\.ya?ml)?");

    private final ListenerConfig listenerConfig;

    AuthenticationFilter(ListenerConfig listenerConfig) {
        this.listenerConfig = listenerConfig;
    }

    static boolean isOpen(RoutingContext context) {
        return OPEN_PATHS.matcher(context.normalizedPath()).matches();
    }

    void register(@Observes Filters filters) {
        filters.register(
                context -> malformed(context.request())
                        .or(() -> listenerConfig.tokens().areSet() ? admitByToken(context) : admitLocally(context))
                        .ifPresentOrElse(problem -> answer(context, problem), context::next),
                BEFORE_QUARKUS_FILTERS);
    }

    /** Vert.x fails a request whose Host or path it cannot parse, before any filter sees it. */
    void register(@Observes Router router) {
        router.route().order(Integer.MIN_VALUE).failureHandler(context -> {
            if (context.statusCode() == 400) {
                answer(
                        context,
                        ProblemDetails.of(
                                400,
                                ErrorCode.INVALID_REQUEST,
                                "The request's Host header or path is missing or malformed."));
            } else {
                context.next();
            }
        });
    }

    /** No browser sends a bearer token by itself, so Host and Origin may be whatever a proxy makes of them. */
    private Optional<ProblemDetails> admitByToken(RoutingContext context) {
        Matcher bearer = BEARER.matcher(String.valueOf(context.request().getHeader(HttpHeaders.AUTHORIZATION)));
        boolean isSent = bearer.matches();
        Optional<Caller> caller = isSent ? listenerConfig.tokens().holderOf(bearer.group(1)) : Optional.empty();
        caller.ifPresent(known -> known.attachTo(context));
        if (caller.isPresent() || isOpen(context)) {
            return Optional.empty();
        }
        context.response().putHeader("WWW-Authenticate", CHALLENGE + (isSent ? ", error=\"invalid_token\"" : ""));
        return Optional.of(ProblemDetails.of(
                401,
                ErrorCode.UNAUTHENTICATED,
                isSent
                        ? "The token is not one of this service's. Send the secret alone, without its name and role."
                        : "This request needs a token. Send its secret in the header 'Authorization: Bearer SECRET'."));
    }

    /**
     * Listening on loopback does not keep out a web page in the user's browser, which can post across origins or point
     * its own host name at 127.0.0.1.
     */
    private Optional<ProblemDetails> admitLocally(RoutingContext context) {
        HttpServerRequest request = context.request();
        HostAndPort host = request.authority();
        if (host == null
                || !(LOOPBACK_NAMES.contains(fold(host.host())) || host.host().equals(listenerConfig.host()))) {
            return Optional.of(ProblemDetails.of(
                    403,
                    ErrorCode.FORBIDDEN,
                    "The Host header names another machine. Call the service as " + listenerConfig.host() + "."));
        }
        String ownOrigin = request.scheme() + "://" + host.host() + (host.port() < 0 ? "" : ":" + host.port());
        if (!request.headers().getAll(HttpHeaders.ORIGIN).stream().allMatch(ownOrigin::equalsIgnoreCase)) {
            return Optional.of(ProblemDetails.of(
                    403,
                    ErrorCode.FORBIDDEN,
                    "The Origin header names another site, whose pages may not call the service."));
        }
        Caller.LOCAL.attachTo(context);
        return Optional.empty();
    }

    private static Optional<ProblemDetails> malformed(HttpServerRequest request) {
        try {
            new URI(request.uri());
            return Optional.empty();
        } catch (URISyntaxException e) {
            return Optional.of(ProblemDetails.of(
                    400,
                    ErrorCode.INVALID_REQUEST,
                    "The URL is malformed. " + e.getMessage() + ". Percent-encode that character."));
        }
    }

    private static void answer(RoutingContext context, ProblemDetails problem) {
        context.response()
                .setStatusCode(problem.status())
                .putHeader(HttpHeaders.CONTENT_TYPE, ProblemDetails.MEDIA_TYPE)
                .end(Json.write(problem) + "\n");
    }
}
