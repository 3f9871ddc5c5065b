package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine.Feature;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code write: script}: the procedures that a team already has. */
class ScriptsTest extends EngineSuite {

    @BeforeEach
    void ledger() {
        sandbox.execute("create schema books", "create table books.ledger (day date)")
                .project("smelter.yaml", "params: {batch_date: {type: date, default: 2026-05-04}}");
    }

    private Sandbox script(String header, String body) {
        return sandbox.project(
                "silver/post.sql", "/*---\nwrite: script\nproduces: [books.ledger]\n" + header + "\n---*/\n" + body);
    }

    private void procedure(String body) {
        engine.assume(Feature.T_SQL);
        sandbox.project(
                "routines/post.sql", "create procedure books.pPost @batch_date date as\nbegin\n" + body + "\nend");
    }

    @Test
    void aScriptGetsItsParamsAndWhatReadsItsTablesWaits() {
        script("", "insert into books.ledger values (@batch_date);\nGO\ninsert into books.ledger values (@batch_date)")
                .project("gold/days.sql", "select max(day) as day, count(*) as n from books.ledger")
                .load(RunRequest.EVERYTHING
                        .with()
                        .select(List.of("gold.days"))
                        .upstream(true)
                        .build());

        assertThat(sandbox.value("select day, n from gold.days")).isEqualTo("2026-05-04|2");
    }

    @Test
    void whatAFailedScriptDidBeforeItFailedStays() {
        script("", "insert into books.ledger values (@batch_date)\nGO\ninsert into books.nowhere values (1)");

        assertThat(sandbox.failure()).contains("silver/post.sql:8: ", "nowhere");
        assertThat(sandbox.value("select count(*) from books.ledger")).isEqualTo("1");
    }

    @Test
    void anErrorInALaterStatementHasItsLine() {
        String first = "insert into books.ledger values (@batch_date); -- not ; this\n\n";

        assertThat(script("", first + "insert into books.nowhere values (';');\nselect 1")
                        .failure())
                .contains("silver/post.sql:8: ", "nowhere");
    }

    @Test
    void aSyntaxErrorInALaterStatementStopsTheEarlierOnes() {
        script("", "insert into books.ledger values (@batch_date);\n\ninsert into books.ledger values values;");

        assertThat(sandbox.failure()).contains("silver/post.sql:8: ");
        assertThat(sandbox.value("select count(*) from books.ledger")).isEqualTo("0");
    }

    @Test
    void aTransactionSpansTheStatementsOfABatch() {
        String insert = "begin transaction; insert into books.ledger values (@batch_date); ";
        script("", insert + "rollback;;\n" + insert + "commit;").load();

        assertThat(sandbox.value("select count(*) from books.ledger")).isEqualTo("1");
    }

    @Test
    void aTransactionLeftOpenIsAFailureAndNotASuccessThatKeptNothing() {
        script("", "begin transaction; insert into books.ledger values (@batch_date)");

        assertThat(sandbox.failure()).contains("left a transaction open");
        assertThat(sandbox.value("select count(*) from books.ledger")).isEqualTo("0");
    }

    @Test
    void checksLookAtWhatItProduces() {
        script("checks: [{rows: {min: 2}}]", "insert into books.ledger values (@batch_date)");

        assertThat(sandbox.failure()).contains("the table has 1 rows");
    }

    @Test
    void aProceduresMessagesGoOnTheStep() {
        procedure("print 'Starting'; select 1; insert into books.ledger values (@batch_date); print 'Done'");

        Run run = script("", "exec books.pPost @batch_date = @batch_date").load();

        assertThat(step(run, "silver.post").messages()).containsExactly("Starting", "Done");
        assertThat(sandbox.value("select day from books.ledger")).isEqualTo("2026-05-04");
    }

    @Test
    void anErrorAfterAResultSetIsNotMissed() {
        procedure("select 1; select 2; raiserror('Out of balance', 16, 1)");

        assertThat(script("", "exec books.pPost @batch_date").failure()).contains("Out of balance");
    }

    @Test
    void aProcedureThatSwallowsItsErrorIsCaughtByWhatItPrints() {
        procedure("begin try declare @n int = 1 / 0 end try begin catch print 'ERROR OCCURRED' end catch");

        assertThat(script("fail_on_message: (?i)error", "exec books.pPost @batch_date")
                        .failure())
                .contains("printed 'ERROR OCCURRED'");
    }

    @Test
    void aSelectThatFailsAmongItsRowsGivesItsCause() {
        engine.assume(Feature.DUCKDB_SQL);

        assertThat(script("", "select if(range < 500000, 1, error('Out of balance')) from range(600000)")
                        .failure())
                .contains("Out of balance");
    }
}
