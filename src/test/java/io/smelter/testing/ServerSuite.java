package io.smelter.testing;

import io.smelter.app.Options;
import io.smelter.app.Smelter;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.warehouse.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** The base of the tests that need a server. Every test runs on each one, in a sandbox of its own. */
@ParameterizedClass(name = "{0}")
@EnumSource(names = {"SQLSERVER", "POSTGRES"})
public abstract class ServerSuite {
    @Parameter
    protected TestEngine engine;

    private final Deque<AutoCloseable> opened = new ConcurrentLinkedDeque<>();

    protected Sandbox sandbox;

    @BeforeEach
    void openSandbox(@TempDir Path folder) {
        sandbox = closedAfterwards(new Sandbox(engine, folder));
        if (engine == TestEngine.POSTGRES) {
            // Tests put the user's own tables there on both servers.
            sandbox.execute("create schema dbo");
        }
    }

    @AfterEach
    void closeNewestFirst() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
    }

    protected <T extends AutoCloseable> T closedAfterwards(T resource) {
        opened.push(resource);
        return resource;
    }

    protected String sql(String sqlServer, String postgres) {
        return engine.pick("", sqlServer, postgres);
    }

    protected void assumeRealServerFor(String gap) {
        engine.assumeRealServerFor(gap);
    }

    protected String url() {
        return ((Address.Server) sandbox.options().warehouse()).url();
    }

    /** Without encryption, so that the relay can read the requests. */
    protected Relay relay() throws IOException {
        return closedAfterwards(new Relay(url() + sql(";encrypt=false", "&sslmode=disable")));
    }

    /** One more service on the sandbox's project. */
    protected Smelter replica(String url) {
        return replica(Address.parse(url, null, null));
    }

    protected Smelter replica(Address warehouse) {
        Options options = sandbox.options();
        return closedAfterwards(
                Smelter.forService(new Options(options.project(), options.data(), warehouse, options.environment())));
    }

    protected static Run start(Smelter smelter) {
        return smelter.runs().start(RunRequest.EVERYTHING, Origin.api(null));
    }

    protected static Run finished(Smelter smelter, Run run) {
        smelter.runs().whenFinished(run.id()).orTimeout(2, TimeUnit.MINUTES).join();
        return smelter.runs().get(run.id());
    }

    protected static Run run(Smelter smelter) {
        return finished(smelter, start(smelter));
    }
}
