package io.smelter.project;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A project's problems go into the log, and to every caller of the service. */
class MistypedSecretsTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            smelter.yaml  | connections: {erp: {url: "jdbc:duckdb:", password:Wombat}}
            smelter.yaml  | connections: {erp: {url: "jdbc:duckdb:", password: ab,Wombat}}
            smelter.yaml  | connections: {erp: {url: "jdbc:duckdb:", password: *Wombat}}
            smelter.yaml  | connections: {erp: {url: "postgres://etl:Wombat@localhost/erp"}}
            smelter.yaml  | notify: [{url:http://localhost/Wombat}]
            bronze/a.yaml | source: {url: "http://localhost/a.csv", headers: {Authorization:Bearer Wombat}}
            """)
    void aProblemGivesTheLineAndNotTheSecret(String file, String text, @TempDir Path folder) {
        try (Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder).project(file, text)) {
            assertThatThrownBy(sandbox::smelter)
                    .isInstanceOf(ProjectException.class)
                    .hasMessageContaining(file + ":1")
                    .hasMessageNotContaining("Wombat");
        }
    }
}
