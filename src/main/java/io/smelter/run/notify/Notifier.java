package io.smelter.run.notify;

import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.RunHistory;
import io.smelter.control.queue.Outbox;
import io.smelter.control.queue.QueuedRun;
import io.smelter.control.queue.RunQueue;
import io.smelter.control.queue.ScheduleStates;
import io.smelter.project.Webhook;
import io.smelter.project.graph.Project;
import io.smelter.project.read.StoredProject;
import io.smelter.run.dispatch.RunProjects;
import io.smelter.run.dispatch.UnownedTimer;
import io.smelter.run.plan.Projects;
import io.smelter.source.web.Http;
import io.smelter.sql.Json;
import io.smelter.warehouse.Backoff;
import io.smelter.warehouse.Retry;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a message to each webhook when a run finishes, at least once.
 *
 * <p>A message is sent by a process that may work on its run. If none has sent it within the wait, as when the run failed
 * because there was no such process, any process with the same project sends it. A process that lacks the webhook's URL leaves it alone.
 */
public final class Notifier {
    private static final Logger LOG = LoggerFactory.getLogger(Notifier.class);
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final Backoff BACKOFF = new Backoff(Duration.ofMinutes(15));
    private static final Duration GIVE_UP_AFTER = Duration.ofDays(1);
    private static final int COMMAND_RETRIES = 2;

    /** How often a project without webhooks checks for messages, which runs of its earlier versions may have left. */
    private static final Duration IDLE_POLL_INTERVAL = Duration.ofMinutes(1);

    private record SendError(String cause, boolean isTransient) {}

    private final Warehouse warehouse;
    private final Projects projects;
    private final RunProjects runProjects;
    private final UnownedTimer unownedTimer;
    private final Clock clock;

    /** When to check again each message that was not this process's to send. */
    private final Map<String, Instant> nextCheck = new HashMap<>();

    private Instant nextIdlePoll = Instant.MIN;

    public Notifier(
            Warehouse warehouse, Projects projects, RunProjects runProjects, UnownedTimer unownedTimer, Clock clock) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.runProjects = runProjects;
        this.unownedTimer = unownedTimer;
        this.clock = clock;
    }

    public void poll() {
        if (hasWebhooks() || clock.instant().isAfter(nextIdlePoll)) {
            sendDue();
            nextIdlePoll = clock.instant().plus(IDLE_POLL_INTERVAL);
        }
    }

    /** Sends the due messages, with a few retries only. What a command fails to send is left to a service or the next command. */
    public void sendBeforeExit() {
        Retry retry = new Retry(BACKOFF::after, () -> false);
        while (hasWebhooks() && sendDue() && retry.isWithin(COMMAND_RETRIES)) {
            retry.awaitNext();
        }
    }

    private boolean hasWebhooks() {
        return !projects.lastValid().settings().webhooks().isEmpty();
    }

    /** Sends the messages that are due, and says whether any has to be tried again. */
    private boolean sendDue() {
        Set<Integer> down = new HashSet<>();
        List<Outbox.Notification> due = warehouse.read(session -> new Outbox(session).due(clock.instant()));
        Set<String> duties = due.stream().map(Notifier::duty).collect(Collectors.toSet());
        unownedTimer.forgetAllBut(duties);
        nextCheck.keySet().retainAll(duties);
        for (Outbox.Notification notification : due) {
            // A webhook that has just failed gets no more messages in this round, so that it cannot hold up the others.
            if (down.contains(notification.webhook())
                    || clock.instant().isBefore(nextCheck.getOrDefault(duty(notification), Instant.MIN))) {
                continue;
            }
            Optional<Webhook> webhook = warehouse.read(session -> webhook(notification, session));
            if (webhook.isEmpty()) {
                leaveToOthers(notification);
            } else if (claim(notification) && !send(notification, webhook.get())) {
                down.add(notification.webhook());
            }
        }
        return !down.isEmpty();
    }

    private boolean claim(Outbox.Notification notification) {
        return warehouse.transaction(session ->
                new Outbox(session).claim(notification, clock.instant().plus(TIMEOUT.multipliedBy(3))));
    }

    private boolean send(Outbox.Notification notification, Webhook webhook) {
        Optional<SendError> error = Optional.empty();
        Optional<Run> run =
                warehouse.read(session -> new RunHistory(session, clock.instant()).find(notification.runId()));
        if (run.isPresent() && shouldNotify(run.get(), webhook)) {
            error = post(run.get(), webhook);
        }
        boolean again = error.filter(SendError::isTransient).isPresent() && !isTooOld(notification);
        error.ifPresent(found -> LOG.warn(
                "Run {}: {} {}; {}",
                notification.runId(),
                webhook,
                found.cause(),
                again ? "it will be tried again" : "the message is dropped"));

        warehouse.write(session -> {
            if (again) {
                new Outbox(session)
                        .postpone(notification, clock.instant().plus(BACKOFF.after(notification.attempts() + 1)));
            } else {
                new Outbox(session).remove(notification);
            }
        });
        return !again;
    }

    /** Finds the message's webhook, or nothing if the message is not for this process to send. */
    private Optional<Webhook> webhook(Outbox.Notification notification, Session session) {
        QueuedRun queued = new RunQueue(session).get(notification.runId());
        Optional<Project> project;
        if (runProjects.match(queued, List.of(), session) instanceof RunProjects.Own own) {
            project = Optional.of(own.project());
        } else {
            project = unownedTimer.isOverdue(duty(notification))
                    ? runProjects.ifSameProject(queued, session)
                    : Optional.empty();
        }
        return project.flatMap(found -> found.settings().webhooks().stream()
                        .skip(notification.webhook())
                        .findFirst())
                .filter(webhook -> !StoredProject.hasMarker(webhook.url().toString()));
    }

    private void leaveToOthers(Outbox.Notification notification) {
        unownedTimer.observe(duty(notification), List.of());
        nextCheck.put(duty(notification), clock.instant().plus(unownedTimer.maxWait()));
        if (unownedTimer.isOverdue(duty(notification)) && isTooOld(notification)) {
            LOG.warn("Run {}: no service has its webhook any more; the message is dropped", notification.runId());
            warehouse.write(session -> new Outbox(session).remove(notification));
        }
    }

    private boolean isTooOld(Outbox.Notification notification) {
        return !clock.instant().isBefore(notification.finishedAt().plus(GIVE_UP_AFTER));
    }

    /** Names a message. The name includes its attempts, so that the wait starts again whenever another process has tried. */
    private static String duty(Outbox.Notification notification) {
        return notification.runId() + " " + notification.webhook() + " " + notification.attempts();
    }

    /**
     * Says whether the webhook is to be notified to hear of this run. A frequent schedule that keeps failing is
     * reported once an hour.
     */
    private boolean shouldNotify(Run run, Webhook webhook) {
        return webhook.when().contains(run.status().toString())
                && !(run.status() == Status.FAILED
                        && warehouse.read(session -> new ScheduleStates(session).failedJustBefore(run)));
    }

    private static Optional<SendError> post(Run run, Webhook webhook) {
        CompletableFuture<HttpResponse<Void>> answer = Http.CLIENT.sendAsync(
                HttpRequest.newBuilder(webhook.url())
                        .header("Content-Type", "application/json")
                        .header(
                                "Idempotency-Key",
                                "smelter-" + run.id() + "-" + run.queuedAt().toEpochMilli())
                        .POST(HttpRequest.BodyPublishers.ofString(Json.write(WebhookPayload.of(run))))
                        .build(),
                HttpResponse.BodyHandlers.discarding());
        try {
            int status = answer.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS).statusCode();
            return status / 100 == 2
                    ? Optional.empty()
                    : Optional.of(new SendError("answered " + status, Http.isRetryable(status)));
        } catch (ExecutionException e) {
            // Only the cause's class is reported, because its message may quote the URL.
            String kind = Objects.requireNonNullElse(e.getCause(), e).getClass().getSimpleName();
            return Optional.of(new SendError("could not be reached (" + kind + ")", true));
        } catch (TimeoutException e) {
            return Optional.of(new SendError("did not answer in " + TIMEOUT.toSeconds() + " s", true));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.of(new SendError("had not answered when Smelter stopped", true));
        } finally {
            answer.cancel(true);
        }
    }
}
