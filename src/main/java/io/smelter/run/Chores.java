package io.smelter.run;

import io.smelter.control.Expiry;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** What is done beside the loads: schedules, webhooks and expiry. */
final class Chores {
    private static final Duration SCHEDULES = Duration.ofMillis(250);
    private static final Duration WEBHOOKS = Duration.ofSeconds(1);
    private static final Duration EDITS = Duration.ofSeconds(5);
    private static final Duration EXPIRY = Duration.ofHours(1);
    private static final int TRIES_OF_A_COMMAND = 3;

    private final Warehouse warehouse;
    private final Projects projects;
    private final Dispatcher dispatcher;
    private final Notifier notifier;
    private final Clock clock;
    private Instant nextExpiry = Instant.MIN;

    Chores(Warehouse warehouse, Projects projects, Dispatcher dispatcher, Clock clock) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.dispatcher = dispatcher;
        this.notifier = new Notifier(warehouse, projects, clock);
        this.clock = clock;
    }

    void startForService(Ticker ticker, Runnable fireSchedules) {
        ticker.repeat("schedules", SCHEDULES, fireSchedules);
        ticker.repeat("webhooks", WEBHOOKS, notifier::sendDue);
        ticker.repeat("upkeep", EDITS, () -> {
            // An edit that is half done may have lost its keep_runs.
            if (projects.look().isEmpty() && clock.instant().isAfter(nextExpiry)) {
                expire();
                nextExpiry = clock.instant().plus(EXPIRY);
            }
        });
    }

    /** A command cannot stay for long. What it fails to send is left to a service, or to the next command. */
    void finishCommand() {
        if (!projects.lastValid().settings().webhooks().isEmpty()) {
            for (int tries = 1; notifier.sendDue() && tries < TRIES_OF_A_COMMAND; tries++) {
                LockSupport.parkNanos(Duration.ofMillis(tries * 1100L).toNanos());
            }
        }
        expire();
    }

    private void expire() {
        Instant before = clock.instant().minus(projects.lastValid().settings().keepRuns());
        while (true) {
            List<Long> runs = warehouse.read(session -> new Expiry(session).find(before));
            if (runs.isEmpty()) {
                return;
            }
            dispatcher.exclusively(session -> {
                new Expiry(session).remove(runs);
                return true;
            });
        }
    }
}
