package io.smelter.api.resource;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.error.RequestException;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ArgumentsTest {

    @ParameterizedTest
    @CsvSource({"200ms, PT0.2S", "0s, PT0S", "90s, PT90S", "30m, PT30M", "24h, PT24H"})
    void aWaitIsSpeltAsADefinitionsTimesAreOrInMilliseconds(String text, Duration time) {
        assertThat(Arguments.timeToWait(text)).contains(time);
    }

    @ParameterizedTest
    @ValueSource(strings = {"soon", "30", "-1s", "25h", "2d", "86400001ms"})
    void anyOtherWaitAndOneOfMoreThanADayIsRefused(String text) {
        assertThatThrownBy(() -> Arguments.timeToWait(text))
                .isInstanceOf(RequestException.class)
                .hasMessageContaining("such as 90s");
    }

    @ParameterizedTest
    @ValueSource(strings = {"skipped", "unchanged"})
    void runsCannotBeListedByAStatusThatOnlyStepsHave(String status) {
        assertThatThrownBy(() -> Arguments.runStatus(status)).hasMessageContaining("Unknown status");
    }
}
