package io.smelter.run.notify;

import static java.util.stream.Collectors.joining;

import io.smelter.control.Status;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The body that is posted to a webhook. It goes to a third party, so it has no error, param or other text that could
 * hold a value from the data.
 *
 * @param text a sentence, under the name that Slack, Teams and Mattermost show
 */
record WebhookPayload(
        String text,
        long id,
        Status status,
        String trigger,
        @Nullable String schedule,
        @Nullable String startedBy,
        @Nullable Instant startedAt,
        @Nullable Instant finishedAt,
        List<Table> steps) {
    private static final int TABLES_NAMED = 5;

    record Table(String table, Status status, RowCounts rows) {}

    static WebhookPayload of(Run run) {
        return new WebhookPayload(
                sentence(run),
                run.id(),
                run.status(),
                run.trigger(),
                run.schedule(),
                run.startedBy(),
                run.startedAt(),
                run.finishedAt(),
                run.steps().stream()
                        .map(step -> new Table(step.table(), step.status(), step.rows()))
                        .toList());
    }

    private static String sentence(Run run) {
        List<String> failed = run.steps().stream()
                .filter(step -> step.status() == Status.FAILED)
                .map(Step::table)
                .toList();
        String cause = failed.isEmpty()
                ? (run.status() == Status.FAILED ? ": the project is invalid" : "")
                : failed.stream().limit(TABLES_NAMED).collect(joining(", ", ": ", ""))
                        + (failed.size() > TABLES_NAMED ? " and " + (failed.size() - TABLES_NAMED) + " more" : "");
        return "Smelter's run " + run.id() + (run.schedule() == null ? "" : " (" + run.schedule() + ")")
                + (run.status() == Status.CANCELLED ? " was " : " ") + run.status() + cause + ".";
    }
}
