package io.smelter.api.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.error.Failure;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListenerConfigTest {
    private static final String SECRET = "hunter2-0123456789";

    @Test
    void itIsLoopbackUnlessToldOtherwiseAndFlagsOutrankVariables() {
        assertThat(ListenerConfig.of(null, null, Map.of("SMELTER_PORT", "0", "SMELTER_HOST", " "))
                        .host())
                .isEqualTo("127.0.0.1");
        assertThat(ListenerConfig.of("localhost", 0, Map.of("SMELTER_HOST", "0.0.0.0", "SMELTER_PORT", "x"))
                        .address()
                        .isLoopbackAddress())
                .isTrue();
    }

    @Test
    void beyondLoopbackItNeedsTokens() {
        assertThatThrownBy(() -> ListenerConfig.of("0.0.0.0", 0, Map.of())).hasMessageContaining("Set SMELTER_TOKENS");
        assertThatThrownBy(() -> ListenerConfig.of(null, 0, Map.of("SMELTER_HOST", "0.0.0.0", "SMELTER_TOKENS", "\n")))
                .hasMessageContaining("Set SMELTER_TOKENS");
        assertThat(ListenerConfig.of("0.0.0.0", 0, Map.of("SMELTER_TOKENS", "a:data:" + SECRET))
                        .host())
                .isEqualTo("0.0.0.0");
    }

    @Test
    void thePortThatKubernetesSetsIsExplained() {
        assertThatThrownBy(() -> ListenerConfig.of(null, null, Map.of("SMELTER_PORT", "tcp://127.0.0.1:8080")))
                .hasMessageContaining("enableServiceLinks");
    }

    @Test
    void tokensAreReadAsPeopleWriteThem() {
        Tokens tokens = Tokens.parse(
                " ci:Operator:%s:a=, \r\nci:operator:%<s-next\nann@x.org : data : %<s,\n".formatted(SECRET));

        assertThat(tokens.callerOf(SECRET + ":a=")).contains(new Caller("ci", Role.OPERATOR));
        assertThat(tokens.callerOf(SECRET + "-next")).contains(new Caller("ci", Role.OPERATOR));
        assertThat(tokens.callerOf(SECRET)).contains(new Caller("ann@x.org", Role.DATA));
        assertThat(tokens.callerOf(SECRET + "-")).isEmpty();
        assertThat(tokens.callerOf(SECRET.substring(1))).isEmpty();
        assertThat(tokens.callerOf("")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            $                      | Entry 1 of SMELTER_TOKENS is not name:role:secret
            ,                      | is empty
            a:$                    | is not name:role:secret
            a:data:$,$             | Entry 2
            a:$:data               | unknown role
            $:admin:x              | unknown role
            :data:$                | needs a name
            a b:data:$             | needs a name
            a:data:hunter2         | 16 to 512 characters
            a:data:                | 16 to 512 characters
            a:data:$ b:viewer:$2   | Separate entries with commas
            a:data:$;b:viewer:$2   | Separate entries with commas
            a:data:$,b:viewer:$    | same secret as entry 1
            """)
    void aMalformedSettingIsRefusedWithoutItsSecret(String setting, String cause) {
        assertThatThrownBy(() -> Tokens.parse(setting.replace("$", SECRET)))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("hunter2");
    }
}
