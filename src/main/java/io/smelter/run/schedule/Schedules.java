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
 * Starts the project's schedules. How far each has fired commits with the run that it queued, so a firing happens once
 * however many replicas there are, and all that were missed come to one.
 */
public final class Schedules {
    /** How often a schedule that is another service's is looked at. */
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(2);

    private final Projects projects;
    private final Dispatcher dispatcher;
    private final RunSubmitter submitter;
    private final ScheduleOwnership ownership;
    private final LongPredicate seemsUnfinished;
    private final Clock clock;
    private final Map<Schedule, Instant> notBefore = new HashMap<>();
    private final Map<Schedule, Long> awaitedRun = new HashMap<>();
    private @Nullable StoredProject lastVersion;

    /** {@code seemsUnfinished} goes by the last look at the board, so that waiting for a run costs no query. */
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

    /** Says whether it queued anything. */
    public boolean fireDue() {
        StoredProject version = projects.versions().get(0).stored();
        if (!version.equals(lastVersion)) {
            // An edit may have changed whose the schedules are.
            lastVersion = version;
            notBefore.clear();
        }
        if (projects.lastValid().settings().schedules().stream().noneMatch(this::mayBeDue)) {
            return false;
        }
        Optional<ProjectException> broken = projects.look();
        Project project = projects.lastValid();
        awaitedRun.keySet().retainAll(project.settings().schedules());
        boolean queued = false;
        for (Schedule schedule : project.settings().schedules()) {
            queued |= mayBeDue(schedule) && dispatcher.exclusively(session -> fire(schedule, project, broken, session));
        }
        return queued;
    }

    private boolean mayBeDue(Schedule schedule) {
        Long awaited = awaitedRun.get(schedule);
        return !clock.instant().isBefore(notBefore.getOrDefault(schedule, Instant.MIN))
                && (awaited == null || !seemsUnfinished.test(awaited));
    }

    private boolean fire(Schedule schedule, Project project, Optional<ProjectException> broken, Session session) {
        ScheduleStates states = new ScheduleStates(session);
        Instant now = clock.instant();
        if (!ownership.acquire(schedule, projects.versionOf(project), session)) {
            notBefore.put(schedule, now.plus(BETWEEN_LOOKS));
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
        // The older files are not what the user wants loaded, and a run that silently never starts wakes nobody.
        new RunQueue(session)
                .add(
                        broken.map(e -> run.refused("The project is invalid. " + e.getMessage()))
                                .orElse(run),
                        now);
        states.fired(schedule, now);
        return true;
    }
}
