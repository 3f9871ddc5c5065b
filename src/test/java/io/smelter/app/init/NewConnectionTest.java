package io.smelter.app.init;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NewConnectionTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgresql://db/erp?user=etl                        | {url: "jdbc:postgresql://db/erp?user=etl"}
            jdbc:postgresql://db/erp?password=hush%3Bhush&user=etl     | {url: "jdbc:postgresql://db/erp?user=etl", password: "${ERP_PASSWORD}"}
            jdbc:postgresql://db/erp?password=hush                   | {url: "jdbc:postgresql://db/erp", password: "${ERP_PASSWORD}"}
            jdbc:sqlserver://db;Password={hush;}}hush?};user=etl     | {url: "jdbc:sqlserver://db;user=etl", password: "${ERP_PASSWORD}"}
            jdbc:sqlserver://db;user=etl;password=hush;hush          | {url: "${ERP_URL}"}
            jdbc:postgresql://db/erp?password=hush&hush              | {url: "${ERP_URL}"}
            jdbc:sqlserver://db;password=hush;trustStorePassword=hush | {url: "${ERP_URL}"}
            jdbc:mysql://etl:hush@db/erp                             | {url: "${ERP_URL}"}
            jdbc:oracle:thin:etl/hush@db:1521:erp                    | {url: "${ERP_URL}"}
            jdbc:other://db;PWD=hush                                 | {url: "${ERP_URL}"}
            jdbc:other://db?access_token=hush                        | {url: "${ERP_URL}"}
            """)
    void noSecretIsWritten(String url, String entry) {
        assertThat(NewConnection.parse("erp=" + url, Map.of()).orElseThrow().yaml())
                .isEqualTo("erp: " + entry);
    }

    @Test
    void aPasswordFromTheEnvironmentLeavesNothingToDo() {
        NewConnection erp = NewConnection.parse("erp=jdbc:postgresql://db/erp", Map.of("ERP_PASSWORD", "hush"))
                .orElseThrow();
        assertThat(erp.connection().password()).isEqualTo("hush");
        assertThat(erp.yaml()).endsWith("password: \"${ERP_PASSWORD}\"}");
        assertThat(erp.setupNote()).isEmpty();
    }
}
