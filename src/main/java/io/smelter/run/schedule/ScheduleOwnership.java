package io.smelter.run.schedule;

import io.smelter.control.queue.ScheduleOwners;
import io.smelter.control.queue.ScheduleOwners.Owner;
import io.smelter.control.queue.ScheduleOwners.Ownership;
import io.smelter.project.Schedule;
import io.smelter.run.dispatch.HeartbeatMonitor;
import io.smelter.run.dispatch.RunProjects;
import io.smelter.run.dispatch.UnownedTimer;
import io.smelter.run.plan.Projects;
import io.smelter.warehouse.Session;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether this service may fire a schedule, so that one with another project or other inputs neither fires it
 * nor counts a firing as done.
 *
 * <p>A schedule belongs to the first service that has it, and to all that read the same inputs. Any other takes it over
 * only once no owner has been alive for the whole wait, which is how a schedule follows a move of the data folder or of
 * a server. An owner that was only away gets it back. There is no wait where an edit has changed the owner's own
 * addresses, or where the warehouse admits one process only.
 */
public final class ScheduleOwnership {
    private static final Logger LOG = LoggerFactory.getLogger(ScheduleOwnership.class);

    private final HeartbeatMonitor heartbeatMonitor;
    private final UnownedTimer unownedTimer;

    /** The identity under which this service last owned each schedule, by duty. */
    private final Map<String, Owner> heldAs = new HashMap<>();

    private final Set<String> held = new HashSet<>();
    private final Set<String> reported = new HashSet<>();

    public ScheduleOwnership(HeartbeatMonitor heartbeatMonitor, UnownedTimer unownedTimer) {
        this.heartbeatMonitor = heartbeatMonitor;
        this.unownedTimer = unownedTimer;
    }

    boolean acquire(Schedule schedule, Projects.Version version, Session session) {
        ScheduleOwners owners = new ScheduleOwners(session);
        Owner me = new Owner(version.inputs(), RunProjects.tableNames(version.project()));
        Optional<Ownership> before = owners.find(schedule.name());
        Optional<Ownership> after = before.isEmpty()
                ? Optional.of(new Ownership(me, null))
                : nextOwnership(before.get(), me, schedule, version, session);
        if (after.isPresent()) {
            if (!after.equals(before)) {
                owners.set(schedule.name(), after.get());
            }
            heldAs.put(duty(schedule), me);
            held.add(duty(schedule));
            reported.remove(duty(schedule));
        } else {
            held.remove(duty(schedule));
        }
        held.retainAll(version.project().settings().schedules().stream()
                .map(ScheduleOwnership::duty)
                .collect(Collectors.toSet()));
        heartbeatMonitor.announceSchedules(Set.copyOf(held));
        unownedTimer.forgetAllBut(reported);
        return after.isPresent();
    }

    /** Gives the ownership from now on, or nothing if the schedule stays with another service. */
    private Optional<Ownership> nextOwnership(
            Ownership current, Owner me, Schedule schedule, Projects.Version version, Session session) {
        Optional<String> difference = difference(current.owner(), version);
        if (difference.isEmpty()) {
            return Optional.of(new Ownership(me, current.former()));
        }
        String duty = duty(schedule);
        boolean ownerIsAlive =
                unownedTimer.observe(duty, heartbeatMonitor.otherServices(heartbeatMonitor.liveWorkers(session)));
        boolean isFormerOwner = current.former() != null
                && difference(current.former(), version).isEmpty();
        if (isFormerOwner
                || heartbeatMonitor.isOnlyProcess()
                || (!ownerIsAlive && current.owner().equals(heldAs.get(duty)))) {
            return Optional.of(new Ownership(me, null));
        }
        if (unownedTimer.isOverdue(duty)) {
            LOG.warn("This service takes over the schedule {}, whose owner is gone", schedule.name());
            return Optional.of(new Ownership(me, current.owner()));
        }
        if (reported.add(duty)) {
            LOG.warn(
                    "The schedule {} is left to another service, since {} is different here. This service takes it over once the other has been gone for {} s",
                    schedule.name(),
                    difference.get(),
                    unownedTimer.maxWait().toSeconds());
        }
        return Optional.empty();
    }

    private static Optional<String> difference(Owner owner, Projects.Version version) {
        return RunProjects.isVersionOf(owner.tables(), version.project())
                ? owner.inputs().differenceFrom(version.inputs())
                : Optional.of("the project");
    }

    private static String duty(Schedule schedule) {
        return "schedule " + schedule.name();
    }
}
