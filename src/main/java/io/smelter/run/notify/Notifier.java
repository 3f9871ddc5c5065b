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
import io.smelter.run.dispatch.Vacancies;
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
    private static final int RETRIES_OF_A_COMMAND = 2;

    /** How often a project without webhooks looks for messages, which runs of its earlier versions may have left. */
    private static final Duration BETWEEN_IDLE_LOOKS = Duration.ofMinutes(1);

    private record Trouble(String cause, boolean isTransient) {}

    private final Warehouse warehouse;
    private final Projects projects;
    private final RunProjects runProjects;
    private final Vacancies vacancies;
    private final Clock clock;

    /** When to look again at each message that was not this process's to send. */
    private final Map<String, Instant> nextLook = new HashMap<>();

    private Instant nextIdleLook = Instant.MIN;

    public Notifier(Warehouse warehouse, Projects projects, RunProjects runProjects, Vacancies vacancies, Clock clock) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.runProjects = runProjects;
        this.vacancies = vacancies;
        this.clock = clock;
    }

    public void poll() {
        if (hasWebhooks() || clock.instant().isAfter(nextIdleLook)) {
            sendDue();
            nextIdleLook = clock.instant().plus(BETWEEN_IDLE_LOOKS);
        }
    }

    /** Sends the due messages, with a few retries only. What a command fails to send is left to a service or the next command. */
    public void sendBeforeExit() {
        Retry retry = new Retry(BACKOFF::after, () -> false);
        while (hasWebhooks() && sendDue() && retry.isWithin(RETRIES_OF_A_COMMAND)) {
            retry.awaitNext();
        }
    }

    private boolean hasWebhooks() {
        return !projects.lastValid().settings().webhooks().isEmpty();
    }

    /** Sends the messages that are due, and says whether any has to be tried again. */
    private boolean sendDue() {
        Set<Integer> down = new HashSet<>();
        List<Outbox.Letter> due = warehouse.read(session -> new Outbox(session).due(clock.instant()));
        Set<String> duties = due.stream().map(Notifier::duty).collect(Collectors.toSet());
        vacancies.forgetAllBut(duties);
        nextLook.keySet().retainAll(duties);
        for (Outbox.Letter letter : due) {
            // A webhook that has just failed gets no more messages in this round, so that it cannot hold up the others.
            if (down.contains(letter.webhook())
                    || clock.instant().isBefore(nextLook.getOrDefault(duty(letter), Instant.MIN))) {
                continue;
            }
            Optional<Webhook> webhook = warehouse.read(session -> webhook(letter, session));
            if (webhook.isEmpty()) {
                leave(letter);
            } else if (take(letter) && !dealWith(letter, webhook.get())) {
                down.add(letter.webhook());
            }
        }
        return !down.isEmpty();
    }

    private boolean take(Outbox.Letter letter) {
        return warehouse.transaction(
                session -> new Outbox(session).take(letter, clock.instant().plus(TIMEOUT.multipliedBy(3))));
    }

    private boolean dealWith(Outbox.Letter letter, Webhook webhook) {
        Optional<Trouble> trouble = Optional.empty();
        Optional<Run> run = warehouse.read(session -> new RunHistory(session, clock.instant()).find(letter.runId()));
        if (run.isPresent() && isNews(run.get(), webhook)) {
            trouble = post(run.get(), webhook);
        }
        boolean again = trouble.filter(Trouble::isTransient).isPresent() && !isTooOld(letter);
        trouble.ifPresent(found -> LOG.warn(
                "Run {}: {} {}; {}",
                letter.runId(),
                webhook,
                found.cause(),
                again ? "it will be tried again" : "the message is dropped"));

        warehouse.write(session -> {
            if (again) {
                new Outbox(session).putOff(letter, clock.instant().plus(BACKOFF.after(letter.attempts() + 1)));
            } else {
                new Outbox(session).remove(letter);
            }
        });
        return !again;
    }

    /** Finds the message's webhook, or nothing if the message is not for this process to send. */
    private Optional<Webhook> webhook(Outbox.Letter letter, Session session) {
        QueuedRun queued = new RunQueue(session).get(letter.runId());
        Optional<Project> project;
        if (runProjects.decide(queued, List.of(), session) instanceof RunProjects.Mine mine) {
            project = Optional.of(mine.project());
        } else {
            project = vacancies.isOverdue(duty(letter)) ? runProjects.ifSameProject(queued, session) : Optional.empty();
        }
        return project.flatMap(found -> found.settings().webhooks().stream()
                        .skip(letter.webhook())
                        .findFirst())
                .filter(webhook -> !StoredProject.hasMarker(webhook.url().toString()));
    }

    private void leave(Outbox.Letter letter) {
        vacancies.observe(duty(letter), List.of());
        nextLook.put(duty(letter), clock.instant().plus(vacancies.longestWait()));
        if (vacancies.isOverdue(duty(letter)) && isTooOld(letter)) {
            LOG.warn("Run {}: no service has its webhook any more; the message is dropped", letter.runId());
            warehouse.write(session -> new Outbox(session).remove(letter));
        }
    }

    private boolean isTooOld(Outbox.Letter letter) {
        return !clock.instant().isBefore(letter.finishedAt().plus(GIVE_UP_AFTER));
    }

    /** Names a message. The name includes its attempts, so that the wait starts again whenever another process has tried. */
    private static String duty(Outbox.Letter letter) {
        return letter.runId() + " " + letter.webhook() + " " + letter.attempts();
    }

    /** Says whether the webhook wants to hear of this run. A frequent schedule that keeps failing is reported once an hour. */
    private boolean isNews(Run run, Webhook webhook) {
        return webhook.when().contains(run.status().toString())
                && !(run.status() == Status.FAILED
                        && warehouse.read(session -> new ScheduleStates(session).failedJustBefore(run)));
    }

    private static Optional<Trouble> post(Run run, Webhook webhook) {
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
                    : Optional.of(new Trouble("answered " + status, Http.isRetryable(status)));
        } catch (ExecutionException e) {
            // Only the cause's class is reported, because its message may quote the URL.
            String kind = Objects.requireNonNullElse(e.getCause(), e).getClass().getSimpleName();
            return Optional.of(new Trouble("could not be reached (" + kind + ")", true));
        } catch (TimeoutException e) {
            return Optional.of(new Trouble("did not answer in " + TIMEOUT.toSeconds() + " s", true));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.of(new Trouble("was not waited for", true));
        } finally {
            answer.cancel(true);
        }
    }
}
