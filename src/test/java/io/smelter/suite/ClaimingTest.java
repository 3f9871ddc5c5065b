package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.control.Unit;
import io.smelter.control.queue.Claim;
import io.smelter.control.queue.KnownSteps;
import io.smelter.control.queue.StepRepository;
import io.smelter.error.Failure;
import io.smelter.testing.EngineSuite;
import io.smelter.warehouse.Session;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The updates that give a unit to a worker, and take it back, hold without the dispatcher's lock. */
class ClaimingTest extends EngineSuite {
    private static final Unit BOTH = new Unit(List.of(0, 1), List.of(), Set.of(), Set.of(), Map.of(), true);

    private StepRepository.OpenRun run;

    @BeforeEach
    void aQueuedRunAndNoService() {
        sandbox.project("bronze/a.sql", "select 1 as n")
                .project("bronze/b.sql", "select 1 as n")
                .load();
        sandbox.stop();
        sandbox.execute("update etl.runs set status = 'queued'", "update etl.steps set status = 'queued', attempt = 0");
        run = sandbox.observer().read(session -> board(session).openRuns()).get(0);
    }

    private static StepRepository board(Session session) {
        return new StepRepository(session, Instant.EPOCH);
    }

    private Optional<Claim> claim(String worker) {
        return sandbox.observer().transaction(session -> board(session).claim(run, BOTH, worker));
    }

    private List<String> steps() {
        return sandbox.rows("select status, attempt from etl.steps order by step");
    }

    @Test
    void ofTwoWorkersThatSawAUnitQueuedOnlyTheFirstGetsIt() {
        assertThat(claim("first").orElseThrow().tables()).containsExactly("bronze.a", "bronze.b");
        assertThat(claim("second")).isEmpty();

        assertThat(steps()).containsExactly("running|1", "running|1");
        assertThat(sandbox.value("select distinct worker from etl.steps")).isEqualTo("first");
    }

    @Test
    void aUnitIsNeverClaimedInPart() {
        sandbox.execute("update etl.steps set status = 'cancelled' where step = 1");

        assertThatThrownBy(() -> claim("first")).isInstanceOf(Failure.class);

        assertThat(steps()).containsExactly("queued|0", "cancelled|0");
    }

    @Test
    void onlyItsOwnWorkerTakesAClaimBack() {
        Claim claim = claim("first").orElseThrow();

        sandbox.observer().write(session -> board(session).unclaim(claim, "second"));
        assertThat(steps()).containsExactly("running|1", "running|1");

        sandbox.observer().write(session -> board(session).unclaim(claim, "first"));
        assertThat(steps()).containsExactly("queued|0", "queued|0");
    }

    @Test
    void aReadThatBuildsOnAnEarlierOneGivesEachStepsPresentStatus() {
        KnownSteps known = new KnownSteps(List.of(run));
        for (String statuses :
                List.of("running queued", "queued running", "queued failed", "succeeded failed", "succeeded failed")) {
            List<String> each = List.of(statuses.split(" "));
            sandbox.execute("update etl.steps set status = case step when 0 then '%s' else '%s' end"
                    .formatted(each.get(0), each.get(1)));
            KnownSteps earlier = known;

            List<StepRepository.OpenRun> read =
                    sandbox.observer().read(session -> board(session).openRuns(earlier));

            assertThat(read.get(0).steps())
                    .map(step -> step.table() + " " + step.status())
                    .containsExactly("bronze.a " + each.get(0), "bronze.b " + each.get(1));
            known = new KnownSteps(read);
        }
    }
}
