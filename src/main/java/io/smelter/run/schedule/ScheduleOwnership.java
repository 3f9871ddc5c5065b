package io.smelter.run.schedule;

import io.smelter.control.queue.ScheduleOwners;
import io.smelter.control.queue.ScheduleOwners.Owner;
import io.smelter.control.queue.ScheduleOwners.Ownership;
import io.smelter.project.Schedule;
import io.smelter.run.dispatch.HeartbeatMonitor;
import io.smelter.run.dispatch.RunProjects;
import io.smelter.run.dispatch.Vacancies;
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
    private final Vacancies vacancies;

    /** By duty, the owner as which this service last had the schedule. */
    private final Map<String, Owner> heldAs = new HashMap<>();

    private final Set<String> held = new HashSet<>();
    private final Set<String> reported = new HashSet<>();

    public ScheduleOwnership(HeartbeatMonitor heartbeatMonitor, Vacancies vacancies) {
        this.heartbeatMonitor = heartbeatMonitor;
        this.vacancies = vacancies;
    }

    boolean acquire(Schedule schedule, Projects.Version version, Session session) {
        ScheduleOwners owners = new ScheduleOwners(session);
        Owner me = new Owner(version.inputs(), RunProjects.tableNames(version.project()));
        Optional<Ownership> before = owners.find(schedule.name());
        Optional<Ownership> after = before.isEmpty()
                ? Optional.of(new Ownership(me, null))
                : succeed(before.get(), me, schedule, version, session);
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
        heartbeatMonitor.fire(Set.copyOf(held));
        vacancies.forgetAllBut(reported);
        return after.isPresent();
    }

    /** The ownership from now on, or nothing if the schedule stays another's. */
    private Optional<Ownership> succeed(
            Ownership current, Owner me, Schedule schedule, Projects.Version version, Session session) {
        Optional<String> difference = difference(current.owner(), version);
        if (difference.isEmpty()) {
            return Optional.of(new Ownership(me, current.former()));
        }
        String duty = duty(schedule);
        boolean ownerIsAlive =
                vacancies.observe(duty, heartbeatMonitor.otherServices(heartbeatMonitor.living(session)));
        boolean isBack = current.former() != null
                && difference(current.former(), version).isEmpty();
        if (isBack
                || heartbeatMonitor.isAlone()
                || (!ownerIsAlive && current.owner().equals(heldAs.get(duty)))) {
            return Optional.of(new Ownership(me, null));
        }
        if (vacancies.isOverdue(duty)) {
            LOG.warn("This service takes over the schedule {}, whose own service is gone", schedule.name());
            return Optional.of(new Ownership(me, current.owner()));
        }
        if (reported.add(duty)) {
            LOG.warn(
                    "The schedule {} is left to another service, since {} is different here. This one fires it once that has been gone for {} s",
                    schedule.name(),
                    difference.get(),
                    vacancies.longestWait().toSeconds());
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
