package io.smelter.testing;

import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The base of the behaviour suite: every test of a subclass runs on each engine, in a sandbox of its own. */
@ParameterizedClass(name = "{0}")
@EnumSource(TestEngine.class)
public abstract class EngineSuite {
    @Parameter
    protected TestEngine engine;

    protected Sandbox sandbox;

    @BeforeEach
    void openSandbox(@TempDir Path folder) {
        sandbox = new Sandbox(engine, folder);
    }

    @AfterEach
    void closeSandbox() {
        if (sandbox != null) {
            sandbox.close();
        }
    }

    /** The user's own SQL is the one thing that differs between engines. */
    protected String sql(String duckDb, String sqlServer) {
        return engine == TestEngine.DUCKDB ? duckDb : sqlServer;
    }

    protected static Step step(Run run, String table) {
        return run.step(table).orElseThrow();
    }
}
