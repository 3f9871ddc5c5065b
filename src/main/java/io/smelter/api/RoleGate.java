package io.smelter.api;

import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ResourceInfo;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Holds each endpoint to the role that it {@link Needs}, before any other filter has told the caller anything. */
final class RoleGate {

    @ServerRequestFilter(priority = Priorities.AUTHORIZATION)
    void refuseLowerRoles(ResourceInfo endpoint, RoutingContext request) {
        Needs needs = endpoint.getResourceMethod().getAnnotation(Needs.class);
        if (needs != null) {
            Caller.of(request).require(needs.value(), "This request");
        } else if (!Doorkeeper.isOpen(request)) {
            throw new Caller.Refused("This endpoint does not say which role it @Needs, so nobody may call it.");
        }
    }
}
