package io.smelter.source.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class SenderTest {
    private static final Instant NOW = Instant.parse("2026-03-02T10:00:00Z");
    private static final List<String> A_MINUTE_LATER = List.of("Mon, 02 Mar 2026 10:01:00 GMT");

    @Test
    void aRetryAfterDateCountsFromTheAnswersDate() {
        assertThat(waitFor(Map.of("Retry-After", A_MINUTE_LATER, "Date", List.of("Mon, 02 Mar 2026 10:00:50 GMT"))))
                .contains(Duration.ofSeconds(10));
        assertThat(waitFor(Map.of("Retry-After", A_MINUTE_LATER, "Date", List.of("Mon, 02 Mar 2026 10:02:00 GMT"))))
                .isEmpty();
    }

    @Test
    void withoutAValidDateItCountsFromTheLoadsClock() {
        assertThat(waitFor(Map.of("Retry-After", A_MINUTE_LATER))).contains(Duration.ofMinutes(1));
        assertThat(waitFor(Map.of("Retry-After", A_MINUTE_LATER, "Date", List.of("today"))))
                .contains(Duration.ofMinutes(1));
    }

    @Test
    void secondsAreTakenAsGivenAndOtherTextIsIgnored() {
        assertThat(waitFor(Map.of("Retry-After", List.of("7")))).contains(Duration.ofSeconds(7));
        assertThat(waitFor(Map.of("Retry-After", List.of("soon")))).isEmpty();
        assertThat(waitFor(Map.of())).isEmpty();
    }

    private static Optional<Duration> waitFor(Map<String, List<String>> headers) {
        return Sender.retryAfter(HttpHeaders.of(headers, (name, value) -> true), NOW);
    }
}
