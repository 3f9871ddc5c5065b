package io.smelter.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RetryTest {
    @Test
    void twoRetriesMakeThreeAttemptsWithADelayAfterTheFirstTwo() {
        List<Integer> delayedAfter = new ArrayList<>();
        Retry retry = new Retry(
                attempt -> {
                    delayedAfter.add(attempt);
                    return Duration.ofMillis(60);
                },
                () -> false);
        long start = System.nanoTime();

        while (retry.isWithin(2)) {
            retry.awaitNext();
        }

        assertThat(retry.attempt()).isEqualTo(3);
        assertThat(delayedAfter).containsExactly(1, 2);
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(120));
    }

    @Test
    void aCancelEndsAWaitThatHasBegun() {
        AtomicInteger checks = new AtomicInteger();

        new Retry(attempt -> Duration.ofDays(1), () -> checks.incrementAndGet() == 2).awaitNext();

        assertThat(checks).hasValue(2);
    }

    @Test
    void aCancelThatThrowsReachesTheCaller() {
        Retry retry = new Retry(attempt -> Duration.ofDays(1), () -> {
            throw new Failure(ErrorCode.CANCELLED, "Stopped.");
        });

        assertThatThrownBy(retry::awaitNext).hasMessage("Stopped.");
    }
}
