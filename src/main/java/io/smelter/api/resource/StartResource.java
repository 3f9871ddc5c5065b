package io.smelter.api.resource;

import io.smallrye.common.annotation.Blocking;
import io.smelter.api.http.JsonBody;
import io.smelter.api.security.Caller;
import io.smelter.api.security.Role;
import io.smelter.app.Smelter;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.error.RequestException;
import io.smelter.sql.Names;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** Starts and retries runs. All its endpoints answer in the same way. */
@Path("/api")
@Blocking
@Produces(MediaType.APPLICATION_JSON)
@Tag(ref = "Runs")
@APIResponse(responseCode = "202", ref = "Queued")
@APIResponse(responseCode = "200", ref = "Succeeded")
@APIResponse(responseCode = "424", ref = "Failed")
@APIResponse(responseCode = "504", ref = "StillGoing")
@APIResponse(responseCode = "default", ref = "Problem")
public final class StartResource {

    private final Smelter smelter;

    StartResource(Smelter smelter) {
        this.smelter = smelter;
    }

    @POST
    @Path("/runs")
    @RolesAllowed("operator")
    @Operation(summary = "Load everything, or a selection", description = "With no body, every table is loaded.")
    @RequestBody(ref = "Selection")
    public CompletionStage<Response> startRun(
            @Parameter(ref = "wait") @QueryParam("wait") @Nullable String wait,
            @Parameter(ref = "runKey") @HeaderParam("Idempotency-Key") @Nullable String key,
            @Context RoutingContext http,
            InputStream body) {
        return start(RunBody.read(body).request(), wait, key, Caller.of(http));
    }

    @POST
    @Path("/layers/{layer}/runs")
    @RolesAllowed("operator")
    @Operation(summary = "Load a layer", description = "Loads the layer's tables, each after those that it reads.")
    @RequestBody(ref = "Options")
    public CompletionStage<Response> startLayer(
            @Parameter(ref = "layer") @PathParam("layer") String layer,
            @Parameter(ref = "wait") @QueryParam("wait") @Nullable String wait,
            @Parameter(ref = "runKey") @HeaderParam("Idempotency-Key") @Nullable String key,
            @Context RoutingContext http,
            InputStream body) {
        List<String> layers = smelter.project().settings().layers();
        if (!Names.contains(layers, layer)) {
            throw RequestException.notFound("There is no layer '" + layer + "'." + Names.hint(layer, layers));
        }
        return start(RunBody.read(body).requestFor(layer), wait, key, Caller.of(http));
    }

    @POST
    @Path("/tables/{table}/runs")
    @RolesAllowed("operator")
    @Operation(summary = "Load a table", description = "Loads the table, and the rest of its group if it has one.")
    @RequestBody(ref = "Options")
    public CompletionStage<Response> startTable(
            @Parameter(ref = "table") @PathParam("table") String table,
            @Parameter(ref = "wait") @QueryParam("wait") @Nullable String wait,
            @Parameter(ref = "runKey") @HeaderParam("Idempotency-Key") @Nullable String key,
            @Context RoutingContext http,
            InputStream body) {
        return start(RunBody.read(body).requestFor(smelter.tables().nameOf(table)), wait, key, Caller.of(http));
    }

    @POST
    @Path("/runs/{id}/retry")
    @RolesAllowed("operator")
    @Operation(
            summary = "Retry a run",
            description = "Starts a new run of the steps that did not succeed, with the same options and params and"
                    + " with the project as it is now. 409 if the run has not ended or left nothing to retry.")
    @RequestBody(ref = "RetryOptions")
    public CompletionStage<Response> retryRun(
            @Parameter(ref = "id") @PathParam("id") String id,
            @Parameter(ref = "wait") @QueryParam("wait") @Nullable String wait,
            @Parameter(ref = "runKey") @HeaderParam("Idempotency-Key") @Nullable String key,
            @Context RoutingContext http,
            InputStream body) {
        boolean force = JsonBody.read(body, RetryOptions.class).force();
        long earlier = Arguments.runId(id);
        Caller caller = Caller.of(http);
        requireRoleFor(smelter.runs().get(earlier).request(), caller);
        return answer(() -> smelter.runs().retry(earlier, force, caller.name(), key), wait);
    }

    /** The one option that a retry can change. A user learns that {@code force} is needed only from the failed run. */
    record RetryOptions(boolean force) {}

    private CompletionStage<Response> start(
            RunRequest request, @Nullable String wait, @Nullable String key, Caller caller) {
        requireRoleFor(request, caller);
        return answer(() -> smelter.runs().start(request, Origin.api(caller.name()), key), wait);
    }

    private static void requireRoleFor(RunRequest request, Caller caller) {
        if (!request.rebuild().isEmpty()) {
            caller.require(Role.DATA, "A rebuild");
        }
    }

    private CompletionStage<Response> answer(Supplier<Run> start, @Nullable String wait) {
        // The wait is parsed first, because a request that is refused must not have started a run.
        Optional<Duration> timeout = Arguments.timeToWait(wait);
        Run run = start.get();
        if (timeout.isEmpty()) {
            return CompletableFuture.completedFuture(RunAnswers.queued(run));
        }
        return new RunAnswers(smelter.runs())
                .whenFinished(run.id(), smelter.runs().whenFinished(run.id()), timeout.get());
    }
}
