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

/**
 * Writes this process's heartbeat, and reads which processes are alive. An embedded warehouse admits one process only,
 * so it needs no heartbeat.
 */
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

    /** Has the next heartbeat announce that this process may work on these runs. */
    void announceRuns(Set<String> duties) {
        runs = duties;
    }

    /** Has the next heartbeat announce that this process fires these schedules. */
    public void announceSchedules(Set<String> duties) {
        schedules = duties;
    }

    /** Says whether no other process can be in the warehouse while this one is. */
    public boolean isOnlyProcess() {
        return !warehouse.isShared();
    }

    public List<Heartbeats.Worker> otherServices(List<Heartbeats.Worker> liveWorkers) {
        return liveWorkers.stream()
                .filter(worker -> worker.isService() && !worker.id().equals(me.id()))
                .toList();
    }

    /** Writes a heartbeat, if one is due. */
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

    public List<Heartbeats.Worker> liveWorkers(Session session) {
        List<Heartbeats.Worker> liveWorkers = new ArrayList<>();
        if (warehouse.isShared()) {
            liveWorkers.addAll(new Heartbeats(session, clock.instant()).seenWithin(timeout()));
        }
        if (!left) {
            liveWorkers.add(me);
        }
        return liveWorkers;
    }

    /**
     * Gives the age at which a heartbeat counts as dead. No process can write one while the database is unreachable, so
     * just after an outage the others get time to report back.
     */
    private synchronized Duration timeout() {
        Instant now = clock.instant();
        boolean justReconnected =
                now.isBefore(reachableSince.plus(deadAfter)) || now.isAfter(lastBeat.plus(deadAfter.dividedBy(2)));
        return justReconnected ? Duration.ofDays(1) : deadAfter;
    }

    public synchronized void leave() {
        left = true;
        if (warehouse.isShared()) {
            warehouse.write(session -> new Heartbeats(session, clock.instant()).leave(me));
        }
    }
}
