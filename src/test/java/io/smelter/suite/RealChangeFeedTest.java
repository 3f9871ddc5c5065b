package io.smelter.suite;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.testing.RealServer;
import io.smelter.testing.TestEngine;

/** The scenarios on SQL Server itself. */
class RealChangeFeedTest extends ChangeFeedScenarios<RealServer> {

    @Override
    RealServer openServer() {
        assumeTrue(
                System.getenv(TestEngine.URL_VARIABLE) != null,
                "Set " + TestEngine.URL_VARIABLE + " to follow changes on SQL Server");
        TestEngine.SQLSERVER.assumeRealServerFor("change data capture, change tracking and MIN_ACTIVE_ROWVERSION");
        return new RealServer();
    }
}
