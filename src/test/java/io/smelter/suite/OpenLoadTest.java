package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.smelter.app.Options;
import io.smelter.app.ProjectCheck;
import io.smelter.app.Smelter;
import io.smelter.app.TableView;
import io.smelter.control.Counters;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Reject;
import io.smelter.control.history.Run;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.testing.Relay;
import io.smelter.testing.ServerSuite;
import io.smelter.testing.TestEngine;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Nothing waits behind a load that is open. PostgreSQL's readers wait for no writer, so there the load takes at least the locks
 * that SQL Server would: an exclusive one on each table that it writes, {@code etl.rejects} included.
 */
class OpenLoadTest extends ServerSuite {
    /** This is shorter than a control session's lock time-out, so a call that waited for the load fails the test. */
    private static final Duration PROMPTLY = Duration.ofSeconds(9);

    private static final String LOCK_WHAT_IS_WRITTEN = """
            create function dbo.lock_table() returns trigger language plpgsql as $$ begin
            execute format('lock table %I.%I in access exclusive mode', tg_table_schema, tg_table_name); return null; end $$""";

    @BeforeEach
    void aTableThatHasLoadedOnce() {
        sandbox.variable("SMELTER_DEAD_AFTER_SECONDS", "3")
                .data("t.csv", "n\n1\nx\n")
                .project("bronze/t.yaml", "source: {file: t.csv}\ncolumns: {n: int}\nmax_rejects: 5")
                .project("silver/view.sql", "/*---\nwrite: view\n---*/ select n from bronze.t")
                .project("gold/other.sql", "select 1 as n")
                .load();
        sandbox.stop();
    }

    private void lockWhenWritten(String... tables) {
        if (engine == TestEngine.POSTGRES) {
            sandbox.execute(LOCK_WHAT_IS_WRITTEN);
            for (String table : tables) {
                sandbox.execute("create trigger locks after insert or update or delete on " + table
                        + " execute function dbo.lock_table()");
            }
        }
    }

    /** Checks which control tables the open transactions have written. On SQL Server their readers would wait. */
    private void assertWrittenControlTables(String... tables) {
        if (engine == TestEngine.POSTGRES) {
            await().atMost(PROMPTLY)
                    .untilAsserted(() -> assertThat(
                                    sandbox.rows(
                                            "select distinct c.relname from pg_locks l join pg_class c on c.oid = l.relation join pg_database d on d.oid = l.database where d.datname = current_database() and c.relnamespace = 'etl'::regnamespace and c.relkind = 'r' and l.mode <> 'AccessShareLock'"))
                            .containsExactly(tables));
        }
    }

    private static Run start(Smelter smelter, String table) {
        return smelter.runs().start(RunRequest.EVERYTHING.only(List.of(table)), Origin.api(null));
    }

    private static <T> T promptly(Supplier<T> call) {
        return assertTimeoutPreemptively(PROMPTLY, call::get);
    }

    /** Freezes a replica just before it commits bronze.t, when it holds all that it ever holds between two requests. */
    private Run freezeALoad(Relay relay) {
        lockWhenWritten("bronze.t", "etl.rejects");
        CompletableFuture<Void> frozen = relay.stallAt("insert into etl.rejects", sql("COMMIT TRAN", "COMMIT"));
        Run run = start(replica(relay.url()), "bronze.t");
        frozen.join();
        assertWrittenControlTables("rejects");
        // The relay is closed first, or the frozen replica would take long to stop.
        closedAfterwards(relay);
        return run;
    }

    @Test
    void everythingAnswersWhileALoadIsFrozen() throws IOException {
        Run frozen = freezeALoad(relay());
        Smelter smelter = promptly(() -> replica(url()));

        assertThat(promptly(() -> smelter.runs().get(frozen.id())).status()).isEqualTo(Status.RUNNING);
        assertThat(promptly(() -> smelter.tables().list())).hasSize(3);
        assertThat(promptly(() -> smelter.tables().get("bronze.t")).columns())
                .map(TableView.TypedColumn::name)
                .contains("n");
        assertThat(promptly(() -> smelter.tables().get("silver.view")).name()).isEqualTo("silver.view");
        assertThat(promptly(() -> smelter.tables().rejects("bronze.t", frozen.id(), 0, 10))
                        .items())
                .isEmpty();
        assertThat(promptly(() -> finished(smelter, start(smelter, "gold.other")))
                        .status())
                .isEqualTo(Status.SUCCEEDED);
        ProjectCheck.Report check = promptly(() -> ProjectCheck.run(sandbox.options()));
        assertThat(check.problems()).isEmpty();
        assertThat(check.notes()).anyMatch(note -> note.contains("has locked it"));

        await().atMost(PROMPTLY)
                .until(() -> sandbox.value("select attempt from etl.steps where run_id = " + frozen.id())
                        .equals("2"));
        promptly(() -> smelter.runs().cancel(frozen.id(), null));
        assertThat(promptly(() -> finished(smelter, frozen)).status()).isEqualTo(Status.CANCELLED);
    }

    @Test
    void theRejectsOfTheLastLoadThatEndedAreGivenDuringTheNext() throws IOException {
        Relay relay = relay();
        CompletableFuture<Void> frozen = relay.stallAt("insert into etl.rejects", sql("COMMIT TRAN", "COMMIT"));
        Run run = start(replica(relay.url()), "bronze.t");
        frozen.join();
        Smelter smelter = replica(url());

        assertThat(promptly(() -> smelter.tables().rejects("bronze.t", null, 0, 10))
                        .items())
                .map(Reject::runId)
                .containsExactly(1L);

        await().atMost(PROMPTLY)
                .until(() -> sandbox.value("select attempt from etl.steps where run_id = " + run.id())
                        .equals("2"));
        relay.mend();
        assertThat(finished(smelter, run).status()).isEqualTo(Status.SUCCEEDED);
        assertThat(sandbox.rows("select run_id from etl.rejects order by run_id"))
                .containsExactly("1", "2");
        assertThat(sandbox.rows("select n from bronze.t")).containsExactly("1");
    }

    @Test
    void aCheckHoldsNothingThatAServiceOrARunNeedsToStart() throws IOException {

        sandbox.project("routines/r.sql", "select 1 as n").project("gold/late.sql", "select 7\nas marked");
        Relay relay = relay();
        CompletableFuture<Void> frozen = relay.stallAt("select 7\nas marked");
        Options own = sandbox.options();
        CompletableFuture<ProjectCheck.Report> check = CompletableFuture.supplyAsync(() -> ProjectCheck.run(
                new Options(own.project(), own.data(), Address.parse(relay.url(), null, null), own.environment())));
        frozen.join();
        assertWrittenControlTables();

        Smelter smelter = promptly(() -> replica(url()));
        assertThat(promptly(() -> finished(smelter, start(smelter, "gold.other")))
                        .status())
                .isEqualTo(Status.SUCCEEDED);

        relay.mend();
        assertThat(check.join().problems()).isEmpty();
    }

    @Test
    void aControlSessionGivesUpOnALockAndKeepsItsConnection() {
        Session holder = closedAfterwards(sandbox.observer().privateSession().begin());
        holder.execute("update etl.counters set last_value = last_value");

        Failure failure = catchThrowableOfType(
                Failure.class, () -> sandbox.observer().write(session -> Counters.next(session, "run")));

        assertThat(failure.code()).as(failure.getMessage()).isEqualTo(ErrorCode.LOCK_TIMEOUT);
        assertThat(failure.isTransient()).isTrue();
        assertThat(sandbox.observer().poolMetrics().destroyCount()).isZero();
    }
}
