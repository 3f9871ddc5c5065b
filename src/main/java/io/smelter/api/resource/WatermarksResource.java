package io.smelter.api.resource;

import io.smelter.api.http.JsonBody;
import io.smelter.api.security.Caller;
import io.smelter.app.Smelter;
import io.smelter.app.TableWatermarks;
import io.smelter.error.RequestException;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import java.io.InputStream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** Reads, moves and resets a table's watermark. */
@Path("/api")
@Produces(MediaType.APPLICATION_JSON)
@Tag(ref = "Tables")
@APIResponse(responseCode = "200", ref = "Watermark")
@APIResponse(responseCode = "default", ref = "Problem")
public final class WatermarksResource {
    private static final String PATH = "/tables/{table}/watermark";

    private final TableWatermarks watermarks;

    record Position(@Nullable String value) {}

    WatermarksResource(Smelter smelter) {
        this.watermarks = smelter.watermarks();
    }

    @GET
    @Path(PATH)
    @RolesAllowed("viewer")
    @Operation(
            summary = "Read a watermark",
            description = "With its latest moves. 404 if the table reads by no cursor or change feed.")
    public TableWatermarks.View getWatermark(@Parameter(ref = "table") @PathParam("table") String table) {
        return watermarks.get(table);
    }

    @PUT
    @Path(PATH)
    @RolesAllowed("operator")
    @Operation(
            summary = "Move a watermark",
            description = "The next load reads from here, less the lookback. 409 while the table is being loaded.")
    @RequestBody(ref = "Position")
    public TableWatermarks.View moveWatermark(
            @Parameter(ref = "table") @PathParam("table") String table,
            @Context RoutingContext http,
            InputStream body) {
        String value = JsonBody.read(body, Position.class).value();
        if (value == null) {
            throw RequestException.invalid(
                    "Send the new watermark, as in {\"value\": \"2026-01-31T00:00:00\"}. To reset it, use DELETE.");
        }
        return watermarks.move(table, value, Caller.of(http).name());
    }

    @DELETE
    @Path(PATH)
    @RolesAllowed("operator")
    @Operation(
            summary = "Reset a watermark",
            description = "The next load reads everything. 409 while the table is being loaded.")
    public TableWatermarks.View resetWatermark(
            @Parameter(ref = "table") @PathParam("table") String table, @Context RoutingContext http) {
        return watermarks.reset(table, Caller.of(http).name());
    }
}
