package io.smelter.api.resource;

import io.smallrye.common.annotation.Blocking;
import io.smelter.api.security.Caller;
import io.smelter.app.Pushes;
import io.smelter.app.Smelter;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** Receives pushed rows and uploaded files. */
@Path("/api")
@Blocking
@Produces(MediaType.APPLICATION_JSON)
@Tag(ref = "Tables")
public final class PushResource {
    private static final Duration DEFAULT_WAIT = Duration.ofHours(1);

    private final Smelter smelter;

    PushResource(Smelter smelter) {
        this.smelter = smelter;
    }

    @POST
    @Path("/tables/{table}/data")
    @RolesAllowed("operator")
    @Operation(
            summary = "Push or upload rows",
            description = "Loads the body, gzipped or not, into a table with `source: push`. It always waits, for an"
                    + " hour unless `wait` says otherwise, and answers 200 only after the commit.")
    @RequestBody(ref = "Data")
    @APIResponse(responseCode = "200", ref = "Succeeded")
    @APIResponse(responseCode = "424", ref = "Failed")
    @APIResponse(responseCode = "504", ref = "StillGoing")
    @APIResponse(responseCode = "default", ref = "Problem")
    public CompletionStage<Response> pushData(
            @Parameter(ref = "table") @PathParam("table") String table,
            @Parameter(ref = "downstream") @QueryParam("downstream") @Nullable String downstream,
            @Parameter(ref = "force") @QueryParam("force") @Nullable String force,
            @Parameter(ref = "wait") @QueryParam("wait") @Nullable String wait,
            @Parameter(ref = "idempotencyKey") @HeaderParam("Idempotency-Key") @Nullable String key,
            @Context HttpHeaders headers,
            @Context RoutingContext http,
            InputStream body) {
        Duration timeout = Arguments.timeToWait(wait).orElse(DEFAULT_WAIT);
        Pushes.Accepted accepted = smelter.pushes()
                .push(
                        new Pushes.Request(
                                table,
                                headers.getHeaderString(HttpHeaders.CONTENT_TYPE),
                                key,
                                Arguments.flag("downstream", downstream),
                                Arguments.flag("force", force)),
                        body,
                        Caller.of(http).name());
        return new RunAnswers(smelter.runs()).whenFinished(accepted.runId(), accepted.finished(), timeout);
    }
}
