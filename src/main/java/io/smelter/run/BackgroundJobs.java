package io.smelter.run;

import io.smelter.control.maintenance.Expiry;
import io.smelter.run.dispatch.Dispatcher;
import io.smelter.run.dispatch.RunProjects;
import io.smelter.run.notify.Notifier;
import io.smelter.run.plan.Projects;
import io.smelter.run.worker.BackgroundThreads;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Runs the jobs that are not loads: schedules, webhooks and the expiry of old runs. */
final class BackgroundJobs {
    private static final Duration SCHEDULES = Duration.ofMillis(250);
    private static final Duration WEBHOOKS = Duration.ofSeconds(1);
    private static final Duration PROJECT_CHECK = Duration.ofSeconds(5);
    private static final Duration EXPIRY = Duration.ofHours(1);

    private final Warehouse warehouse;
    private final Projects projects;
    private final Dispatcher dispatcher;
    private final Notifier notifier;
    private final Clock clock;
    private Instant nextExpiry = Instant.MIN;

    BackgroundJobs(Warehouse warehouse, Projects projects, Dispatcher dispatcher, Notifier notifier, Clock clock) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.dispatcher = dispatcher;
        this.notifier = notifier;
        this.clock = clock;
    }

    void startForService(BackgroundThreads backgroundThreads, Runnable fireSchedules) {
        backgroundThreads.repeat("schedules", SCHEDULES, fireSchedules);
        backgroundThreads.repeat("webhooks", WEBHOOKS, notifier::poll);
        backgroundThreads.repeat("upkeep", PROJECT_CHECK, () -> {
            // Nothing expires while the project is invalid, because an unfinished edit may have removed keep_runs.
            if (projects.refresh().isEmpty() && clock.instant().isAfter(nextExpiry)) {
                expire();
                nextExpiry = clock.instant().plus(EXPIRY);
            }
        });
    }

    void finishCommand() {
        notifier.sendBeforeExit();
        expire();
    }

    private void expire() {
        Projects.Version own = projects.versions().get(0);
        while (true) {
            List<Long> runs = warehouse.read(session -> {
                warehouse.allowLong(session);
                return new Expiry(session)
                        .find(
                                clock.instant(),
                                own.project().settings().keepRuns(),
                                own.inputs(),
                                tables -> RunProjects.isVersionOf(tables, own.project()));
            });
            if (runs.isEmpty()) {
                return;
            }
            dispatcher.exclusively(session -> {
                warehouse.allowLong(session);
                new Expiry(session).remove(runs);
                return true;
            });
        }
    }
}
