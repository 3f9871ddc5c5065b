package io.smelter.suite;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.testing.RealServer;
import io.smelter.testing.TestEngine;
import org.junit.jupiter.api.BeforeAll;

/** The scenarios on SQL Server itself. */
class RealChangeFeedTest extends ChangeFeedScenarios<RealServer> {

    @BeforeAll
    static void requireServer() {
        assumeTrue(
                System.getenv(TestEngine.URL_VARIABLE) != null,
                "Set " + TestEngine.URL_VARIABLE + " to follow changes on SQL Server");
        TestEngine.SQLSERVER.assumeRealServerFor("change data capture, change tracking and MIN_ACTIVE_ROWVERSION");
    }

    @Override
    RealServer openServer() {
        return new RealServer();
    }
}
