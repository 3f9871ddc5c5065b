package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.smelter.app.ProjectCheck;
import io.smelter.control.Origin;
import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.FailedCheck;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.error.ErrorCode;
import io.smelter.testing.PublicData;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestCitus;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that are distributed over the workers of a Citus cluster. */
class CitusTest {
    private TestCitus cluster;
    private Sandbox sandbox;

    @BeforeEach
    void openSandbox(@TempDir Path folder) {
        cluster = new TestCitus();
        sandbox = new Sandbox(cluster, folder);
    }

    @AfterEach
    void closeSandbox() {
        if (sandbox != null) {
            sandbox.close();
        }
    }

    private static String model(String header, String select) {
        return "/*---\n" + header + "\n---*/\n" + select;
    }

    private static RowCounts rows(Run run, String table) {
        return run.step(table).orElseThrow().rows();
    }

    /** Lists what is distributed, which shows a stage that was left behind too. */
    private List<String> distributed() {
        return sandbox.rows(
                "select table_name || ' by ' || replace(distribution_column, '<none>', 'all') from citus_tables order by 1");
    }

    private List<String> problems() {
        return ProjectCheck.run(sandbox.options()).problems().stream()
                .map(String::valueOf)
                .toList();
    }

    @Test
    void theCourseGivesItsFiguresWithADistributedFactAndCopiedDimensions() throws IOException {
        Map<String, String> keys = Map.of(
                "fact_sales",
                "order_number",
                "crm_sales_details",
                "sls_ord_num",
                "dim_customers",
                "all",
                "dim_products",
                "all",
                "dim_date",
                "all");
        try (Stream<Path> files = Files.walk(Path.of("sql"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String key = keys.get(file.getFileName().toString().replaceFirst("\\..*", ""));
                String text = Files.readString(file);
                sandbox.project(
                        Path.of("sql").relativize(file).toString(),
                        key == null ? text : text.replaceFirst("^(/\\*---\n)?", "$1distribute_by: " + key + "\n"));
            }
        }
        sandbox.using(sandbox.options().project(), PublicData.folder("course"));

        assertThat(problems()).isEmpty();
        CourseWarehouseTest.assertPublishedFigures(sandbox, sandbox.load());
        assertThat(distributed())
                .containsExactly(
                        "bronze.crm_sales_details by sls_ord_num",
                        "gold.dim_customers by all",
                        "gold.dim_date by all",
                        "gold.dim_products by all",
                        "gold.fact_sales by order_number",
                        "silver.crm_sales_details by sls_ord_num");
        CourseWarehouseTest.assertPublishedFigures(sandbox, sandbox.load());
    }

    @ParameterizedTest
    @CsvSource({
        "distribute_by: no, distribute_by: all",
        "distribute_by: no, ''",
        "'', distribute_by: all",
        "distribute_by: all, ''"
    })
    void factsFindTheVersionsOfATypeTwoDimensionAndAreRepaired(String facts, String dimension) {
        sandbox.project(
                        "silver/customers.yaml",
                        "source: {file: c.csv}\nwrite: merge\nkey: [id]\nsurrogate_key: sk\nchanged_at: at\ncolumns: {id: int, at: date, city: {scd: 2}}\n"
                                + dimension)
                .project("gold/sales.yaml", """
                source: {file: s.csv}
                write: merge
                key: [no]
                columns: {no: int, customer: int, day: date}
                lookups: {sk: {table: silver.customers, match: {id: customer}, as_of: day}}
                """ + facts)
                .data("c.csv", "id,city,at\n1,Oslo,2020-01-01\n")
                .data("s.csv", "no,customer,day\n1,1,2020-02-01\n2,1,2020-04-01\n3,2,2020-04-01\n4,3,2020-04-01\n")
                .load();
        sandbox.data("c.csv", "id,city,at\n1,Rome,2020-03-01\n2,Bern,2020-01-01\n")
                .load();

        assertThat(sandbox.rows("select no, sk, city from gold.sales join silver.customers using (sk) order by no"))
                .containsExactly("1|1|Oslo", "2|2|Rome", "3|3|Bern", "4|-1|Unknown");
    }

    @Test
    void anIncrementalMergeDeletesAndReconcilesAndANullMatchesNoKey() {
        // 0 is also what stands in for a null while a row is staged.
        sandbox.execute(
                        "create table public.orders (id int, n int, at date, gone boolean)",
                        "insert into public.orders select id, id, '2020-01-02', false from generate_series(0, 9) id")
                .project(
                        "gold/orders.sql",
                        model(
                                "write: merge\nkey: [id]\ndistribute_by: id\nextract: {cursor: at}\nmissing: delete\ndeleted_when: gone\nmax_rejects: 1",
                                "select * from public.orders"))
                .load();
        Run second = sandbox.execute(
                        "update public.orders set at = '2020-01-05', n = -n, gone = id = 2 where id in (1, 2)",
                        "delete from public.orders where id in (0, 3)",
                        "insert into public.orders values (10, 10, '2020-01-01', false), (null, 11, '2020-01-01', false)")
                .load();
        String ids = "select string_agg(cast(n as text), ',' order by id) from gold.orders";
        assertThat(rows(second, "gold.orders").deleted()).isEqualTo(1);
        assertThat(sandbox.value(ids)).isEqualTo("0,-1,3,4,5,6,7,8,9");

        RunRequest reconcile = RunRequest.EVERYTHING.with().reconcile(true).build();
        assertThat(rows(sandbox.load(reconcile), "gold.orders").rejected()).isEqualTo(1);
        assertThat(sandbox.value(ids)).as("the reject may be a missing key").isEqualTo("0,-1,3,4,5,6,7,8,9,10");

        sandbox.execute("delete from public.orders where id is null").load(reconcile);
        assertThat(sandbox.value(ids)).isEqualTo("-1,4,5,6,7,8,9,10");
    }

    @ParameterizedTest
    @ValueSource(strings = {"invoice", "line", "all"})
    void aParentsLatestFileReplacesItsRows(String key) {
        sandbox.project(
                        "gold/t.yaml",
                        "source: {file: '*.csv'}\nextract: new_files\nwrite: merge\nkey: [invoice, line]\nwithin: [invoice]\nmissing: delete\nmax_rejects: 1\ndistribute_by: "
                                + key)
                .data("1.csv", "invoice,line\n1,1\n1,2\n2,1\n2,2\n3,1\n3,2\n")
                .load();
        // The reject may be either line of invoice 2.
        sandbox.data("2.csv", "invoice,line\n1,1\n1,3\n2,\n")
                .data("3.csv", "invoice,line\n1,2\n1,4\n")
                .load();

        assertThat(sandbox.rows("select invoice, line from gold.t order by 1, 2"))
                .containsExactly("1|2", "1|4", "2|1", "2|2", "3|1", "3|2");
    }

    @Test
    void aWindowReplacesItsDaysWhenARowMovesToAnotherWorker() {
        sandbox.project(
                        "gold/visits.yaml",
                        "source: {file: v.csv}\nwrite: window\nmissing: keep\nextract: {cursor: day, reconcile: never}\ndistribute_by: shop\ncolumns: {shop: int, day: date}")
                .data("v.csv", "shop,day,n\n1,2020-01-01,a\n2,2020-01-02,b\n3,2020-01-02,c\n")
                .load();
        sandbox.data("v.csv", "shop,day,n\n7,2020-01-02,b\n8,2020-01-03,d\n").load();

        assertThat(sandbox.rows("select shop, n from gold.visits order by n")).containsExactly("1|a", "7|b", "8|d");
    }

    @ParameterizedTest
    @CsvSource({"int, 0", "text, 0", "date, 1970-01-01", "time, 00:00:00", "uuid, 00000000-0000-0000-0000-000000000000"
    })
    void aNullInTheDistributionColumnIsAReject(String type, String value) {
        String table = "source: {file: t.csv}\ndistribute_by: k\ncolumns: {k: " + type + "}\n";
        sandbox.data("t.csv", "k,n\n" + value + ",1\n,2\n").project("bronze/t.yaml", table);
        assertThat(sandbox.failure()).contains("t.csv:3", "max_rejects");

        sandbox.project("bronze/t.yaml", table + "max_rejects: 1").load();
        assertThat(sandbox.value("select k, n from bronze.t")).isEqualTo(value + "|1");
    }

    /** Citus leaves such rows out of an insert that it pushes down, with no error. */
    @Test
    void aNullFromAnOuterJoinIsARejectAndIsNotLost() {
        sandbox.project("silver/a.sql", model("distribute_by: id", "select generate_series(1, 9) as id"))
                .project("silver/b.sql", model("distribute_by: id", "select generate_series(1, 7) as id"))
                .project(
                        "gold/t.sql",
                        model(
                                "distribute_by: id",
                                "select b.id, a.id as n from silver.a left join silver.b on a.id = b.id"));

        assertThat(sandbox.failure()).contains("2 of 9 rows were rejected");
    }

    @Test
    void workersComputeInUtc() {
        sandbox.project(
                        "silver/t.sql",
                        model("distribute_by: id", "select 1 as id, timestamptz '2020-01-01 20:00Z' as at"))
                .project("gold/t.sql", model("distribute_by: id", "select id, cast(at as date) as day from silver.t"))
                .load();

        assertThat(sandbox.value("select day from gold.t")).isEqualTo("2020-01-01");
    }

    @Test
    void aLoadedTableKeepsItsRowsViewsAndReadersThroughEveryChange() {
        String table = "source: {file: '*.csv'}\nwrite: append\nextract: new_files\ncolumns: {a: %s, b: %s}\n%s";
        sandbox.data("0.csv", "a,b\n1,10\n2,20\n3,30\n")
                .project("silver/t.yaml", table.formatted("int", "int", ""))
                .project("gold/own.sql", model("write: view", "select count(*) as n from silver.t"))
                .load();
        sandbox.execute(
                "create view public.v as select a from silver.t",
                "grant select on silver.t, public.v to pg_monitor",
                "create index by_b on silver.t (b)");
        int rows = 3;
        for (String change : List.of(
                "int int a",
                "bigint int a",
                "bigint bigint a",
                "bigint text a",
                "bigint text b",
                "text text all",
                "text text a",
                "text text")) {
            String[] words = change.split(" ", -1);
            sandbox.project(
                            "silver/t.yaml",
                            table.formatted(words[0], words[1], words.length > 2 ? "distribute_by: " + words[2] : ""))
                    .data(++rows + ".csv", "a,b\n" + rows + ",0\n");
            assertThat(countsDuringLoad("silver.t")).as(change).isSubsetOf(rows - 1L, (long) rows);
            assertThat(distributed()).isEqualTo(words.length > 2 ? List.of("silver.t by " + words[2]) : List.of());
            assertThat(
                            sandbox.value(
                                    "select (select n from gold.own), (select count(distinct a) from public.v), has_table_privilege('pg_monitor', 'silver.t', 'select'),"
                                            + " has_table_privilege('pg_monitor', 'public.v', 'select'), to_regclass('silver.by_b') is not null"))
                    .as(change)
                    .isEqualTo(rows + "|" + rows + "|true|true|true");
        }
    }

    @Test
    void aNewDistributionNeedsNoNewRows() {
        String table = "source: {file: '*.csv'}\nwrite: append\nextract: new_files\n";
        sandbox.data("0.csv", "a\n1\n2\n").project("silver/t.yaml", table).load();
        sandbox.project("silver/t.yaml", table + "distribute_by: a").load();

        assertThat(distributed()).containsExactly("silver.t by a");
        assertThat(sandbox.rows("select a from silver.t order by a")).containsExactly("1", "2");
    }

    @ParameterizedTest
    @CsvSource({"replace, n", "recreate, n", "replace, all"})
    void noReaderSeesAReplacedTableEmpty(String write, String key) {
        String model = model("write: " + write + "\ndistribute_by: " + key, "select %s from generate_series(1, 600) n");
        sandbox.project("gold/other.sql", model("distribute_by: n", "select 1 as n"))
                .project("gold/t.sql", model.formatted("n"))
                .load();
        try (Session reader = sandbox.observer().privateSession().begin()) {
            reader.execute("set transaction isolation level repeatable read; select count(*) from gold.other");
            assertThat(countsDuringLoad("gold.t")).containsOnly(600L);
            assertThat(reader.number("select count(*) from gold.t")).isEqualTo(600);
        }

        sandbox.project("gold/t.sql", model.formatted("0 as added, n"));
        assertThat(countsDuringLoad("gold.t")).containsOnly(600L);
    }

    /** Loads everything, while another session counts the table's rows again and again. */
    private Set<Long> countsDuringLoad(String table) {
        sandbox.smelter();
        CompletableFuture<Run> load = CompletableFuture.supplyAsync(sandbox::load);
        Set<Long> counts = new HashSet<>();
        try (Session reader = sandbox.observer().privateSession()) {
            await().pollInSameThread()
                    .pollInterval(Duration.ofMillis(10))
                    .atMost(Duration.ofMinutes(2))
                    .until(() -> {
                        counts.add(reader.number("select count(*) from " + table));
                        return load.isDone();
                    });
        }
        load.join();
        return counts;
    }

    @Test
    void aGroupIsCheckedTriedRenamedAndRebuiltWithItsViews() {
        String merge = "write: merge\nkey: [id]\ndistribute_by: id\n";
        sandbox.project("smelter.yaml", "groups: {all_three: [silver.t, silver.v, gold.t]}")
                .project("silver/t.sql", model(merge, "select generate_series(1, 9) as id"))
                .project("silver/v.sql", model("write: view", "select * from silver.t"))
                .project("gold/t.sql", model(merge + "checks: [{unique: id}]", "select * from silver.v"));
        RunRequest dryRun = RunRequest.EVERYTHING.with().dryRun(true).build();
        assertThat(problems()).isEmpty();
        assertThat(rows(sandbox.load(dryRun), "gold.t").inserted()).isEqualTo(9);
        assertThat(distributed()).isEmpty();
        sandbox.load();

        sandbox.project("silver/t.sql", model(merge, "select cast(generate_series(1, 10) as bigint) as id, 1 as added"))
                .delete("project/gold/t.sql")
                .project("smelter.yaml", "groups: {all_three: [silver.t, silver.v, gold.u]}")
                .project("gold/u.sql", model(merge + "renamed_from: gold.t", "select * from silver.v"));
        assertThat(problems()).isEmpty();
        assertThat(rows(sandbox.load(dryRun), "gold.u").updated()).isEqualTo(9);
        assertThat(rows(sandbox.load(), "gold.u").updated()).isEqualTo(9);
        sandbox.load(RunRequest.EVERYTHING.with().rebuild(List.of("silver.t")).build());

        assertThat(distributed()).containsExactly("gold.u by id", "silver.t by id");
        assertThat(sandbox.value("select count(*), sum(added) from gold.u")).isEqualTo("10|10");
        assertThat(cluster.workers().get(0).value("select sum(added) from silver.v"))
                .isEqualTo("10");
    }

    @ParameterizedTest
    @CsvSource({"id, id", "id, other", "other, id", "id, all", "all, id", "'', id", "id, ''"})
    void checksFindTheSameRowsWhereverTheTablesAre(String own, String parents) {
        sandbox.project(
                        "silver/p.sql",
                        model(
                                parents.isEmpty() ? "write: replace" : "distribute_by: " + parents,
                                "select id, -id as other from generate_series(1, 20) id"))
                .project(
                        "gold/t.sql",
                        model(
                                (own.isEmpty() ? "" : "distribute_by: " + own) + """

                checks:
                  - {references: {table: silver.p, match: {id: id}}, severity: warn}
                  - {unique: other, severity: warn}
                  - {outliers: {column: amount, sigmas: 3}, severity: warn}
                  - {rows: {max: 22}, severity: warn}""",
                                "select id, id % 21 as other, case id when 5 then 999 else 1 end as amount from generate_series(1, 23) id"));

        assertThat(sandbox.load().step("gold.t").orElseThrow().failedChecks())
                .map(FailedCheck::rows)
                .containsExactly(3L, 2L, 1L, 1L);
    }

    @Test
    void whatOnlyTheWarehouseCanTellIsAProblemAndAFailureWithItsRemedy() {
        String append = "source: {file: t.csv}\nwrite: append\nkey: [id]\n";
        sandbox.data("t.csv", "id,shop\n1,\n")
                .project("bronze/nulls.yaml", append)
                .project("silver/a.sql", model("distribute_by: x", "select 1 as x, 2 as y"))
                .load();
        sandbox.execute(
                        "create table public.mine (id text, shop text)",
                        "create table public.by_shop (id text, shop text)",
                        "select create_distributed_table('public.by_shop', 'shop')")
                .project(
                        "bronze/nulls.yaml",
                        append.replace("[id]", "[id, shop]") + "max_rejects: 1\ndistribute_by: shop")
                .project("bronze/mine.yaml", append + "target: public.mine\ndistribute_by: id")
                .project("bronze/by_shop.yaml", append + "target: public.by_shop")
                .project("gold/typo.sql", model("distribute_by: idd", "select 1 as id"))
                .project("gold/doc.sql", model("distribute_by: doc", "select cast('{}' as json) as doc"))
                .project("gold/joined.sql", "select l.x from silver.a l left join silver.a r on l.y = r.y");

        List<String> problems = problems();
        Map.of(
                        "bronze.nulls",
                        "Fill it in",
                        "bronze.mine",
                        "Distribute it yourself",
                        "bronze.by_shop",
                        "Distribute by id",
                        "gold.typo",
                        "'distribute_by' names the column 'idd'",
                        "gold.doc",
                        "Choose a number",
                        "gold.joined",
                        "distribute_by: all")
                .forEach((table, remedy) -> {
                    assertThat(problems).anyMatch(problem -> problem.contains(remedy));
                    assertThat(sandbox.failure(table)).contains(remedy);
                });
    }

    @Test
    void aTableThatItsOwnerDistributedIsMergedAsItIs() {
        sandbox.execute(
                        "create table public.t (id int primary key, n int)",
                        "select create_distributed_table('public.t', 'id', shard_count => 3)",
                        "insert into public.t values (1, 0), (2, 0)")
                .data("t.csv", "id,n\n2,2\n3,3\n")
                .project(
                        "gold/t.yaml",
                        "source: {file: t.csv}\ntarget: public.t\nwrite: merge\nkey: [id]\nmissing: delete")
                .load();

        assertThat(sandbox.rows("select id, n from public.t order by id")).containsExactly("2|2", "3|3");
        assertThat(sandbox.value("select shard_count from citus_tables")).isEqualTo("3");
    }

    @Test
    void aWorkerThatIsLostDuringALoadLeavesTheRowsAndTheWatermark() throws Exception {
        // The check keeps the load waiting, after it has written on both workers, until the test frees the lock.
        sandbox.execute("create table public.orders as select id, 0 as n, 1 as version from generate_series(1, 100) id")
                .project(
                        "gold/t.sql",
                        model(
                                "write: merge\nkey: [id]\ndistribute_by: id\nextract: {cursor: version}\nretries: 0\n"
                                        + "checks: [{query: 'select 1 where cast(pg_advisory_xact_lock(7) as text) is null'}]",
                                "select * from public.orders"))
                .load();
        String state = "select t.*, w.value from (select count(*), sum(n) from gold.t) t, etl.watermarks w";
        sandbox.execute("update public.orders set n = 1, version = 2");
        Run run;
        try (Connection lock = cluster.coordinator().begin("select pg_advisory_xact_lock(7)")) {
            run = sandbox.smelter().runs().start(RunRequest.EVERYTHING, Origin.api(null));
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !cluster.coordinator()
                            .value("select 1 from pg_locks where locktype = 'advisory' and objid = 7 and not granted")
                            .isEmpty());
            cluster.workers()
                    .get(0)
                    .execute(
                            "select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = current_database() and backend_xid is not null");
            lock.rollback();
        }

        Step lost = sandbox.await(run).steps().get(0);
        assertThat(lost.status()).isEqualTo(Status.FAILED);
        assertThat(lost.errorCode()).as(lost.error()).isEqualTo(ErrorCode.CONNECTION_FAILED.name());
        assertThat(sandbox.value(state)).isEqualTo("100|0|1");
        assertThat(distributed()).containsExactly("gold.t by id");
        sandbox.load();
        assertThat(sandbox.value(state)).isEqualTo("100|100|2");
    }

    /** Takes the statements of a dry run from the SQL log, and runs them again with their plans. */
    @Test
    void theWorkersRankLookUpMergeAndCheckWithoutSendingRowsToTheCoordinator() {
        String source = model(
                "distribute_by: id",
                "select id, id %% 5 as shop, %d * (id %% 2) as n, at from generate_series(%d, %d) id, generate_series(1, 2) at");
        sandbox.project("silver/source.sql", source.formatted(1, 1, 40))
                .project(
                        "silver/shops.sql",
                        model(
                                "distribute_by: all\nwrite: merge\nkey: [shop]\nsurrogate_key: sk",
                                "select generate_series(0, 4) as shop"))
                .project("gold/t.sql", model("""
                write: merge
                key: [id]
                distribute_by: id
                latest_by: at
                missing: delete
                lookups: {sk: {table: silver.shops, match: {shop: shop}}}
                checks: [{unique: id}, {references: {table: silver.source, match: {id: id}}}, {references: {table: silver.shops, match: {sk: sk}}}]""", "select * from silver.source"))
                .load();
        sandbox.project("silver/source.sql", source.formatted(2, 5, 44)).load("silver.source");
        List<String> statements = sqlOf(RunRequest.EVERYTHING
                .only(List.of("gold.t"))
                .with()
                .dryRun(true)
                .build());

        Map<String, String> plans = new LinkedHashMap<>();
        try (Session session = sandbox.observer().privateSession().begin()) {
            for (String sql : statements) {
                if (sql.matches("(?s).*(etl\\.smelter_|\"gold\"\\.\"t\").*")
                        && !sql.contains("?")
                        && !sql.contains("to_regclass")) {
                    if (sql.matches("(?s)(insert|update|delete|select (?!create_distributed)).*")) {
                        plans.put(sql, String.join("\n", session.query("explain " + sql, row -> row.getString(1))));
                    }
                    session.execute(sql);
                }
            }
        }

        assertThat(plans.keySet())
                .anyMatch(sql -> sql.startsWith("insert into \"gold\""))
                .anyMatch(sql -> sql.startsWith("update \"gold\""))
                .anyMatch(sql -> sql.startsWith("delete from \"gold\""))
                .anyMatch(sql -> sql.contains("rank()"))
                .anyMatch(sql -> sql.contains("_sm_lookup0"))
                .anyMatch(sql -> sql.contains("occurrences"))
                .anyMatch(sql -> sql.contains("\"silver\".\"source\"") && sql.contains("not exists"));
        plans.forEach((sql, plan) -> assertThat(plan)
                .as(sql)
                .contains("Task Count: 4")
                .doesNotContain("Distributed Subplan", "pull to coordinator"));
        // Only the model's rows are sent, from worker to worker, as they enter the stage.
        assertThat(plans.values())
                .filteredOn(plan -> plan.contains("repartition"))
                .hasSize(1);
    }

    private List<String> sqlOf(RunRequest request) {
        List<String> logged = new CopyOnWriteArrayList<>();
        Logger log = Logger.getLogger("io.smelter.sql");
        Handler handler = new StreamHandler() {
            @Override
            public synchronized void publish(LogRecord line) {
                logged.add(new SimpleFormatter().formatMessage(line));
            }
        };
        log.setLevel(Level.FINE);
        log.setUseParentHandlers(false);
        log.addHandler(handler);
        try {
            sandbox.load(request);
            return logged;
        } finally {
            log.removeHandler(handler);
            log.setUseParentHandlers(true);
            log.setLevel(null);
        }
    }

    /** Each definition is loaded twice from one changing file: into bronze on the coordinator, and into silver on the workers. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void randomLoadsGiveWhatTheyGiveUndistributed(long seed) {
        String merge = "write: merge\nkey: [shop, id]\nmax_rejects: 100%\nmissing: delete\n";
        List<String> definitions = List.of(
                "key: [id]\nlatest_by: at\nmax_rejects: 100%\nwhere: n <> 3",
                merge + "latest_by: at\nreject_when: {unlucky: n = 4}",
                merge + "latest_by: at\nextract: {cursor: at}\ndeleted_when: n = 0\nwhere: n <> 3\ndeletes: flag",
                merge + "changed_at: at\nscd: 2\nlate_changes: skip\ndeleted_when: n = 0",
                merge + "changed_at: at\nscd: 2\nlate_changes: skip\nextract: {cursor: at}",
                "write: append\nkey: [id]\nlatest_by: at\nmax_rejects: 100%\nextract: {cursor: at}",
                "write: window\nmissing: delete\nextract: {cursor: at}\nwhere: id is not null and shop is not null");
        for (int i = 0; i < definitions.size(); i++) {
            String table =
                    "source: {file: t.csv}\nmax_shrink: 100%\ncolumns: {id: int, shop: int, n: int, at: timestamp}\n"
                            + definitions.get(i);
            sandbox.project("bronze/t" + i + ".yaml", table)
                    .project("silver/t" + i + ".yaml", table + "\ndistribute_by: id");
        }
        Random random = new Random(seed);
        List<String> lines = new ArrayList<>();
        for (int load = 0, row = 0; load < 4; load++) {
            lines.removeIf(line -> random.nextInt(line.contains(",,") || line.startsWith(",") ? 2 : 5) == 0);
            for (int i = 0; i < 15; i++) {
                // Some rows are late, and no two have the same time.
                LocalDateTime at = LocalDateTime.of(2020, 1, 10 + load - random.nextInt(3), 1, 0, 1)
                        .plusMinutes(row++);
                lines.add("%s,%s,%d,%s"
                        .formatted(
                                random.nextInt(15) == 0 ? "" : random.nextInt(10),
                                random.nextInt(40) == 0 ? "" : random.nextInt(2),
                                random.nextInt(6),
                                at));
            }
            Run run = sandbox.data("t.csv", "id,shop,n,at\n" + String.join("\n", lines) + "\n")
                    .load(RunRequest.EVERYTHING
                            .with()
                            .reconcile(random.nextBoolean())
                            .build());
            for (int i = 0; i < definitions.size(); i++) {
                String what = "load " + load + " of " + definitions.get(i);
                // A version that starts or ends at a load has each table's own time.
                String select =
                        "select regexp_replace(cast(to_jsonb(t) - '_load_id' - '_loaded_at' as text), '\"(?!2020|1900|9999)\\d{4}-[^\"]*', 'now', 'g') from %s.t"
                                + i + " t order by 1";
                assertThat(sandbox.rows(select.formatted("silver")))
                        .as(what)
                        .isNotEmpty()
                        .isEqualTo(sandbox.rows(select.formatted("bronze")));
                assertThat(rows(run, "silver.t" + i)).as(what).isEqualTo(rows(run, "bronze.t" + i));
            }
        }
    }
}
