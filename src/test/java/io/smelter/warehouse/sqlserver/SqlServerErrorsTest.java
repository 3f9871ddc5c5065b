package io.smelter.warehouse.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.error.ErrorCode;
import io.smelter.warehouse.SqlFailure;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerErrorsTest {
    /** The state 08S01 stands for an error after which the server ends the session. */
    @ParameterizedTest
    @CsvSource({
        "1101, S0001",
        "1105, S0002",
        "1132, S0001",
        "3958, S0001",
        "5149, S0003",
        "9002, S0004",
        "40544, 08S01",
        "40551, 08S01",
        "40552, 08S01"
    })
    void aFullDatabaseFailsAtOnceWithThatCauseInAnyLanguage(int code, String state) {
        SqlFailure failure =
                new SqlServerDialect().errors().classify(new SQLException("Kein Platz in 'private'.", state, code));

        assertThat(failure.code()).isEqualTo(ErrorCode.DISK_FULL);
        assertThat(failure.isTransient()).isFalse();
        assertThat(failure.getMessage()).contains("Kein Platz", "disk is full");
        assertThat(failure.message().withoutData()).contains("disk is full").doesNotContain("private");
    }
}
