package io.smelter.run.dispatch;

import io.smelter.control.queue.Heartbeats;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Times how long a duty that is not this process's has had no live process. The time counts from when this process
 * first saw that, so one that starts after an outage leaves the rightful service the whole wait to come back.
 */
public final class Vacancies {
    /** The wait, as a multiple of the silence after which a process is taken for dead. */
    private static final int PATIENCE = 10;

    private final Duration deadAfter;
    private final Clock clock;
    private final Map<String, Instant> since = new HashMap<>();

    public Vacancies(Duration deadAfter, Clock clock) {
        this.deadAfter = deadAfter;
        this.clock = clock;
    }

    public Duration longestWait() {
        return deadAfter.multipliedBy(PATIENCE);
    }

    /** Notes whether any of these has the duty, and says so. */
    public boolean observe(String duty, List<Heartbeats.Worker> others) {
        if (others.stream().anyMatch(worker -> worker.duties().contains(duty))) {
            since.remove(duty);
            return true;
        }
        since.putIfAbsent(duty, clock.instant());
        return false;
    }

    /** Whether a live process may have the duty, and not have said so yet. */
    boolean mayBeAttended(String duty) {
        return vacantFor(duty).compareTo(deadAfter) < 0;
    }

    public boolean isOverdue(String duty) {
        return vacantFor(duty).compareTo(longestWait()) >= 0;
    }

    private Duration vacantFor(String duty) {
        Instant now = clock.instant();
        return Duration.between(since.getOrDefault(duty, now), now);
    }

    public void forgetAllBut(Collection<String> duties) {
        since.keySet().retainAll(duties);
    }
}
