package io.smelter.api.resource;

import io.smallrye.mutiny.infrastructure.Infrastructure;
import io.smelter.api.health.WarehouseProbe;
import io.smelter.metrics.Metrics;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** Serves the metrics to Prometheus. */
@Path("/q/metrics")
@Tag(ref = "Service")
@APIResponse(responseCode = "default", ref = "Problem")
public final class MetricsResource {
    private static final String TEXT_FORMAT = "text/plain; version=0.0.4; charset=utf-8";

    private final Metrics metrics;
    private final WarehouseProbe warehouse;

    MetricsResource(Metrics metrics, WarehouseProbe warehouse) {
        this.metrics = metrics;
        this.warehouse = warehouse;
    }

    @GET
    @RolesAllowed("viewer")
    @Operation(
            summary = "Read the metrics",
            description = "In Prometheus's text format. It answers during an outage too.")
    @APIResponse(responseCode = "200", ref = "Metrics")
    public Response getMetrics() {
        return Response.ok(
                        metrics.scrape(warehouse.probe().isEmpty(), Infrastructure.getDefaultWorkerPool()), TEXT_FORMAT)
                .build();
    }
}
