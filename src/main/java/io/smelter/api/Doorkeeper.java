package io.smelter.api;

import static io.smelter.sql.Names.fold;

import io.quarkus.vertx.http.runtime.filters.Filters;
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

/**
 * Sees every request first. Listening on loopback does not keep out a web page in the user's browser, which can post
 * across origins or point its own host name at 127.0.0.1.
 */
@Singleton
final class Doorkeeper {
    private static final int BEFORE_QUARKUS_FILTERS = 10_000;
    private static final Set<String> LOOPBACK_NAMES = Set.of("localhost", "127.0.0.1", "[::1]");

    void register(@Observes Filters filters) {
        filters.register(
                context ->
                        refusal(context.request()).ifPresentOrElse(problem -> answer(context, problem), context::next),
                BEFORE_QUARKUS_FILTERS);
    }

    /** Vert.x fails a request whose Host or path it cannot parse, before any filter sees it. */
    void register(@Observes Router router) {
        router.route().order(Integer.MIN_VALUE).failureHandler(context -> {
            if (context.statusCode() == 400) {
                answer(context, ProblemDetails.of(400, "The request's Host header or path is missing or malformed."));
            } else {
                context.next();
            }
        });
    }

    private static Optional<ProblemDetails> refusal(HttpServerRequest request) {
        HostAndPort host = request.authority();
        if (host == null || !LOOPBACK_NAMES.contains(fold(host.host()))) {
            return Optional.of(ProblemDetails.of(
                    403, "The Host header names another machine. Call the service as localhost or 127.0.0.1."));
        }
        String ownOrigin = request.scheme() + "://" + host.host() + (host.port() < 0 ? "" : ":" + host.port());
        if (!request.headers().getAll(HttpHeaders.ORIGIN).stream().allMatch(ownOrigin::equalsIgnoreCase)) {
            return Optional.of(ProblemDetails.of(
                    403, "The Origin header names another site, whose pages may not call the service."));
        }
        try {
            new URI(request.uri());
            return Optional.empty();
        } catch (URISyntaxException e) {
            return Optional.of(ProblemDetails.of(
                    400, "The URL is malformed. " + e.getMessage() + ". Percent-encode that character."));
        }
    }

    private static void answer(RoutingContext context, ProblemDetails problem) {
        context.response()
                .setStatusCode(problem.status())
                .putHeader(HttpHeaders.CONTENT_TYPE, ProblemDetails.MEDIA_TYPE)
                .end(Json.write(problem) + "\n");
    }
}
