package io.smelter.api.security;

import io.smelter.app.TableView;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.error.Message;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;
import org.jspecify.annotations.Nullable;

/**
 * Removes values from the data from every answer to a caller below {@link Role#DATA}. It copies the answer's records
 * field by field and keeps only text that is listed as safe, so a new field is withheld until it is listed here.
 */
public final class Redaction {
    /** Fields that are filled from the project, the request or Smelter's own words, in any record or in the one named. */
    static final Set<String> SAFE_FIELDS = Set.of(
            "name",
            "table",
            "layer",
            "target",
            "description",
            "definition",
            "source",
            "write",
            "key",
            "upstream",
            "downstream",
            "after",
            "type",
            "column",
            "cursor",
            "check",
            "severity",
            "reads",
            "trigger",
            "startedBy",
            "movedBy",
            "schedule",
            "cron",
            "every",
            "timezone",
            "request",
            "next",
            "watermark",
            "errorCode",
            "TableView.file",
            "ProjectView.layers",
            "ProjectView.groups",
            "ProjectView.tables",
            "DeclaredParam.defaultValue",
            "PlannedStep.reason",
            "Explanation.params",
            "View.value",
            "Move.from",
            "Move.to",
            "ProblemDetails.title",
            "ProblemDetails.detail",
            "ProblemDetails.problems");

    @ServerResponseFilter
    void redact(ContainerResponseContext response, RoutingContext request) {
        if (response.getEntity() instanceof Record answer && !Caller.seesData(request)) {
            response.setEntity(of(answer));
        }
    }

    /** Gives an error's message as the caller may see it. */
    public static String of(Message message, RoutingContext request) {
        return Caller.seesData(request) ? message.text() : message.withoutData();
    }

    public static @Nullable Object of(@Nullable Object value) {
        if (value instanceof String) {
            return Message.WITHHELD;
        } else if (value instanceof Record fields) {
            return copy(fields);
        } else if (value instanceof List<?> items) {
            return items.stream().map(Redaction::of).toList();
        } else if (value instanceof Map<?, ?> map) {
            // Counts by status are kept. Any other map, such as a row, may hold data.
            return map.keySet().stream().allMatch(Enum.class::isInstance)
                            && map.values().stream().allMatch(Number.class::isInstance)
                    ? map
                    : Map.of();
        }
        return value instanceof Number || value instanceof Boolean || value instanceof Enum || value instanceof Temporal
                ? value
                : null;
    }

    private static Object copy(Record original) {
        RecordComponent[] fields = original.getClass().getRecordComponents();
        try {
            @Nullable Object[] values = new Object[fields.length];
            for (int i = 0; i < fields.length; i++) {
                values[i] = field(original, fields[i], fields[i].getAccessor().invoke(original));
            }
            Constructor<?> constructor = original.getClass()
                    .getDeclaredConstructor(
                            Arrays.stream(fields).map(RecordComponent::getType).toArray(Class<?>[]::new));
            return constructor.newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("An answer's record must be public", e);
        }
    }

    private static @Nullable Object field(Record owner, RecordComponent field, @Nullable Object value) {
        String qualified = field.getDeclaringRecord().getSimpleName() + "." + field.getName();
        return switch (qualified) {
            case "Step.error" -> ((Step) owner).withoutData().error();
            case "Step.warnings" -> ((Step) owner).withoutData().warnings();
            case "TableView.error" -> ((TableView) owner).errorWithoutData();
            case "Run.error" -> errorWithoutData((Run) owner);
            case "Step.messages", "FailedCheck.samples" -> List.of();
            // A reason describes a rule, but a few go on to quote a field's name from the file.
            case "RejectReason.reason" -> String.valueOf(value).replaceFirst("(?s)['\"].*", Message.WITHHELD);
            default -> SAFE_FIELDS.contains(field.getName()) || SAFE_FIELDS.contains(qualified) ? value : of(value);
        };
    }

    /** Gives a run's error without data. A run with no steps was refused for its project, whose problems hold no data. */
    private static @Nullable String errorWithoutData(Run run) {
        return Run.stepWithError(run.status(), run.steps())
                .map(step -> step.table() + ": " + step.withoutData().error())
                .orElse(run.error());
    }
}
