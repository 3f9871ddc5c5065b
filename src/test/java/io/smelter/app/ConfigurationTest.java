package io.smelter.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigurationTest {
    @Test
    void aFlagOutranksItsVariableAndABlankVariableIsUnset() {
        Options options = Options.of(
                "flag",
                null,
                null,
                Map.of(
                        "SMELTER_PROJECT",
                        "variable",
                        "SMELTER_DATA",
                        "a,b\\${c}",
                        "SMELTER_WAREHOUSE",
                        " ",
                        "SMELTER_WORKERS",
                        "",
                        "SMELTER_MAX_PUSH_MB",
                        "7",
                        "SMELTER_DEAD_AFTER_SECONDS",
                        "9",
                        "SMELTER_DRAIN_SECONDS",
                        "0",
                        "SMELTER_SCHEDULES",
                        "OFF",
                        "SMELTER_DUCKDB_MEMORY",
                        "1GB",
                        "SMELTER_PORT",
                        "tcp://127.0.0.1:8080"));

        assertThat(options.project()).isEqualTo(Path.of("flag"));
        assertThat(options.data()).isEqualTo(Path.of("a,b\\${c}"));
        assertThat(options.warehouse().toString()).endsWith("warehouse.duckdb");
        assertThat(options.configuration())
                .extracting(
                        Configuration::workers,
                        Configuration::maxQueue,
                        Configuration::maxPushMb,
                        Configuration::deadAfterSeconds,
                        Configuration::drainSeconds,
                        Configuration::schedules,
                        Configuration::duckdbMemory)
                .containsExactly(4, 200, 7, 9, 0, false, Optional.of("1GB"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        SMELTER_WORKERS       | 0     | a whole number from 1 to 9999
        SMELTER_MAX_PUSH_MB   | 10000 | a whole number from 1 to 9999
        SMELTER_DRAIN_SECONDS | 20s   | a whole number from 0 to 9999
        SMELTER_SCHEDULES     | false | on or off
        SMELTER_DUCKDB_MEMORY | lots  | a size such as 512MB or 2GB
        """)
    void aMalformedVariableIsRefusedByName(String variable, String value, String expected) {
        assertThatThrownBy(() -> Options.of(null, null, null, Map.of(variable, value)))
                .isInstanceOfSatisfying(
                        Failure.class, failure -> assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_SETTING))
                .hasMessage(variable + " must be " + expected + ", not '" + value + "'.");
    }
}
