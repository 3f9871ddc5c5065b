package io.smelter.testing;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that a test can put forward. It keeps running, so that timeouts and heartbeats still work. */
public final class SettableClock implements InstantSource {
    private final Clock system = Clock.tickMillis(ZoneOffset.UTC);
    private final AtomicLong millisAhead = new AtomicLong();

    public void advance(Duration by) {
        millisAhead.addAndGet(by.toMillis());
    }

    @Override
    public Instant instant() {
        return system.instant().plusMillis(millisAhead.get());
    }
}
