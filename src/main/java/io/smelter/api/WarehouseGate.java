package io.smelter.api;

import io.smelter.api.health.WarehouseProbe;
import io.smelter.api.http.ProblemDetails;
import io.smelter.api.resource.CallerResource;
import io.smelter.api.security.Redaction;
import io.smelter.error.ErrorCode;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.Optional;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** During an outage, refuses requests before each of them holds a thread for a whole connection timeout. */
final class WarehouseGate {
    private final WarehouseProbe warehouse;

    WarehouseGate(WarehouseProbe warehouse) {
        this.warehouse = warehouse;
    }

    static ProblemDetails unavailable(String cause) {
        return ProblemDetails.of(
                503, ErrorCode.UNAVAILABLE, "The warehouse is out of reach; try again later. " + cause);
    }

    @ServerRequestFilter
    Optional<Response> refuseWhileDown(UriInfo uri, RoutingContext request) {
        return warehouse.wasDown()
                        && uri.getPath().startsWith("/api/")
                        && !uri.getPath().equals(CallerResource.PATH)
                ? warehouse
                        .probe()
                        .map(cause -> unavailable(Redaction.of(cause, request)).toResponse())
                : Optional.empty();
    }
}
