package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.RejectReason;
import io.smelter.control.history.Rejects;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine;
import org.junit.jupiter.api.Test;

/** A load that is about to fail stores no more rejects than it keeps, since each holds a lock on SQL Server. */
class ManyRejectsTest extends EngineSuite {
    @Test
    void theFirstAreStoredAndAllAreCounted() {
        engine.assume(TestEngine.Feature.MANY_ROWS);
        int rows = Rejects.KEPT_ON_ROLLBACK + 5;
        sandbox.data("t.csv", "n\n" + "x\n".repeat(rows))
                .project("bronze/t.yaml", "source: {file: t.csv}\ncolumns: {n: int}\nmax_rejects: 5");
        if (engine == TestEngine.POSTGRES) {
            sandbox.smelter();
            sandbox.execute("alter table etl.rejects add check (reject_no <= " + Rejects.KEPT_ON_ROLLBACK + ")");
        }

        Step step = step(sandbox.run(), "bronze.t");

        assertThat(step.errorCode()).as(step.error()).isEqualTo("TOO_MANY_REJECTS");
        assertThat(step.rejects()).map(RejectReason::rows).containsExactly((long) rows);
        assertThat(sandbox.value("select count(*), max(line) from etl.rejects")).isEqualTo("100000|100001");
    }
}
