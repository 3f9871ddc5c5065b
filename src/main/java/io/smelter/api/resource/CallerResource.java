package io.smelter.api.resource;

import io.smelter.api.security.Caller;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

/** Tells callers their own name and role. */
@Path(CallerResource.PATH)
@Produces(MediaType.APPLICATION_JSON)
@Tag(ref = "Service")
@APIResponse(responseCode = "default", ref = "Problem")
public final class CallerResource {
    public static final String PATH = "/api/me";

    @GET
    @RolesAllowed("viewer")
    @Operation(summary = "Who am I?", description = "The token's name and role. Without tokens, everybody has `data`.")
    @APIResponse(responseCode = "200", ref = "Caller")
    public Caller getCaller(@Context RoutingContext request) {
        return Caller.of(request);
    }
}
