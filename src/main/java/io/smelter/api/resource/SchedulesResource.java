package io.smelter.api.resource;

import io.smelter.app.ScheduleView;
import io.smelter.app.Smelter;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;

@Path("/api/schedules")
@Produces(MediaType.APPLICATION_JSON)
@Tag(ref = "Runs")
@APIResponse(responseCode = "default", ref = "Problem")
public final class SchedulesResource {
    private final Smelter smelter;

    SchedulesResource(Smelter smelter) {
        this.smelter = smelter;
    }

    @GET
    @RolesAllowed("viewer")
    @Operation(summary = "List schedules", description = "Each with its next five firings and its latest run.")
    @APIResponse(responseCode = "200", ref = "Schedules")
    public Listing<ScheduleView> listSchedules() {
        return new Listing<>(smelter.schedules(), null);
    }
}
