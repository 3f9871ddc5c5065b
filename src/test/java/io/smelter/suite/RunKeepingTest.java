package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.app.Pushes;
import io.smelter.app.Runs;
import io.smelter.app.Smelter;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.testing.EngineSuite;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** How long runs and their keys last. */
class RunKeepingTest extends EngineSuite {
    @Test
    void aKeyGivesItsRunWhateverBecameOfItOrOfTheProject() {
        Runs runs = sandbox.project("bronze/a.sql", "select nothing").smelter().runs();
        List<Long> ids = IntStream.range(0, 6)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> runs.start(RunRequest.EVERYTHING, Origin.api(null), "k")
                                .id(),
                        task -> new Thread(task).start()))
                .toList()
                .stream()
                .map(CompletableFuture::join)
                .toList();
        assertThat(ids).containsOnly(1L);
        sandbox.await(runs.get(1));
        assertThat(runs.retry(1, false, null, "again").id())
                .isEqualTo(runs.retry(1, false, null, "again").id());

        sandbox.project("bronze/a.sql", "/*--- what: 1 ---*/");

        assertThat(runs.start(RunRequest.EVERYTHING, Origin.api(null), "k").status())
                .isEqualTo(Status.FAILED);
        assertThatThrownBy(() -> runs.start(RunRequest.EVERYTHING.only(List.of("bronze")), Origin.api(null), "k"))
                .hasMessageContaining("Use a new key");
    }

    private void push(String csv) {
        sandbox.smelter()
                .pushes()
                .push(
                        new Pushes.Request("bronze.pushed", "text/csv", null, false, false),
                        new ByteArrayInputStream(csv.getBytes(StandardCharsets.UTF_8)),
                        null)
                .finished()
                .join();
    }

    @Test
    void oldRunsExpireExceptEachTablesLatestAndAPushsRejects() {
        sandbox.project("smelter.yaml", "keep_runs: 7d")
                .project("bronze/pushed.yaml", "source: push\nwrite: append\nmax_rejects: 1\ncolumns: {n: int}")
                .project("bronze/file.yaml", "source: {file: f.csv}\nmax_rejects: 1\ncolumns: {n: int}")
                .data("f.csv", "n\n1\nx\n");
        sandbox.await(sandbox.smelter()
                .runs()
                .start(RunRequest.EVERYTHING.only(List.of("bronze.file")), Origin.api(null), "k"));
        sandbox.project("gold/new.sql", "select 1 as n");
        long latestLoad = sandbox.load("bronze.file").id();
        long latestFailure = sandbox.delete("data/f.csv").run("bronze.file").id();
        push("n\n1\ny\n");
        push("n\n2\n");
        push("n\n3\n");
        sandbox.load("gold");
        sandbox.execute(
                "update etl.runs set finished_at = '2020-01-01'",
                "insert into etl.watermark_moves (target, run_id, moved_at) select 't', id, finished_at from etl.runs",
                "insert into etl.watermark_moves (target, moved_by, moved_at) values ('t', 'ops', '2020-01-01')");
        sandbox.load("gold");
        sandbox.load("gold");
        sandbox.stop();

        RunRequest nothing = RunRequest.EVERYTHING.only(List.of("silver"));
        Smelter.forCommand(sandbox.options(), nothing).close();

        assertThat(sandbox.rows("select id from etl.runs order by id"))
                .containsExactly("" + latestLoad, "" + latestFailure, "4", "6", "8", "9")
                .isEqualTo(sandbox.rows("select run_id from etl.steps order by run_id"));
        assertThat(sandbox.rows("select run_id, value from etl.rejects order by run_id"))
                .containsExactly("2|x", "4|y");
        assertThat(sandbox.rows("select run_id from etl.idempotency_keys")).isEmpty();
        assertThat(sandbox.rows("select coalesce(run_id, 0) from etl.watermark_moves order by 1"))
                .containsExactly("0", "" + latestLoad, "" + latestFailure, "4", "6");
        assertThat(sandbox.value("select count(*) from etl.projects")).isEqualTo("1");
    }

    @Test
    void aProcessWithAnotherProjectOrOtherInputsDoesNotShortenTheHistory(@TempDir Path otherData) {
        RunRequest nothing = RunRequest.EVERYTHING.only(List.of("silver"));
        Runnable expire = () -> {
            sandbox.stop();
            Smelter.forCommand(sandbox.options(), nothing).close();
        };
        sandbox.project("smelter.yaml", "keep_runs: 30d").project("gold/a.sql", "select 1 as n");
        for (int daysOld : List.of(40, 20, 0)) {
            long id = sandbox.load().id();
            sandbox.execute("update etl.runs set finished_at = '%s' where id = %d"
                    .formatted(LocalDate.now(ZoneOffset.UTC).minusDays(daysOld), id));
        }
        Path project = sandbox.options().project();
        Path data = sandbox.options().data();

        sandbox.project("smelter.yaml", "keep_runs: 7d").using(project, otherData);
        expire.run();
        assertThat(sandbox.rows("select id from etl.runs order by id")).containsExactly("2", "3");

        sandbox.using(project, data).delete("project/gold/a.sql").project("gold/b.sql", "select 1 as n");
        expire.run();
        assertThat(sandbox.rows("select id from etl.runs order by id")).containsExactly("2", "3");

        sandbox.project("gold/a.sql", "select 1 as n");
        expire.run();
        assertThat(sandbox.rows("select id from etl.runs")).containsExactly("3");
    }
}
