package io.smelter.api.resource;

import io.smelter.app.Exports;
import io.smelter.app.Page;
import io.smelter.app.ProjectView;
import io.smelter.app.Smelter;
import io.smelter.app.TableView;
import io.smelter.app.Tables;
import io.smelter.control.history.Reject;
import io.smelter.control.history.TableHistory;
import io.smelter.project.Format;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.Optional;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** Serves the project's tables: their definitions, loads, rows and rejects. */
@Path("/api")
@Produces(MediaType.APPLICATION_JSON)
@Tag(ref = "Tables")
@APIResponse(responseCode = "default", ref = "Problem")
public final class TablesResource {
    private final Tables tables;
    private final Exports exports;

    TablesResource(Smelter smelter) {
        this.tables = smelter.tables();
        this.exports = smelter.exports();
    }

    @GET
    @Path("/project")
    @RolesAllowed("viewer")
    @Operation(summary = "Get the project", description = "What a run can select, and the params that it can be given.")
    @APIResponse(responseCode = "200", ref = "Project")
    public ProjectView getProject() {
        return tables.project();
    }

    @GET
    @Path("/tables")
    @RolesAllowed("viewer")
    @Operation(summary = "List tables", description = "All of them, in load order, with lineage and last load.")
    @APIResponse(responseCode = "200", ref = "Tables")
    public Listing<TableView> listTables() {
        return new Listing<>(tables.list(), null);
    }

    @GET
    @Path("/tables/{table}")
    @RolesAllowed("viewer")
    @Operation(summary = "Get a table", description = "As in the list, and with its definition's text and its columns.")
    @APIResponse(responseCode = "200", ref = "Table")
    public TableView getTable(@Parameter(ref = "table") @PathParam("table") String table) {
        return tables.get(table);
    }

    @GET
    @Path("/tables/{table}/loads")
    @RolesAllowed("viewer")
    @Operation(
            summary = "List a table's loads",
            description = "Its steps that succeeded or failed, newest first. Dry runs are left out.")
    @APIResponse(responseCode = "200", ref = "Loads")
    public Listing<TableHistory.PastLoad> listLoads(
            @Parameter(ref = "table") @PathParam("table") String table,
            @Parameter(ref = "before") @QueryParam("before") @Nullable String before,
            @Parameter(ref = "limit") @QueryParam("limit") @Nullable String limit,
            @Context UriInfo request) {
        return Listing.of(
                tables.loads(table, Arguments.number("before", before), Arguments.limit(limit)), request, "before");
    }

    @GET
    @Path("/tables/{table}/rows")
    @RolesAllowed("data")
    @Produces({MediaType.APPLICATION_JSON, Downloads.CSV, Downloads.PARQUET})
    @Operation(
            summary = "Read a table's rows",
            description = "Objects keyed by column, in the order of the table's key if it has one. Decimals are exact."
                    + " As CSV or Parquet, the whole table.")
    @APIResponse(responseCode = "200", ref = "Rows")
    public Response listRows(
            @Parameter(ref = "table") @PathParam("table") String table,
            @Parameter(ref = "offset") @QueryParam("offset") @Nullable String offset,
            @Parameter(ref = "limit") @QueryParam("limit") @Nullable String limit,
            @Parameter(ref = "format") @QueryParam("format") @Nullable String format,
            @Context HttpHeaders headers,
            @Context UriInfo request) {
        Optional<Format> file = Downloads.requestedFormat(format, headers, offset != null || limit != null);
        if (file.isPresent()) {
            return Downloads.of(exports.rows(table, file.get()), file.get());
        }
        return json(
                Listing.of(tables.rows(table, Arguments.offset(offset), Arguments.limit(limit)), request, "offset"));
    }

    @GET
    @Path("/tables/{table}/rejects")
    @RolesAllowed("data")
    @Produces({MediaType.APPLICATION_JSON, Downloads.CSV, Downloads.PARQUET})
    @Operation(
            summary = "Read a table's rejects",
            description = "The rows that its latest load, failed or not, rejected; or those of the given run.")
    @APIResponse(responseCode = "200", ref = "Rejects")
    public Response listRejects(
            @Parameter(ref = "table") @PathParam("table") String table,
            @Parameter(ref = "run") @QueryParam("run") @Nullable String run,
            @Parameter(ref = "offset") @QueryParam("offset") @Nullable String offset,
            @Parameter(ref = "limit") @QueryParam("limit") @Nullable String limit,
            @Parameter(ref = "format") @QueryParam("format") @Nullable String format,
            @Context HttpHeaders headers,
            @Context UriInfo request) {
        Optional<Format> file = Downloads.requestedFormat(format, headers, offset != null || limit != null);
        if (file.isPresent()) {
            return Downloads.of(exports.rejects(table, Arguments.number("run", run), file.get()), file.get());
        }
        Page<Reject> page =
                tables.rejects(table, Arguments.number("run", run), Arguments.offset(offset), Arguments.limit(limit));
        return json(Listing.of(
                new Page<>(page.items().stream().map(RejectView::of).toList(), page.next()), request, "offset"));
    }

    private static Response json(Listing<?> page) {
        return Response.ok(page, MediaType.APPLICATION_JSON).build();
    }
}
