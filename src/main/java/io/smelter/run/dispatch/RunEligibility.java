package io.smelter.run.dispatch;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

import io.smelter.control.queue.Heartbeats;
import io.smelter.control.queue.QueuedRun;
import io.smelter.control.queue.StepRepository;
import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Decides which process may work on each unfinished run.
 *
 * <p>A command's run is that command's alone. A service may work on any other run whose project and inputs match its
 * own. If they do not match, the run is left to another service whose heartbeat names it, or may be about to. A run
 * that no service has named for the whole of {@link UnownedTimer#maxWait} times out.
 */
public final class RunEligibility {
    sealed interface Eligible {}

    /** This process may work on the run. */
    record ThisProcess() implements Eligible {}

    /** The run is left to another process, and keeps its place in the queue. */
    record OtherProcess() implements Eligible {}

    /** No live process may work on the run. It waits for one, and blocks no other run. */
    record NoProcess() implements Eligible {}

    /** The run has waited too long for a process, and its steps are to fail. */
    record TimedOut(CodedMessage error) implements Eligible {}

    private final RunProjects runProjects;
    private final HeartbeatMonitor heartbeatMonitor;
    private final UnownedTimer unownedTimer;

    public RunEligibility(RunProjects runProjects, HeartbeatMonitor heartbeatMonitor, UnownedTimer unownedTimer) {
        this.runProjects = runProjects;
        this.heartbeatMonitor = heartbeatMonitor;
        this.unownedTimer = unownedTimer;
    }

    /** Decides for each run, and has the next heartbeat announce those that this process may work on. */
    List<DispatchPlan.Open> of(
            List<StepRepository.OpenRun> runs,
            Map<Long, QueuedRun> queuedRuns,
            List<Heartbeats.Worker> liveWorkers,
            Session session) {
        List<DispatchPlan.Open> open = runs.stream()
                .map(run -> {
                    QueuedRun queued = requireNonNull(queuedRuns.get(run.id()));
                    return new DispatchPlan.Open(run, queued, eligible(run, queued, liveWorkers, session));
                })
                .toList();
        heartbeatMonitor.announceRuns(open.stream()
                .filter(each -> each.eligible() instanceof ThisProcess)
                .map(each -> duty(each.run()))
                .collect(Collectors.toSet()));
        unownedTimer.forgetAllBut(runs.stream().map(RunEligibility::duty).collect(Collectors.toSet()));
        runProjects.forgetAllBut(queuedRuns.keySet());
        return open;
    }

    private Eligible eligible(
            StepRepository.OpenRun run, QueuedRun queued, List<Heartbeats.Worker> liveWorkers, Session session) {
        Heartbeats.Worker me = heartbeatMonitor.me();
        String command = queued.commandWorker();
        if (command != null && !command.equals(me.id())) {
            return new OtherProcess();
        }
        String reason = null;
        if (command != null || me.isService()) {
            if (!(runProjects.of(queued, run, session) instanceof RunProjects.Foreign foreign)) {
                return new ThisProcess();
            }
            reason = foreign.reason();
        }
        List<Heartbeats.Worker> services = heartbeatMonitor.otherServices(liveWorkers);
        unownedTimer.observe(duty(run), services);
        if (!services.isEmpty() && unownedTimer.mayHaveOwner(duty(run))) {
            return new OtherProcess();
        }
        return reason != null && unownedTimer.isOverdue(duty(run))
                ? new TimedOut(ErrorCode.NO_WORKER.with(
                        "For {} s no live service had the project and the inputs that the run was queued with. In this service, {} Start the run again on a service that has them.",
                        unownedTimer.maxWait().toSeconds(),
                        safe(reason)))
                : new NoProcess();
    }

    private static String duty(StepRepository.OpenRun run) {
        return "run " + run.id();
    }
}
