package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A run with onlyChanged loads the tables whose inputs have changed, and passes over the others. */
class OnlyChangedTest extends EngineSuite {
    private static final RunRequest ONLY_CHANGED =
            RunRequest.EVERYTHING.with().onlyChanged(true).build();

    @BeforeEach
    void twoChains() {
        for (String name : List.of("a", "b")) {
            sandbox.project("bronze/" + name + ".yaml", "source: {file: " + name + ".csv}\ncolumns: {id: int}")
                    .data(name + ".csv", "id\n1\n")
                    .project(
                            "silver/" + name + ".sql",
                            "/*---\nwrite: merge\nkey: [id]\nextract: {cursor: id}\n---*/\nselect id from bronze."
                                    + name);
        }
        sandbox.project("gold/total.sql", "select sum(a.id + b.id) as n from silver.a a cross join silver.b b");
    }

    private static List<String> tables(Run run, Status status) {
        return run.steps().stream()
                .filter(step -> step.status() == status)
                .map(Step::table)
                .toList();
    }

    @Test
    void whatIsUnchangedKeepsItsWatermark() {
        sandbox.load();

        Run run = sandbox.load(ONLY_CHANGED);

        assertThat(tables(run, Status.UNCHANGED)).hasSize(5);
        assertThat(step(run, "silver.a").watermark()).isEqualTo("1");
    }

    @Test
    void aChangeReachesAllAboveItAndCostsNoAttempt() {
        sandbox.load();

        Run run = sandbox.data("b.csv", "id\n1\n5\n").load(ONLY_CHANGED);

        assertThat(tables(run, Status.SUCCEEDED)).containsExactly("bronze.b", "silver.b", "gold.total");
        assertThat(sandbox.value("select n from gold.total")).isEqualTo("8");
        assertThat(sandbox.value("select max(attempt) from etl.steps")).isEqualTo("1");
    }

    @Test
    void aTableThatCannotBeLookedAtFailsAlone() {
        sandbox.load();

        Run run = sandbox.delete("data/b.csv").run(ONLY_CHANGED);

        assertThat(tables(run, Status.UNCHANGED)).containsExactly("bronze.a", "silver.a");
        assertThat(tables(run, Status.FAILED)).containsExactly("bronze.b");
        assertThat(run.error()).contains("b.csv");
    }

    @Test
    void whatWaitsForAScriptIsJudgedAfterIt() {
        sandbox.execute("create table made (n int)")
                .project(
                        "bronze/maker.sql",
                        "/*---\nwrite: script\nproduces: [" + sql("main", "dbo", "public")
                                + ".made]\n---*/\ninsert into made values (1)")
                .project("gold/counted.sql", "select count(*) as n from " + sql("main", "dbo", "public") + ".made")
                .load();

        Run run = sandbox.load(ONLY_CHANGED);

        assertThat(tables(run, Status.SUCCEEDED)).containsExactlyInAnyOrder("bronze.maker", "gold.counted");
        assertThat(sandbox.value("select n from gold.counted")).isEqualTo("2");
    }

    @Test
    void itWaitsForAnEarlierRunThatChangesItsInputs() {
        sandbox.load();
        sandbox.data("a.csv", "id\n1\n3\n")
                .smelter()
                .runs()
                .start(RunRequest.EVERYTHING.only(List.of("bronze.a")), Origin.command());

        Run run = sandbox.load(
                ONLY_CHANGED.with().select(List.of("silver", "gold")).build());

        assertThat(tables(run, Status.SUCCEEDED)).containsExactly("silver.a", "gold.total");
        assertThat(sandbox.value("select n from gold.total")).isEqualTo("6");
    }
}
