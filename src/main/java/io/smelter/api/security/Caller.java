package io.smelter.api.security;

import io.smelter.error.ErrorCode;
import io.smelter.error.RequestException;
import io.vertx.ext.web.RoutingContext;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** Who sent a request. */
public record Caller(
        @Schema(description = "The token's name; null where the service has no tokens.") @Nullable
        String name,

        Role role) {
    /** Without tokens, every user of the machine. */
    static final Caller LOCAL = new Caller(null, Role.DATA);

    private static final String KEY = Caller.class.getName();

    /** Empty for a request with no valid token, which only the open paths admit. */
    static Optional<Caller> find(RoutingContext request) {
        return Optional.ofNullable(request.get(KEY));
    }

    public static Caller of(RoutingContext request) {
        return find(request).orElseThrow();
    }

    static boolean seesData(RoutingContext request) {
        return find(request).filter(caller -> caller.role.includes(Role.DATA)).isPresent();
    }

    void attachTo(RoutingContext request) {
        request.put(KEY, this);
    }

    /** Refuses a caller whose role is lower. */
    public void require(Role needed, String what) {
        if (!role.includes(needed)) {
            throw new RequestException(
                    ErrorCode.FORBIDDEN,
                    what + " needs the role '" + needed + "'. The token '" + name + "' has the role '" + role + "'.");
        }
    }
}
