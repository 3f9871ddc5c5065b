package io.smelter.api.security;

import io.smelter.error.ErrorCode;
import io.smelter.error.RequestException;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ResourceInfo;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Holds each endpoint to the role that it {@link RequiresRole}, before any other filter has told the caller anything. */
final class RoleGate {

    @ServerRequestFilter(priority = Priorities.AUTHORIZATION)
    void refuseLowerRoles(ResourceInfo endpoint, RoutingContext request) {
        RequiresRole needs = endpoint.getResourceMethod().getAnnotation(RequiresRole.class);
        if (needs != null) {
            Caller.of(request).require(needs.value(), "This request");
        } else if (!AuthenticationFilter.isOpen(request)) {
            throw new RequestException(
                    ErrorCode.FORBIDDEN, "This endpoint does not say which role it @Needs, so nobody may call it.");
        }
    }
}
