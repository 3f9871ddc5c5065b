package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assertions.assertTimeout;

import io.smelter.app.Smelter;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.error.Failure;
import io.smelter.testing.ServerSuite;
import io.smelter.testing.TestEngine.Feature;
import io.smelter.testing.TestLogin;
import io.smelter.warehouse.Address;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What goes wrong on the way in gets a sentence with the remedy, and never the password. */
class ConnectingTest extends ServerSuite {

    private String refusal(Address address) {
        // It comes at once, and not after the wait for an outage.
        Failure failure = assertTimeout(
                Duration.ofSeconds(30), () -> catchThrowableOfType(Failure.class, () -> replica(address)));
        assertThat(failure).isNotNull();
        assertThat(failure.getMessage()).doesNotContain(TestLogin.PASSWORD).hasLineCount(1);
        return failure.getMessage();
    }

    private TestLogin login() {
        return closedAfterwards(new TestLogin(sandbox));
    }

    private String refusalAt(String url) {
        Address.Server address = (Address.Server) login().address();
        return refusal(Address.parse(url, address.user(), address.password()));
    }

    @Test
    void aWrongPassword() {
        assertThat(refusal(login().address(TestLogin.PASSWORD + "x"))).contains("Check the user and the password");
    }

    @Test
    void aWrongDatabase() {
        assertThat(refusalAt(url().replaceFirst("smelter_test_\\w+", "smelter_absent")))
                .contains("smelter_absent", sql("Check databaseName=", "Check the database's name"));
    }

    @Test
    void aWrongPort() {
        assertThat(refusalAt(url().replaceFirst("//[^;/]+", "//127.0.0.1:1"))).contains("Check the host and port");
    }

    @Test
    void aCertificateThatIsMissingOrNotTrusted() {
        engine.assume(Feature.T_SQL);
        assertThat(refusalAt(url() + ";encrypt=true;trustServerCertificate=false;hostNameInCertificate=other.invalid"))
                .containsPattern("for a test server, add (trustServerCertificate=true|encrypt=false)");
    }

    @Test
    void aLoginThatMayNotMakeTheControlTables() {
        assertThat(refusal(login().address()))
                .contains("Grant the login what docs/" + sql("sql-server", "postgresql") + ".md lists");
    }

    @Test
    void theGrantsOfTheManualAreEnough() {
        assumeRealServerFor("the fixed database roles");
        Address address = login().address();
        sandbox.execute(sql(
                        "alter role db_ddladmin add member tester; alter role db_datareader add member tester; alter role db_datawriter add member tester; grant execute to tester",
                        "grant create, temporary on database %1$s to %1$s_login".formatted(address.database())))
                .data("t.csv", "n\n1\n")
                .project("bronze/t.yaml", "source: {file: t.csv}\nkey: [n]")
                .project("silver/t.sql", "select n from bronze.t");
        Smelter smelter = replica(address);

        assertThat(List.of(run(smelter), run(smelter))).map(Run::status).containsOnly(Status.SUCCEEDED);
    }
}
