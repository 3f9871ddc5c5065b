package io.smelter.api.resource;

import io.smelter.api.security.Caller;
import io.smelter.app.Runs;
import io.smelter.app.Smelter;
import io.smelter.control.history.Run;
import io.smelter.control.history.RunHistory;
import io.smelter.control.history.RunSummary;
import io.smelter.run.plan.Explanation;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.io.InputStream;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** Lists, reads, cancels and plans runs. */
@Path("/api")
@Produces(MediaType.APPLICATION_JSON)
@Tag(ref = "Runs")
@APIResponse(responseCode = "default", ref = "Problem")
public final class RunsResource {
    private final Runs runs;

    RunsResource(Smelter smelter) {
        this.runs = smelter.runs();
    }

    @GET
    @Path("/runs")
    @RolesAllowed("viewer")
    @Operation(summary = "List runs", description = "Newest first, with a count of steps for each status.")
    @APIResponse(responseCode = "200", ref = "Runs")
    public Listing<RunSummary> listRuns(
            @Parameter(ref = "status") @QueryParam("status") @Nullable String status,
            @Parameter(ref = "trigger") @QueryParam("trigger") @Nullable String trigger,
            @Parameter(ref = "withTable") @QueryParam("table") @Nullable String table,
            @Parameter(ref = "before") @QueryParam("before") @Nullable String before,
            @Parameter(ref = "limit") @QueryParam("limit") @Nullable String limit,
            @Context UriInfo request) {
        RunHistory.Filter filter =
                new RunHistory.Filter(Arguments.runStatus(status), trigger, table, Arguments.number("before", before));
        return Listing.of(runs.list(filter, Arguments.limit(limit)), request, "before");
    }

    @GET
    @Path("/runs/{id}")
    @RolesAllowed("viewer")
    @Operation(
            summary = "Get a run",
            description = "The run and its steps in their current state. Poll this for progress.")
    @APIResponse(responseCode = "200", ref = "Run")
    public Run getRun(@Parameter(ref = "id") @PathParam("id") String id) {
        return runs.get(Arguments.runId(id));
    }

    @POST
    @Path("/runs/{id}/cancel")
    @RolesAllowed("operator")
    @Operation(
            summary = "Cancel a run",
            description =
                    "Stops its statements and rolls them back; finished tables keep their rows. Poll the run until it"
                            + " has ended. 409 if it has succeeded or failed.")
    @APIResponse(responseCode = "200", ref = "Run")
    public Run cancelRun(@Parameter(ref = "id") @PathParam("id") String id, @Context RoutingContext http) {
        return runs.cancel(Arguments.runId(id), Caller.of(http).name());
    }

    @POST
    @Path("/plan")
    @RolesAllowed("viewer")
    @Operation(summary = "Plan a run", description = "What a run would load, in which order and why. Starts nothing.")
    @RequestBody(ref = "Selection")
    @APIResponse(responseCode = "200", ref = "Plan")
    public Explanation planRun(InputStream body) {
        return runs.plan(RunBody.read(body).request());
    }
}
