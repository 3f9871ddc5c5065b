package io.smelter.run.schedule;

import io.smelter.control.Origin;
import io.smelter.control.queue.RunQueue;
import io.smelter.control.queue.ScheduleStates;
import io.smelter.project.ProjectException;
import io.smelter.project.Schedule;
import io.smelter.project.graph.Project;
import io.smelter.project.read.StoredProject;
import io.smelter.run.dispatch.Dispatcher;
import io.smelter.run.dispatch.RunSubmitter;
import io.smelter.run.plan.Plan;
import io.smelter.run.plan.Projects;
import io.smelter.warehouse.Session;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Queues the runs of the project's schedules. The time up to which a schedule has fired commits with the run that it
 * queued, so each firing happens once however many replicas there are, and all missed firings become one run.
 */
public final class Schedules {
    /** How often to check again a schedule that another service owns. */
    private static final Duration OWNERSHIP_CHECK_INTERVAL = Duration.ofSeconds(2);

    private final Projects projects;
    private final Dispatcher dispatcher;
    private final RunSubmitter submitter;
    private final ScheduleOwnership ownership;
    private final LongPredicate seemsUnfinished;
    private final Clock clock;
    private final Map<Schedule, Instant> notBefore = new HashMap<>();
    private final Map<Schedule, Long> awaitedRun = new HashMap<>();
    private @Nullable StoredProject lastVersion;

    /** {@code seemsUnfinished} answers from the dispatcher's last read, so that waiting for a run costs no query. */
    public Schedules(
            Projects projects,
            Dispatcher dispatcher,
            RunSubmitter submitter,
            ScheduleOwnership ownership,
            LongPredicate seemsUnfinished,
            Clock clock) {
        this.projects = projects;
        this.dispatcher = dispatcher;
        this.submitter = submitter;
        this.ownership = ownership;
        this.seemsUnfinished = seemsUnfinished;
        this.clock = clock;
    }

    /** Queues a run for each schedule that is due, and says whether there was any. */
    public boolean fireDue() {
        StoredProject version = projects.versions().get(0).stored();
        if (!version.equals(lastVersion)) {
            // An edit may have changed which service owns the schedules.
            lastVersion = version;
            notBefore.clear();
        }
        if (projects.lastValid().settings().schedules().stream().noneMatch(this::mayBeDue)) {
            return false;
        }
        Optional<ProjectException> invalid = projects.refresh();
        Project project = projects.lastValid();
        awaitedRun.keySet().retainAll(project.settings().schedules());
        boolean queued = false;
        for (Schedule schedule : project.settings().schedules()) {
            queued |=
                    mayBeDue(schedule) && dispatcher.exclusively(session -> fire(schedule, project, invalid, session));
        }
        return queued;
    }

    private boolean mayBeDue(Schedule schedule) {
        Long awaited = awaitedRun.get(schedule);
        return !clock.instant().isBefore(notBefore.getOrDefault(schedule, Instant.MIN))
                && (awaited == null || !seemsUnfinished.test(awaited));
    }

    private boolean fire(Schedule schedule, Project project, Optional<ProjectException> invalid, Session session) {
        ScheduleStates states = new ScheduleStates(session);
        Instant now = clock.instant();
        if (!ownership.acquire(schedule, projects.versionOf(project), session)) {
            notBefore.put(schedule, now.plus(OWNERSHIP_CHECK_INTERVAL));
            return false;
        }
        Optional<Instant> firedUntil = states.firedUntil(schedule);
        if (firedUntil.isEmpty()) {
            states.begin(schedule, now);
            return false;
        }
        Instant due = schedule.timing().next(firedUntil.get());
        notBefore.put(schedule, due);
        if (now.isBefore(due)) {
            return false;
        }
        Optional<ScheduleStates.LastRun> unfinished =
                states.lastRun(schedule.name()).filter(run -> !run.status().isFinished());
        if (unfinished.isPresent()) {
            awaitedRun.put(schedule, unfinished.get().id());
            return false;
        }
        // A firing that had to wait until after midnight keeps its own day.
        Instant moment = schedule.timing().next(due).isAfter(now) ? due : now;
        RunQueue.NewRun run =
                submitter.newRun(Plan.of(project, schedule, moment), Origin.schedule(schedule.name()), null);
        // An invalid project gets a failed run. Its last valid version is not what the user wants loaded, and a run
        // that never starts would alert nobody.
        new RunQueue(session)
                .add(
                        invalid.map(e -> run.refused("The project is invalid. " + e.getMessage()))
                                .orElse(run),
                        now);
        states.fired(schedule, now);
        return true;
    }
}
