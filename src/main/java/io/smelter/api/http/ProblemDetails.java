package io.smelter.api.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.smelter.error.ErrorCode;
import io.smelter.error.Place;
import io.smelter.error.Problem;
import io.smelter.sql.Json;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.core.Response;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** The body of every error answer. */
@Schema(name = "Problem", description = "An error, as RFC 9457 has it.")
public record ProblemDetails(
        String type,
        String title,
        int status,

        @Schema(implementation = String.class, description = ProblemDetails.CODE)
        ErrorCode code,

        @Schema(description = "The cause and the remedy.") String detail,

        @Schema(description = "What is wrong with the project's files.") @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<ProjectProblem> problems) {
    public static final String MEDIA_TYPE = "application/problem+json";
    static final String CODE = "The kind of error, which never changes. docs/errors.md lists the codes.";
    private static final String SECONDS_TO_RETRY = "5";

    public record ProjectProblem(
            String file,

            @Schema(description = "Null for the file as a whole.") @Nullable
            Integer line,

            @Schema(implementation = String.class, description = ProblemDetails.CODE)
            ErrorCode code,

            String message) {

        public static ProjectProblem of(Problem problem) {
            Place place = problem.place();
            return new ProjectProblem(
                    place.file(), place.line() > 0 ? place.line() : null, problem.code(), problem.message());
        }
    }

    public static ProblemDetails of(int status, ErrorCode code, String detail) {
        return of(status, code, detail, List.of());
    }

    public static ProblemDetails of(int status, ErrorCode code, String detail, List<Problem> problems) {
        return new ProblemDetails(
                "about:blank",
                HttpResponseStatus.valueOf(status).reasonPhrase(),
                status,
                code,
                detail,
                problems.stream().map(ProjectProblem::of).toList());
    }

    public Response toResponse() {
        return Response.status(status)
                .header("Retry-After", status == 429 || status == 503 ? SECONDS_TO_RETRY : null)
                .type(MEDIA_TYPE)
                .entity(this)
                .build();
    }

    /** Answers a request that has not reached a JAX-RS resource. */
    public void send(RoutingContext context) {
        context.response()
                .setStatusCode(status)
                .putHeader("Content-Type", MEDIA_TYPE)
                .end(Json.write(this) + "\n");
    }
}
