package io.smelter.api.security;

import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.quarkus.vertx.http.runtime.security.QuarkusHttpUser;
import io.smelter.error.ErrorCode;
import io.smelter.error.RequestException;
import io.vertx.ext.web.RoutingContext;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The name and the highest role of a request's {@link SecurityIdentity}. */
public record Caller(
        @Schema(description = "The token's name; null where the service has no tokens.") @Nullable
        String name,

        Role role) {
    /** Stands for every user of the machine on a service without tokens. Its principal has an empty name. */
    static final Caller LOCAL = new Caller(null, Role.DATA);

    /** Finds the caller, unless the request is anonymous or its identity has none of Smelter's roles. */
    private static Optional<Caller> find(RoutingContext request) {
        if (!(request.user() instanceof QuarkusHttpUser user)) {
            return Optional.empty();
        }
        SecurityIdentity identity = user.getSecurityIdentity();
        return Arrays.stream(Role.values())
                .filter(role -> identity.hasRole(role.toString()))
                .max(Comparator.naturalOrder())
                .map(role -> {
                    String name = identity.getPrincipal().getName();
                    return new Caller(name.isEmpty() ? null : name, role);
                });
    }

    public static Caller of(RoutingContext request) {
        return find(request).orElseThrow();
    }

    static boolean seesData(RoutingContext request) {
        return find(request).filter(caller -> caller.role.includes(Role.DATA)).isPresent();
    }

    /** Says why a request that needs this role is refused. */
    public static String refusal(RoutingContext request, String role) {
        return find(request)
                .map(caller -> caller.refusal("This request", role))
                .orElse("This request needs the role '" + role + "'. The caller has no role.");
    }

    private String refusal(String action, String needed) {
        return action + " needs the role '" + needed + "'. The token '" + name + "' has the role '" + role + "'.";
    }

    /** Refuses a caller whose role is lower. It is for actions that depend on a request's body. */
    public void require(Role needed, String action) {
        if (!role.includes(needed)) {
            throw new RequestException(ErrorCode.FORBIDDEN, refusal(action, needed.toString()));
        }
    }

    SecurityIdentity toIdentity() {
        return QuarkusSecurityIdentity.builder()
                .setPrincipal(new QuarkusPrincipal(Objects.requireNonNullElse(name, "")))
                .addRole(role.toString())
                .build();
    }
}
