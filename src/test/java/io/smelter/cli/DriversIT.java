package io.smelter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Launcher;
import io.smelter.testing.Launcher.Result;
import io.smelter.testing.Sandbox;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** JDBC drivers, as the launcher runs them. */
class DriversIT {

    @Test
    void aUrlThatTheDriverCannotParseIsNotLogged(@TempDir Path folder) {
        try (Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            sandbox.project(
                            "smelter.yaml",
                            new SourceDatabase("jdbc:postgresql://127.0.0.1/too/deep?password=hunter2").settings())
                    .project("bronze/t.yaml", "source: {connection: erp, table: t}");

            Result result = Launcher.run(sandbox, "run");

            assertThat(result.out() + result.err()).contains("Correct the URL").doesNotContain("hunter2");
        }
    }
}
