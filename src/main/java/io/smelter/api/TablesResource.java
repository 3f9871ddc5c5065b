package io.smelter.api;

import io.smelter.app.Page;
import io.smelter.app.Smelter;
import io.smelter.app.TableView;
import io.smelter.app.Tables;
import io.smelter.control.Reject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.UriInfo;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.eclipse.microprofile.openapi.annotations.responses.APIResponse;
import org.eclipse.microprofile.openapi.annotations.tags.Tag;
import org.jspecify.annotations.Nullable;

/** The project's tables: definitions, rows and rejects. */
@Path("/api")
@Produces(MediaType.APPLICATION_JSON)
@Tag(ref = "Tables")
@APIResponse(responseCode = "default", ref = "Problem")
public final class TablesResource {
    private final Tables tables;

    TablesResource(Smelter smelter) {
        this.tables = smelter.tables();
    }

    @GET
    @Path("/tables")
    @Operation(summary = "List tables", description = "All of them, in load order, with lineage and last load.")
    @APIResponse(responseCode = "200", ref = "Tables")
    public Listing<TableView> listTables() {
        return new Listing<>(tables.list(), null);
    }

    @GET
    @Path("/tables/{table}")
    @Operation(summary = "Get a table", description = "As in the list, and with its definition's text and its columns.")
    @APIResponse(responseCode = "200", ref = "Table")
    public TableView getTable(@Parameter(ref = "table") @PathParam("table") String table) {
        return tables.get(table);
    }

    @GET
    @Path("/tables/{table}/rows")
    @Operation(
            summary = "Read a table's rows",
            description = "Objects keyed by column, in the order of the table's key if it has one. Decimals are exact.")
    @APIResponse(responseCode = "200", ref = "Rows")
    public Listing<Map<String, @Nullable Object>> listRows(
            @Parameter(ref = "table") @PathParam("table") String table,
            @Parameter(ref = "offset") @QueryParam("offset") @Nullable String offset,
            @Parameter(ref = "limit") @QueryParam("limit") @Nullable String limit,
            @Context UriInfo request) {
        return Listing.of(tables.rows(table, Arguments.offset(offset), Arguments.limit(limit)), request, "offset");
    }

    @GET
    @Path("/tables/{table}/rejects")
    @Operation(
            summary = "Read a table's rejects",
            description = "The rows that its latest load, failed or not, turned away; or those of the given run.")
    @APIResponse(responseCode = "200", ref = "Rejects")
    public Listing<RejectView> listRejects(
            @Parameter(ref = "table") @PathParam("table") String table,
            @Parameter(ref = "run") @QueryParam("run") @Nullable String run,
            @Parameter(ref = "offset") @QueryParam("offset") @Nullable String offset,
            @Parameter(ref = "limit") @QueryParam("limit") @Nullable String limit,
            @Context UriInfo request) {
        Page<Reject> page =
                tables.rejects(table, Arguments.number("run", run), Arguments.offset(offset), Arguments.limit(limit));
        return Listing.of(
                new Page<>(page.items().stream().map(RejectView::of).toList(), page.next()), request, "offset");
    }
}
