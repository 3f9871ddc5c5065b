package io.smelter.run.dispatch;

import static java.util.Objects.requireNonNull;

import io.smelter.control.queue.Heartbeats;
import io.smelter.control.queue.QueuedRun;
import io.smelter.control.queue.StepRepository;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Finds out who will work on each unfinished run: this process, another, or none. */
public final class Attendance {
    sealed interface Takers {}

    /** This process may work on the run. */
    record Me() implements Takers {}

    /** It is left to another process, and keeps its place in the queue. */
    record Others() implements Takers {}

    /** No live process may work on it. It waits for one, and holds up no other run. */
    record Nobody() implements Takers {}

    /** It has waited long enough, and its steps are to fail. */
    record GivenUp(String error) implements Takers {}

    private final RunProjects runProjects;
    private final HeartbeatMonitor heartbeatMonitor;
    private final Vacancies vacancies;

    public Attendance(RunProjects runProjects, HeartbeatMonitor heartbeatMonitor, Vacancies vacancies) {
        this.runProjects = runProjects;
        this.heartbeatMonitor = heartbeatMonitor;
        this.vacancies = vacancies;
    }

    /** Also has the next heartbeat tell the others which of these runs this process may work on. */
    List<DispatchPlan.Open> of(
            List<StepRepository.OpenRun> runs,
            Map<Long, QueuedRun> queuedRuns,
            List<Heartbeats.Worker> living,
            Session session) {
        List<DispatchPlan.Open> open = runs.stream()
                .map(run -> {
                    QueuedRun queued = requireNonNull(queuedRuns.get(run.id()));
                    return new DispatchPlan.Open(run, queued, takers(run, queued, living, session));
                })
                .toList();
        heartbeatMonitor.attendTo(open.stream()
                .filter(each -> each.takers() instanceof Me)
                .map(each -> duty(each.run()))
                .collect(Collectors.toSet()));
        vacancies.forgetAllBut(runs.stream().map(Attendance::duty).collect(Collectors.toSet()));
        runProjects.forgetAllBut(queuedRuns.keySet());
        return open;
    }

    private Takers takers(
            StepRepository.OpenRun run, QueuedRun queued, List<Heartbeats.Worker> living, Session session) {
        Heartbeats.Worker me = heartbeatMonitor.me();
        String command = queued.commandWorker();
        if (command != null && !command.equals(me.id())) {
            return new Others();
        }
        String reason = null;
        if (command != null || me.isService()) {
            if (!(runProjects.of(queued, run, session) instanceof RunProjects.Foreign foreign)) {
                return new Me();
            }
            reason = foreign.reason();
        }
        List<Heartbeats.Worker> services = heartbeatMonitor.otherServices(living);
        vacancies.observe(duty(run), services);
        if (!services.isEmpty() && vacancies.mayBeAttended(duty(run))) {
            return new Others();
        }
        return reason != null && vacancies.isOverdue(duty(run))
                ? new GivenUp("For " + vacancies.longestWait().toSeconds()
                        + " s no live service had the project and the inputs that the run was queued with. In this service, "
                        + reason + " Start the run again where it belongs.")
                : new Nobody();
    }

    private static String duty(StepRepository.OpenRun run) {
        return "run " + run.id();
    }
}
