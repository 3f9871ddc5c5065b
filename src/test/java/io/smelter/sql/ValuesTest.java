package io.smelter.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int          | +007                        | 7
            decimal(6,2) | 1.5                         | 1.50
            double       | 1e3                         | 1000.0
            boolean      | TRUE                        | true
            date         | 2026-1-5                    | 2026-01-05
            time         | 9:05                        | 09:05:00
            timestamp    | 2026-01-31                  | 2026-01-31T00:00:00
            timestamp    | 2026-01-31 4:30:00.1234567  | 2026-01-31T04:30:00.1234567
            timestamptz  | 2026-01-31 14:30 +0530      | 2026-01-31T14:30:00+05:30
            binary       | cafe                        | 0xCAFE
            uuid         | 694215B7-08F7-4C0D-ACB1-D734BA44C0C8 | 694215b7-08f7-4c0d-acb1-d734ba44c0c8
            """)
    void aValueHasOnePlainSpelling(String type, String text, String plain) {
        assertThat(Values.format(Values.parse(SqlType.parse(type), text))).isEqualTo(plain);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            int          | 2147483648
            int          | 1.5
            decimal(6,2) | 12.345
            decimal(6,2) | 10000
            double       | 1d
            double       | 1e-999
            real         | 1e39
            text(2)      | abc
            date         | 2026-02-30
            timestamp    | 2026-01-31T14:30:00+02:00
            timestamptz  | 2026-01-31T14:30:00
            uuid         | 694215b70-8f7-4c0d-acb1-d734ba44c0c8
            """)
    void whatATypeCannotHoldExactlyIsRefused(String type, String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Values.parse(SqlType.parse(type), text))
                .withMessageStartingWith("'" + text + "' is not a valid " + type);
    }
}
