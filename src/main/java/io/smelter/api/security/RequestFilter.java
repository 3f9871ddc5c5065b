package io.smelter.api.security;

import static io.smelter.sql.Names.fold;

import io.quarkus.vertx.http.runtime.filters.Filters;
import io.smelter.api.http.ProblemDetails;
import io.smelter.error.ErrorCode;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.Set;

/** Runs before authentication. Refuses malformed requests and, on a service without tokens, those of other web sites. */
@Singleton
final class RequestFilter {
    private static final int BEFORE_QUARKUS_FILTERS = 10_000;
    private static final Set<String> LOOPBACK_NAMES = Set.of("localhost", "127.0.0.1", "[::1]");

    private final ListenerConfig listener;

    RequestFilter(ListenerConfig listener) {
        this.listener = listener;
    }

    void register(@Observes Filters filters) {
        filters.register(
                context -> malformed(context.request())
                        // No browser sends a bearer token by itself, so with tokens a proxy may send any Host and
                        // Origin.
                        .or(() -> listener.isLocalOnly() ? crossSite(context.request()) : Optional.empty())
                        .ifPresentOrElse(problem -> problem.send(context), context::next),
                BEFORE_QUARKUS_FILTERS);
    }

    /** Answers a request whose Host or path Vert.x cannot parse, which fails before any filter sees it. */
    void register(@Observes Router router) {
        router.route().order(Integer.MIN_VALUE).failureHandler(context -> {
            if (context.statusCode() == 400) {
                ProblemDetails.of(
                                400,
                                ErrorCode.INVALID_REQUEST,
                                "The request's Host header or path is missing or malformed.")
                        .send(context);
            } else {
                context.next();
            }
        });
    }

    /**
     * Checks Host and Origin. Listening on loopback does not keep out a web page in the user's browser, which can post
     * across origins or point its own host name at 127.0.0.1.
     */
    private Optional<ProblemDetails> crossSite(HttpServerRequest request) {
        HostAndPort host = request.authority();
        if (host == null
                || !(LOOPBACK_NAMES.contains(fold(host.host())) || host.host().equals(listener.host()))) {
            return Optional.of(ProblemDetails.of(
                    403,
                    ErrorCode.FORBIDDEN,
                    "The Host header names another machine. Call the service as " + listener.host() + "."));
        }
        String ownOrigin = request.scheme() + "://" + host.host() + (host.port() < 0 ? "" : ":" + host.port());
        if (!request.headers().getAll(HttpHeaders.ORIGIN).stream().allMatch(ownOrigin::equalsIgnoreCase)) {
            return Optional.of(ProblemDetails.of(
                    403,
                    ErrorCode.FORBIDDEN,
                    "The Origin header names another site, whose pages may not call the service."));
        }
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
}
