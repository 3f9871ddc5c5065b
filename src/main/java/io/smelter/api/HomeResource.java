package io.smelter.api;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import org.eclipse.microprofile.openapi.annotations.Operation;

@Path("/")
public final class HomeResource {
    static final String DOCS = "/q/swagger-ui/";

    @GET
    @Operation(hidden = true)
    public Response home() {
        return Response.status(Response.Status.FOUND).header("Location", DOCS).build();
    }
}
