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
 * Times how long a duty has had no live process. A duty is a run, a schedule or a notification that this process cannot
 * handle itself.
 *
 * <p>The time counts from when this process first saw the duty unowned, so a service that starts after an outage gives
 * the owner the whole wait to come back.
 */
public final class UnownedTimer {
    /** The longest wait, as a multiple of the heartbeat timeout. */
    private static final int WAIT_FACTOR = 10;

    private final Duration deadAfter;
    private final Clock clock;
    private final Map<String, Instant> since = new HashMap<>();

    public UnownedTimer(Duration deadAfter, Clock clock) {
        this.deadAfter = deadAfter;
        this.clock = clock;
    }

    public Duration maxWait() {
        return deadAfter.multipliedBy(WAIT_FACTOR);
    }

    /** Says whether any of these processes has the duty, and stops or starts its timer accordingly. */
    public boolean observe(String duty, List<Heartbeats.Worker> others) {
        if (others.stream().anyMatch(worker -> worker.duties().contains(duty))) {
            since.remove(duty);
            return true;
        }
        since.putIfAbsent(duty, clock.instant());
        return false;
    }

    /** Says whether a live process may have the duty, perhaps without having announced it yet. */
    boolean mayHaveOwner(String duty) {
        return unownedFor(duty).compareTo(deadAfter) < 0;
    }

    public boolean isOverdue(String duty) {
        return unownedFor(duty).compareTo(maxWait()) >= 0;
    }

    private Duration unownedFor(String duty) {
        Instant now = clock.instant();
        return Duration.between(since.getOrDefault(duty, now), now);
    }

    public void forgetAllBut(Collection<String> duties) {
        since.keySet().retainAll(duties);
    }
}
