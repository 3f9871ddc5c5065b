package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.smelter.app.Page;
import io.smelter.app.TableView;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.control.history.RunHistory;
import io.smelter.control.history.RunSummary;
import io.smelter.control.history.Step;
import io.smelter.control.history.TableHistory.PastLoad;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Shop;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the console reads of tables and their past. */
class TableHistoryTest extends EngineSuite {
    private static final String BROKEN = "id,item,amount\n1,tea,ten\n";

    private TableView table(String name) {
        return sandbox.smelter().tables().get(name);
    }

    @Test
    void aTableStandsAsItsLatestRealLoadLeftIt() {
        Shop.in(sandbox);
        assertThat(table("bronze.orders").status()).isNull();
        long loaded = sandbox.load().id();

        sandbox.data("orders.csv", BROKEN);
        sandbox.run(RunRequest.EVERYTHING.with().dryRun(true).build());
        assertThat(table("bronze.orders").status()).isEqualTo(Status.SUCCEEDED);

        Run failed = sandbox.run();
        assertThat(sandbox.smelter().tables().list())
                .extracting(
                        TableView::status,
                        TableView::failedLoad,
                        view -> view.lastLoad().runId())
                .containsExactly(
                        tuple(Status.FAILED, new TableView.FailedLoad(failed.id(), 1), loaded),
                        tuple(Status.SUCCEEDED, null, loaded));
        assertThat(table("bronze.orders").error()).contains("'ten'");
        assertThat(failed.steps()).extracting(Step::after).containsExactly(List.of(), List.of("bronze.orders"));
        assertThat(sandbox.smelter()
                        .runs()
                        .list(new RunHistory.Filter(null, null, null, null), 1)
                        .items()
                        .get(0)
                        .stepCounts())
                .isEqualTo(Map.of(Status.FAILED, 1L, Status.SKIPPED, 1L));

        Shop.in(sandbox).load();
        assertThat(table("bronze.orders"))
                .extracting(TableView::status, TableView::error, TableView::failedLoad)
                .containsExactly(Status.SUCCEEDED, null, null);
    }

    @Test
    void viewsAndScriptsHaveAStatusToo() {
        sandbox.project("silver/shown.sql", "/*---\nwrite: view\n---*/\nselect 1 as one")
                .project("silver/done.sql", "/*---\nwrite: script\n---*/\nselect 1 as one")
                .load();

        assertThat(sandbox.smelter().tables().list())
                .extracting(TableView::status)
                .containsExactly(Status.SUCCEEDED, Status.SUCCEEDED);
    }

    /** With pages this small, the older loads lie beyond the runs that are searched first. */
    @Test
    void pagesOfAnySizeHoldEachLoadAndRunOnce() {
        sandbox.project("silver/rare.sql", "select 1 as one").project("silver/often.sql", "select 2 as two");
        Random random = new Random(8);
        List<Long> loads = new ArrayList<>();
        List<Long> runs = new ArrayList<>();
        for (int i = 0; i < 16; i++) {
            boolean isRare = i < 2 || i == 15 || random.nextInt(5) == 0;
            boolean isDry = i == 1;
            long id = sandbox.load(RunRequest.EVERYTHING
                            .only(List.of(isRare ? "silver.rare" : "silver.often"))
                            .with()
                            .dryRun(isDry)
                            .build())
                    .id();
            if (isRare) {
                runs.add(0, id);
            }
            if (isRare && !isDry) {
                loads.add(0, id);
            }
        }

        for (int limit : List.of(1, 2, 100)) {
            assertThat(all(before -> sandbox.smelter().tables().loads("silver.rare", before, limit)))
                    .extracting(PastLoad::runId)
                    .isEqualTo(loads);
            assertThat(all(before -> sandbox.smelter()
                            .runs()
                            .list(new RunHistory.Filter(null, null, "silver.rare", before), limit)))
                    .extracting(RunSummary::id)
                    .isEqualTo(runs);
        }
    }

    private static <T> List<T> all(Function<Long, Page<T>> pageBefore) {
        Page<T> page = pageBefore.apply(null);
        List<T> items = new ArrayList<>(page.items());
        while (page.next() != null) {
            page = pageBefore.apply(Long.valueOf(page.next()));
            items.addAll(page.items());
        }
        return items;
    }

    @Test
    void aDefinitionIsShownWithoutItsSecrets() {
        String fromUrl = """
                source:
                  url: "https://shop.example/orders?api_key=%s"
                  headers: {Authorization: "Bearer %s", X-Tenant: "${TENANT}", X-Token: "${UNSET:%s}", Accept: application/json}
                """;
        String script = """
                /*---
                write: script
                ---*/
                create login loader with password = '%s';
                select * from openrowset('MSOLEDBSQL', 'Server=erp;PWD=%s;', 'select 1') where password = other
                """;
        sandbox.variable("TENANT", "tenant-from-the-environment")
                .project("bronze/orders.yaml", fromUrl.formatted("written-key", "written-token", "fallback-token"))
                .project("silver/login.sql", script.formatted("it''s hush", "hush2"));

        assertThat(table("bronze.orders").definition()).isEqualTo(fromUrl.formatted("***", "***", "***"));
        assertThat(table("silver.login").definition()).isEqualTo(script.formatted("***", "***"));
    }

    @Test
    void pagesOfATableWithVersionsHaveEachRowOnce() {
        String changes = IntStream.range(0, 120)
                .mapToObj(i -> i % 3 + "," + i + "," + LocalDate.of(2026, 1, 1).plusDays(i))
                .collect(joining("\n", "id,n,day\n", "\n"));
        sandbox.data("c.csv", changes)
                .project(
                        "bronze/c.yaml",
                        "source: {file: c.csv}\nwrite: merge\nkey: [id]\nscd: 2\nchanged_at: day\ncolumns: {id: int, n: int, day: date}")
                .load();

        Stream<Object> paged = IntStream.range(0, 12)
                .mapToObj(page -> sandbox.smelter().tables().rows("bronze.c", page * 10L, 10))
                .flatMap(page -> page.items().stream())
                .map(row -> row.get("n"));

        assertThat(paged.map(String::valueOf))
                .containsExactlyElementsOf(sandbox.rows("select n from bronze.c order by id, n"));
    }
}
