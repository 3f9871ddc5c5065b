package io.smelter.run.dispatch;

import io.smelter.control.queue.Heartbeats;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;

/** This process among those that work in the warehouse. An embedded warehouse has no other, so it needs no heartbeat. */
public final class HeartbeatMonitor {
    private final Warehouse warehouse;
    private final Heartbeats.Worker me;
    private final Duration deadAfter;
    private final Clock clock;
    private volatile boolean left;
    private volatile Set<String> runs = Set.of();
    private volatile Set<String> schedules = Set.of();
    private Instant lastBeat = Instant.EPOCH;
    private Instant reachableSince = Instant.EPOCH;

    public HeartbeatMonitor(Warehouse warehouse, boolean isService, Duration deadAfter, Clock clock) {
        this.warehouse = warehouse;
        this.me = new Heartbeats.Worker(
                ProcessHandle.current().pid() + "-"
                        + Long.toHexString(ThreadLocalRandom.current().nextLong()),
                isService,
                Set.of());
        this.deadAfter = deadAfter;
        this.clock = clock;
    }

    public Heartbeats.Worker me() {
        return me;
    }

    /** The next beat tells the others that this process may work on these runs. */
    void attendTo(Set<String> duties) {
        runs = duties;
    }

    /** The next beat tells the others that this process fires these schedules. */
    public void fire(Set<String> duties) {
        schedules = duties;
    }

    /** Whether no other process can be in the warehouse while this one is. */
    public boolean isAlone() {
        return !warehouse.isShared();
    }

    public List<Heartbeats.Worker> otherServices(List<Heartbeats.Worker> living) {
        return living.stream()
                .filter(worker -> worker.isService() && !worker.id().equals(me.id()))
                .toList();
    }

    /** Says that this process is alive, if it is time to. */
    public synchronized void beat() {
        Instant now = clock.instant();
        if (warehouse.isShared() && !left && now.isAfter(lastBeat.plus(deadAfter.dividedBy(6)))) {
            Set<String> duties = new TreeSet<>(runs);
            duties.addAll(schedules);
            warehouse.write(session ->
                    new Heartbeats(session, now).beat(new Heartbeats.Worker(me.id(), me.isService(), duties)));
            if (!lastBeat.equals(Instant.EPOCH) && now.isAfter(lastBeat.plus(deadAfter.dividedBy(2)))) {
                reachableSince = now;
            }
            lastBeat = now;
        }
    }

    public List<Heartbeats.Worker> living(Session session) {
        List<Heartbeats.Worker> living = new ArrayList<>();
        if (warehouse.isShared()) {
            living.addAll(new Heartbeats(session, clock.instant()).heardWithin(patience()));
        }
        if (!left) {
            living.add(me);
        }
        return living;
    }

    /** While the database was out of reach nobody could be heard, so the others get time to report back. */
    private synchronized Duration patience() {
        Instant now = clock.instant();
        boolean justBack =
                now.isBefore(reachableSince.plus(deadAfter)) || now.isAfter(lastBeat.plus(deadAfter.dividedBy(2)));
        return justBack ? Duration.ofDays(1) : deadAfter;
    }

    public synchronized void leave() {
        left = true;
        if (warehouse.isShared()) {
            warehouse.write(session -> new Heartbeats(session, clock.instant()).leave(me));
        }
    }
}
