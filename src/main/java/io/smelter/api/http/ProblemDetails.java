package io.smelter.api.http;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.smelter.error.Place;
import io.smelter.error.Problem;
import jakarta.ws.rs.core.Response;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.jspecify.annotations.Nullable;

/** Every error's body. */
@Schema(name = "Problem", description = "An error, as RFC 9457 has it.")
public record ProblemDetails(
        String type,
        String title,
        int status,
        @Schema(description = "The cause and the remedy.") String detail,

        @Schema(description = "What is wrong with the project's files.") @JsonInclude(JsonInclude.Include.NON_EMPTY)
        List<ProjectProblem> problems) {
    public static final String MEDIA_TYPE = "application/problem+json";
    private static final String SECONDS_TO_RETRY = "5";

    public record ProjectProblem(
            String file,

            @Schema(description = "Null for the file as a whole.") @Nullable
            Integer line,

            String message) {

        public static ProjectProblem of(Problem problem) {
            Place place = problem.place();
            return new ProjectProblem(place.file(), place.line() > 0 ? place.line() : null, problem.message());
        }
    }

    public static ProblemDetails of(int status, String detail) {
        return of(status, detail, List.of());
    }

    public static ProblemDetails of(int status, String detail, List<Problem> problems) {
        return new ProblemDetails(
                "about:blank",
                HttpResponseStatus.valueOf(status).reasonPhrase(),
                status,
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
}
