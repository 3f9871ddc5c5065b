package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.app.ProjectCheck;
import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.ChangeServer;
import io.smelter.testing.EngineSuite;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Change data capture, change tracking and rowversion, as they have to work on SQL Server and on its imitation. */
abstract class ChangeFeedScenarios<S extends ChangeServer> extends EngineSuite {
    static final String MERGE = "source: {connection: erp, table: dbo.item}\nwrite: merge\nretries: 0\n";
    static final String CAPTURED = MERGE + "extract: {cdc: dbo_item}\n";
    static final String TRACKED = MERGE + "extract: change_tracking\n";
    static final String VERSIONED = MERGE + "extract: {cursor: rv}\n";
    static final String BY_ID = "key: [id]\n";
    static final String GAP = "no longer has all changes";

    S server;

    abstract S openServer();

    @BeforeEach
    void items() {
        server = openServer();
        change("create table dbo.item (id int primary key, code varchar(10) not null, n int, changed datetime2)");
        server.addRowVersion("item");
        change(
                "insert into dbo.item (id, code, n, changed) values (1, 'a', 1, '2020-01-01'), (2, 'b', 2, '2020-01-01'), (3, 'c', 3, '2020-01-01')");
        sandbox.project("smelter.yaml", server.reader().settings())
                .project("bronze/captured.yaml", CAPTURED + BY_ID)
                .project("bronze/tracked.yaml", TRACKED + BY_ID);
    }

    @AfterEach
    void closeServer() {
        if (server != null) {
            server.close();
        }
    }

    void change(String... statements) {
        server.owner().execute(statements);
    }

    static String insert(int id, String code, int n) {
        return "insert into dbo.item (id, code, n, changed) values (%d, '%s', %d, '2020-06-01')".formatted(id, code, n);
    }

    Run load() {
        server.awaitCapture();
        return sandbox.load();
    }

    List<String> rows(String table) {
        return sandbox.rows("select id, n from bronze." + table + " order by id");
    }

    void assertBothHave(String... rows) {
        assertThat(rows("captured")).containsExactly(rows);
        assertThat(rows("tracked")).containsExactly(rows);
    }

    static String warnings(Run run, String table) {
        return String.join("\n", step(run, "bronze." + table).warnings());
    }

    @Test
    void aNewParamLosesNoDeleteAndKeepsTheRowsOfTheEarlierValue() {
        change(insert(4, "d", 2));
        server.follow("item");
        String where = "where: n between @low and @low + 1";
        sandbox.project("smelter.yaml", server.reader().settings() + "params: {low: {type: int, default: 1}}")
                .project("bronze/captured.yaml", CAPTURED + BY_ID + where)
                .project("bronze/tracked.yaml", TRACKED + BY_ID + where);
        load();
        change("delete from dbo.item where id = 2", "update dbo.item set n = 9 where id = 4");
        server.awaitCapture();

        sandbox.load(RunRequest.EVERYTHING.withParams(Map.of("low", "3")));

        assertBothHave("1|1", "3|3");
    }

    @Test
    void aSnapshotIsFollowedByChangesInTheirOrder() {
        server.follow("item");
        sandbox.project("bronze/flagged.yaml", CAPTURED + BY_ID + "deletes: flag")
                .project("bronze/small.yaml", CAPTURED + BY_ID + "where: n < 10")
                .project("bronze/small_tracked.yaml", TRACKED + BY_ID + "where: n < 10\ndeletes: flag");
        server.awaitCapture();
        assertThat(ProjectCheck.run(sandbox.options()).problems()).isEmpty();
        load();
        assertBothHave("1|1", "2|2", "3|3");
        change(
                "update dbo.item set n = 5 where id = 1",
                "update dbo.item set n = 50 where id = 1",
                insert(4, "d", 4),
                "delete from dbo.item where id = 4",
                "delete from dbo.item where id = 2",
                insert(2, "b", 7),
                "update dbo.item set id = 30 where id = 3");

        Run run = load();

        assertThat(run.steps()).flatMap(Step::warnings).isEmpty();
        assertBothHave("1|50", "2|7", "30|3");
        assertThat(step(run, "bronze.captured").rows().read()).isEqualTo(8);
        assertThat(rows("small")).containsExactly("2|7", "30|3");
        assertThat(sandbox.rows("select id, n, _is_deleted from bronze.flagged order by id"))
                .containsExactly("1|50|false", "2|7|false", "3|3|true", "30|3|false");
        assertThat(sandbox.rows("select id, _is_deleted from bronze.small_tracked order by id"))
                .containsExactly("1|true", "2|false", "3|true", "30|false");
        assertThat(load().steps()).allMatch(step -> step.rows().read() == 0);
    }

    @Test
    void aGapInRetentionComparesTheWholeTable() {
        server.follow("item");
        load();
        change("delete from dbo.item where id = 1", "update dbo.item set n = 9 where id = 2");
        server.cleanUp("item");
        change(insert(4, "d", 4));

        Run run = load();

        assertThat(List.of(warnings(run, "captured"), warnings(run, "tracked"))).allMatch(text -> text.contains(GAP));
        assertBothHave("2|9", "3|3", "4|4");
        assertThat(load().steps())
                .allMatch(step -> step.rows().read() == 0 && step.warnings().isEmpty());
    }

    @Test
    void whatIsOffOrNotGrantedIsNamed() {
        assertThat(sandbox.failure("bronze.captured")).contains("sp_cdc_enable_db");
        assertThat(sandbox.failure("bronze.tracked")).contains("allow_snapshot_isolation");
        server.enableCapture();
        server.allowSnapshots();
        assertThat(sandbox.failure("bronze.captured")).contains("'dbo_item' does not exist");
        assertThat(sandbox.failure("bronze.tracked")).contains("Change tracking is off for dbo.item");
        server.capture("item", "dbo_item");
        server.track("item");
        assertThat(sandbox.failure("bronze.captured")).contains("may not be read by this login");
        assertThat(sandbox.failure("bronze.tracked")).containsIgnoringCase("grant");
        server.grantChanges();
        load();
        assertBothHave("1|1", "2|2", "3|3");
    }

    @Test
    void aKeyOrATableThatTheChangesDoNotFitIsRefused() {
        change("create table dbo.other (id int primary key, n int)");
        server.follow("item");
        server.awaitCapture();
        sandbox.project("bronze/captured.yaml", CAPTURED + "key: [code]")
                .project("bronze/tracked.yaml", TRACKED + "key: [code]")
                .project("bronze/other.yaml", CAPTURED.replace("dbo.item", "dbo.other") + BY_ID)
                .project("bronze/elsewhere.yaml", TRACKED.replace("dbo.item", "crm.dbo.item") + BY_ID);

        Run run = sandbox.run();

        assertThat(step(run, "bronze.captured").error()).contains("unique index on code");
        assertThat(step(run, "bronze.tracked").error()).contains("Use key: [id]");
        assertThat(step(run, "bronze.other").error()).contains("not of dbo.other");
        assertThat(step(run, "bronze.elsewhere").error()).contains("databaseName=crm");
    }

    @Test
    void aChangeOfAUniqueKeyLeavesNoOldRow() {
        change("create unique index by_code on dbo.item (code)");
        server.follow("item");
        sandbox.project("bronze/captured.yaml", CAPTURED + "key: [code]");
        load();
        change(
                "update dbo.item set code = 'A' where id = 1",
                "update dbo.item set code = 'x' where id = 2",
                "update dbo.item set code = 'b' where id = 3");

        assertThat(warnings(load(), "captured")).isEmpty();

        assertThat(sandbox.rows("select id, code from bronze.captured order by id"))
                .containsExactly("1|A", "2|x", "3|b");
    }

    @Test
    void addedDroppedAndComputedColumnsNeverLoadAsNull() {
        server.addComputedColumn("item", "twice", "id * 2");
        server.follow("item");
        assertThat(warnings(load(), "captured")).contains("no values for twice");
        change("alter table dbo.item add grade int not null default 7", insert(4, "d", 4));

        Run added = load();

        assertThat(warnings(added, "captured")).contains("no values for twice, grade");
        assertThat(sandbox.rows("select twice, grade from bronze.tracked order by id"))
                .containsExactly("2|7", "4|7", "6|7", "8|7");

        change("alter table dbo.item drop column n");
        assertThat(sandbox.run().steps()).allMatch(step -> step.error().contains("'n' was loaded before"));
        change("alter table dbo.item add n int", "update dbo.item set n = 6");
        server.awaitCapture();
        assertThat(sandbox.failure("bronze.captured")).contains("'n' was loaded before");
        assertThat(rows("captured")).containsExactly("1|1", "2|2", "3|3", "4|4");

        server.capture("item", "second");
        sandbox.project("bronze/captured.yaml", CAPTURED.replace("dbo_item", "second") + BY_ID);
        load();
        assertBothHave("1|6", "2|6", "3|6", "4|6");
        assertThat(sandbox.value("select sum(grade) from bronze.captured")).isEqualTo("28");
    }

    @Test
    void aDimensionGetsAVersionForEachLoadOrForEachChange() {
        server.follow("item");
        String dimension = CAPTURED + BY_ID + "surrogate_key: item_key\ncolumns: {n: {scd: 2}}\n";
        sandbox.project("bronze/by_load.yaml", dimension)
                .project("bronze/by_change.yaml", dimension + "changed_at: changed");
        load();
        change(
                "update dbo.item set n = 10, changed = '2021-01-01' where id = 1",
                "update dbo.item set n = 20, changed = '2022-01-01' where id = 1",
                "update dbo.item set n = 9, changed = '2021-01-01' where id = 2",
                "delete from dbo.item where id = 2",
                "delete from dbo.item where id = 3",
                insert(3, "c", 3));
        load();
        load();

        String versions = "select id, n, _is_current from bronze.%s where id > 0 order by id, _valid_from";
        assertThat(sandbox.rows(versions.formatted("by_load")))
                .containsExactly("1|1|false", "1|20|true", "2|2|false", "3|3|true");
        assertThat(sandbox.rows(versions.formatted("by_change")))
                .containsExactly("1|1|false", "1|10|false", "1|20|true", "2|2|false", "2|9|false", "3|3|true");
        assertThat(sandbox.rows("select _valid_from from bronze.by_change where id = 1 order by 1"))
                .containsExactly("1900-01-01T00:00:00", "2021-01-01T00:00:00", "2022-01-01T00:00:00");
    }

    @Test
    void aTruncateIsNoticedThoughNoVersionHasPassed() {
        server.allowSnapshots();
        server.track("item");
        server.grantChanges();
        sandbox.load("bronze.tracked");
        assertThat(step(sandbox.load("bronze.tracked"), "bronze.tracked").rows().read())
                .isZero();
        change("truncate table dbo.item", insert(4, "d", 4));

        sandbox.load("bronze.tracked");

        assertThat(rows("tracked")).containsExactly("4|4");
    }

    @Test
    void aRowVersionWaitsForAnOpenTransaction() throws SQLException {
        assumeTrue(
                server.readsPastOpenTransactions(),
                "Without read committed snapshot, the load would wait for this test's own transaction");
        sandbox.project("silver/a.yaml", VERSIONED + BY_ID)
                .project(
                        "silver/b.yaml",
                        VERSIONED.replace("table: dbo.item", "query: \"select * from dbo.item where rv > @watermark\"")
                                + BY_ID);
        sandbox.load("silver");
        try (Connection slow = server.owner().begin(insert(4, "d", 4))) {
            change(insert(5, "e", 5));
            assertThat(sandbox.load("silver").steps())
                    .allMatch(step -> step.rows().read() == 0);
            slow.commit();
        }

        assertThat(sandbox.load("silver").steps()).allMatch(step -> step.rows().equals(RowCounts.inserted(2)));

        assertThat(sandbox.load("silver").steps()).allMatch(step -> step.rows().read() == 0);
    }

    void followNotes() {
        server.addLargeText("item", "note");
        change("update dbo.item set note = case id when 1 then 'one' when 2 then 'two' end");
        server.follow("item");
        load();
    }

    List<String> notes() {
        return sandbox.rows("select id, n, note from bronze.captured order by id");
    }

    @Test
    void eachVersionHasTheLargeValueOfItsTime() {
        sandbox.project(
                "bronze/history.yaml",
                CAPTURED + BY_ID
                        + "surrogate_key: item_key\nchanged_at: changed\ncolumns: {n: {scd: 2}, note: {scd: 2}}");
        followNotes();
        change(
                "update dbo.item set n = 5, changed = '2021-01-01'",
                "update dbo.item set note = case id when 3 then 'three' end, changed = '2022-01-01' where id > 1");

        assertThat(load().steps()).flatMap(Step::warnings).isEmpty();

        assertThat(notes()).containsExactly("1|5|one", "2|5|null", "3|5|three");
        assertThat(sandbox.rows("select n, note from bronze.history where id > 1 order by id, _valid_from"))
                .containsExactly("2|two", "5|two", "5|null", "3|null", "5|null", "5|three");
    }

    @Test
    void oneTransactionsChangesKeepTheirOrder() {
        server.follow("item");
        load();
        change(
                "begin transaction; update dbo.item set n = 5 where id = 1; update dbo.item set n = 6 where id = 1; delete from dbo.item where id = 2; "
                        + insert(2, "b", 7) + "; " + insert(4, "d", 4) + "; delete from dbo.item where id = 4; commit");

        assertThat(warnings(load(), "captured")).isEmpty();
        assertBothHave("1|6", "2|7", "3|3");
    }
}
