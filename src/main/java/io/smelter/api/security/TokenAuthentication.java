package io.smelter.api.security;

import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.smallrye.mutiny.Uni;
import io.smelter.api.http.ProblemDetails;
import io.smelter.error.ErrorCode;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Authenticates the bearer tokens of {@code SMELTER_TOKENS}, and leaves an unknown token to the other mechanisms.
 * {@code application.properties} says which paths need no token.
 */
@Singleton
final class TokenAuthentication implements HttpAuthenticationMechanism {
    private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+)");

    private final ListenerConfig listener;

    TokenAuthentication(ListenerConfig listener) {
        this.listener = listener;
    }

    /** Puts this mechanism first, because Quarkus's own mechanisms fail a request whose token they do not know. */
    @Override
    public int getPriority() {
        return 2 * DEFAULT_PRIORITY;
    }

    @Override
    public Uni<SecurityIdentity> authenticate(RoutingContext context, IdentityProviderManager providers) {
        Optional<Caller> caller = listener.isLocalOnly()
                ? Optional.of(Caller.LOCAL)
                : bearer(context).flatMap(listener.tokens()::callerOf);
        return Uni.createFrom().optional(caller.map(Caller::toIdentity));
    }

    @Override
    public Uni<ChallengeData> getChallenge(RoutingContext context) {
        String error = bearer(context).isPresent() ? ", error=\"invalid_token\"" : "";
        return Uni.createFrom().item(new ChallengeData(401, "WWW-Authenticate", "Bearer realm=\"Smelter\"" + error));
    }

    /** Adds a problem to the challenge, which would otherwise have no body. */
    @Override
    public Uni<Boolean> sendChallenge(RoutingContext context) {
        String detail = bearer(context).isPresent()
                ? "The token is not one of this service's. Send the secret alone, without its name and role."
                : "This request needs a token. Send its secret in the header 'Authorization: Bearer SECRET'.";
        return HttpAuthenticationMechanism.super
                .sendChallenge(context)
                .invoke(() -> ProblemDetails.of(401, ErrorCode.UNAUTHENTICATED, detail)
                        .send(context));
    }

    private static Optional<String> bearer(RoutingContext context) {
        Matcher header = BEARER.matcher(String.valueOf(context.request().getHeader(HttpHeaders.AUTHORIZATION)));
        return header.matches() ? Optional.of(header.group(1)) : Optional.empty();
    }
}
