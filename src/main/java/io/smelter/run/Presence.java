package io.smelter.run;

import io.smelter.control.Heartbeats;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** This process among those that work in the warehouse. An embedded warehouse has no other, so it needs no heartbeat. */
final class Presence {
    private final Warehouse warehouse;
    private final Heartbeats.Worker me;
    private final Duration deadAfter;
    private final Clock clock;
    private volatile boolean left;
    private Instant lastBeat = Instant.EPOCH;
    private Instant reachableSince = Instant.EPOCH;

    Presence(Warehouse warehouse, boolean isService, Duration deadAfter, Clock clock) {
        this.warehouse = warehouse;
        this.me = new Heartbeats.Worker(
                ProcessHandle.current().pid() + "-"
                        + Long.toHexString(ThreadLocalRandom.current().nextLong()),
                isService);
        this.deadAfter = deadAfter;
        this.clock = clock;
    }

    Heartbeats.Worker me() {
        return me;
    }

    /** Says that this process is alive, if it is time to. */
    synchronized void beat() {
        Instant now = clock.instant();
        if (warehouse.isShared() && !left && now.isAfter(lastBeat.plus(deadAfter.dividedBy(6)))) {
            warehouse.write(session -> new Heartbeats(session, now).beat(me));
            if (!lastBeat.equals(Instant.EPOCH) && now.isAfter(lastBeat.plus(deadAfter.dividedBy(2)))) {
                reachableSince = now;
            }
            lastBeat = now;
        }
    }

    List<Heartbeats.Worker> living(Session session) {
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

    synchronized void leave() {
        left = true;
        if (warehouse.isShared()) {
            warehouse.write(session -> new Heartbeats(session, clock.instant()).leave(me));
        }
    }
}
