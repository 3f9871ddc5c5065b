package io.smelter.api;

import io.quarkus.security.ForbiddenException;
import io.smelter.api.health.WarehouseProbe;
import io.smelter.api.http.ProblemDetails;
import io.smelter.api.security.Caller;
import io.smelter.api.security.Redaction;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.RequestException;
import io.smelter.project.ProjectException;
import io.vertx.ext.web.RoutingContext;
import jakarta.annotation.security.RolesAllowed;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Maps each exception to a problem with a status, a code and a message. */
final class Errors {
    private static final Logger LOG = LoggerFactory.getLogger(Errors.class);
    private static final String SWAGGER_UI = "/q/swagger-ui/";

    private final WarehouseProbe warehouse;

    Errors(WarehouseProbe warehouse) {
        this.warehouse = warehouse;
    }

    @ServerExceptionMapper
    Response request(RequestException e) {
        int status =
                switch (e.code()) {
                    case FORBIDDEN -> 403;
                    case NOT_FOUND -> 404;
                    case CONFLICT -> 409;
                    case TOO_LARGE -> 413;
                    case UNSUPPORTED_MEDIA_TYPE -> 415;
                    case BUSY -> 429;
                    case UNAVAILABLE, DISK_FULL -> 503;
                    default -> 400;
                };
        return ProblemDetails.of(status, e.code(), String.valueOf(e.getMessage()))
                .toResponse();
    }

    @ServerExceptionMapper
    Response forbidden(ForbiddenException e, ResourceInfo endpoint, RoutingContext request) {
        RolesAllowed allowed = endpoint.getResourceMethod().getAnnotation(RolesAllowed.class);
        String detail = allowed == null
                ? "This endpoint has no @RolesAllowed, so nobody may call it."
                : Caller.refusal(request, allowed.value()[0]);
        return ProblemDetails.of(403, ErrorCode.FORBIDDEN, detail).toResponse();
    }

    @ServerExceptionMapper
    Response project(ProjectException e) {
        String others = e.problems().size() > 1 ? " The rest are under 'problems'." : "";
        return ProblemDetails.of(
                        422,
                        ErrorCode.INVALID_PROJECT,
                        "The project is invalid. " + e.problems().get(0) + others,
                        e.problems())
                .toResponse();
    }

    /** Answers 503 if the warehouse is down, and 502 if it is up but refused a statement, as for a broken view. */
    @ServerExceptionMapper
    Response failure(Failure e, RoutingContext request) {
        String cause = Redaction.of(e.message(), request);
        boolean unavailable = warehouse.probe().isPresent() || e.isTransient();
        return (unavailable
                        ? WarehouseGate.unavailable(cause)
                        : ProblemDetails.of(502, e.code(), "The warehouse answered with an error. " + cause))
                .toResponse();
    }

    @ServerExceptionMapper
    Response protocol(WebApplicationException e, ContainerRequestContext request) {
        int status = e.getResponse().getStatus();
        String path = request.getUriInfo().getPath();
        String detail =
                switch (status) {
                    case 400 -> "A header of the request, such as Content-Type, is malformed.";
                    case 404 -> "There is nothing at " + path + ". The API is described at " + SWAGGER_UI + ".";
                    case 405 ->
                        path + " does not take " + request.getMethod() + ". The API is described at " + SWAGGER_UI
                                + ".";
                    case 406 -> "The answer is JSON. Send 'Accept: application/json', or no Accept header.";
                    default -> String.valueOf(e.getMessage());
                };
        ErrorCode code =
                switch (status) {
                    case 404 -> ErrorCode.NOT_FOUND;
                    case 415 -> ErrorCode.UNSUPPORTED_MEDIA_TYPE;
                    default -> status < 500 ? ErrorCode.INVALID_REQUEST : ErrorCode.INTERNAL_ERROR;
                };
        return ProblemDetails.of(status, code, detail).toResponse();
    }

    @ServerExceptionMapper
    Response internal(Throwable e) {
        LOG.error("A request met an internal error", e);
        return ProblemDetails.of(
                        500,
                        ErrorCode.INTERNAL_ERROR,
                        "Smelter met an internal error. The service's log has the details.")
                .toResponse();
    }
}
