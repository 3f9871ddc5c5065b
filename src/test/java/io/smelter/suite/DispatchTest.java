package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import org.junit.jupiter.api.Test;

/** Which unit is taken when. */
class DispatchTest extends EngineSuite {
    @Test
    void theLongestChainStartsFirst() {
        sandbox.variable("SMELTER_WORKERS", "1")
                .project("bronze/a_lone.sql", "select 1 as n")
                .project("bronze/b_root.sql", "select 1 as n")
                .project("silver/middle.sql", "select n from bronze.b_root")
                .project("gold/top.sql", "select n from silver.middle")
                .load();

        assertThat(sandbox.rows("select table_name from etl.steps order by load_id"))
                .containsExactly("bronze.b_root", "silver.middle", "bronze.a_lone", "gold.top");
    }

    @Test
    void workersThatShareTurnsClaimEachUnitOnceAndAfterItsInputs() {
        for (int i = 0; i < 8; i++) {
            sandbox.project("bronze/t" + i + ".sql", i == 3 ? "select nothing" : "select " + i + " as n")
                    .project("silver/t" + i + ".sql", "select n from bronze.t" + i);
        }

        sandbox.failure();

        assertThat(sandbox.rows("select status, count(*), max(attempt), count(distinct load_id) from etl.steps"
                        + " group by status order by status"))
                .containsExactly("failed|1|1|1", "skipped|1|0|0", "succeeded|14|1|14");
        assertThat(sandbox.value("select n from silver.t7")).isEqualTo("7");
    }

    @Test
    void paramsOfControlStatementsStayValues() {
        String text = "it's ? $1 \\ \"?\"; --";

        assertThat(sandbox.observer()
                        .<String>read(session -> session.first(
                                        "select concat('?', ?, 5-?) as \"?\"", row -> row.getString(1), text, -2)
                                .orElseThrow()))
                .isEqualTo("?" + text + "7");
    }
}
