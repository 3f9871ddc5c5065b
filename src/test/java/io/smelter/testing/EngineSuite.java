package io.smelter.testing;

import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import java.nio.file.Path;
import java.util.List;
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

    /** Picks between the SQL that DuckDB and PostgreSQL share, and T-SQL. */
    protected String sql(String standard, String sqlServer) {
        return engine.pick(standard, sqlServer, standard);
    }

    protected String sql(String duckDb, String sqlServer, String postgres) {
        return engine.pick(duckDb, sqlServer, postgres);
    }

    /** Gives a table's rejects in a run, each as its column, value and reason. */
    protected List<String> storedRejects(Run run, String table) {
        return sandbox.rows("select column_name, value, reason from etl.rejects where run_id = %d and table_name = '%s'"
                .formatted(run.id(), table));
    }

    protected static Step step(Run run, String table) {
        return run.step(table).orElseThrow();
    }
}
