package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ClockTest extends EngineSuite {
    @Test
    void runsAndStepsAreStampedByTheClockThatSmelterWasGiven() {
        sandbox.project("gold/t.sql", "select 1 as n").load();
        sandbox.clock().advance(Duration.ofDays(3));
        Instant before = sandbox.clock().instant();

        Run run = sandbox.load();

        assertThat(run.queuedAt()).isBetween(before, sandbox.clock().instant());
        assertThat(step(run, "gold.t").finishedAt())
                .isBetween(before, sandbox.clock().instant());
    }
}
