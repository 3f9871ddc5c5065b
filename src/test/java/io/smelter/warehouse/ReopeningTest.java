package io.smelter.warehouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReopeningTest {
    @Test
    void aFailedCheckpointLosesNothingAndNeedsNoRestart(@TempDir Path folder) {
        try (Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            sandbox.project("bronze/kept.sql", "select 1 as n")
                    .project(
                            "silver/fatal.sql",
                            "/*---\nwrite: script\n---*/\nset debug_checkpoint_abort = 'before_header'; checkpoint")
                    .project("gold/next.sql", "select n + 1 as n from bronze.kept")
                    .project(
                            "gold/outside.sql",
                            "select * from read_text('" + folder.resolve("project/smelter.yaml") + "')")
                    .load("bronze");

            assertThat(sandbox.failure("silver")).contains("FATAL");

            sandbox.load("gold.next");
            assertThat(sandbox.failure("gold.outside")).contains("only the data folder");
            assertThat(sandbox.value("select n from gold.next")).isEqualTo("2");
        }
    }
}
