package io.smelter.api;

import io.smelter.api.http.ProblemDetails;
import io.smelter.api.resource.RejectView;
import io.smelter.api.resource.RunBody;
import io.smelter.api.security.Caller;
import io.smelter.app.ProjectView;
import io.smelter.app.TableView;
import io.smelter.app.TableWatermarks;
import io.smelter.control.history.Run;
import io.smelter.control.history.RunSummary;
import io.smelter.control.history.TableHistory;
import io.smelter.run.plan.Explanation;
import jakarta.ws.rs.core.Application;
import org.eclipse.microprofile.openapi.annotations.Components;
import org.eclipse.microprofile.openapi.annotations.OpenAPIDefinition;
import org.eclipse.microprofile.openapi.annotations.info.Info;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/**
 * The OpenAPI document takes its operations from the resources, their parameters, answers and examples from
 * {@code META-INF/openapi.yaml}, and its schemas from these records.
 */
@OpenAPIDefinition(
        info = @Info(title = "Smelter", version = "1"),
        components =
                @Components(
                        schemas = {
                            @Schema(name = "Run", implementation = Run.class),
                            @Schema(name = "RunSummary", implementation = RunSummary.class),
                            @Schema(name = "Explanation", implementation = Explanation.class),
                            @Schema(name = "TableView", implementation = TableView.class),
                            @Schema(name = "ProjectView", implementation = ProjectView.class),
                            @Schema(name = "PastLoad", implementation = TableHistory.PastLoad.class),
                            @Schema(name = "Watermark", implementation = TableWatermarks.View.class),
                            @Schema(name = "Reject", implementation = RejectView.class),
                            @Schema(name = "RunOptions", implementation = RunBody.class),
                            @Schema(name = "Caller", implementation = Caller.class),
                            @Schema(name = "Problem", implementation = ProblemDetails.class)
                        }))
public final class ApiDescription extends Application {}
