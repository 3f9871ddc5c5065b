package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.RowCounts;
import io.smelter.testing.ImitatedServer;
import org.junit.jupiter.api.Test;

/** The scenarios on the imitation, and the mishaps that only an imitation has on demand. */
class ImitatedChangeFeedTest extends ChangeFeedScenarios<ImitatedServer> {

    @Override
    ImitatedServer openServer() {
        return new ImitatedServer();
    }

    @Test
    void aRestoredDatabaseIsComparedWhole() {
        server.follow("item");
        sandbox.project("bronze/versioned.yaml", VERSIONED + BY_ID + "missing: delete");
        server.postgres().backUp();
        change(insert(4, "d", 4), "update dbo.item set n = 9");
        load();
        server.postgres().restore();

        assertThat(load().steps()).allMatch(step -> step.warnings().toString().contains("whole source was read"));

        assertBothHave("1|1", "2|2", "3|3");
        change(insert(5, "e", 5));
        assertThat(load().steps()).allMatch(step -> step.rows().equals(RowCounts.inserted(1)));
        assertThat(rows("versioned")).containsExactly("1|1", "2|2", "3|3", "5|5");
    }

    @Test
    void aRestoredLogThatHasGrownPastTheWatermarkIsNoticed() {
        server.follow("item");
        server.postgres().backUp();
        change(insert(4, "d", 4));
        load();
        server.postgres().restore();
        change(insert(5, "e", 5));

        assertThat(warnings(load(), "captured")).contains(GAP);

        assertThat(rows("captured")).containsExactly("1|1", "2|2", "3|3", "5|5");
    }

    @Test
    void aCaptureJobThatIsBehindLosesNothingAndIsReported() {
        server.stopCapture();
        server.follow("item");
        assertThat(sandbox.failure("bronze.captured")).contains("has not reached 'dbo_item'");
        server.stopCapture();
        change(insert(4, "d", 4), "delete from dbo.item where id = 1");
        sandbox.load();
        change(
                "delete from dbo.item where id = 4",
                insert(1, "a", 8),
                "update imitation.commits set at = at - interval '3 hours'");

        assertThat(warnings(sandbox.load(), "captured")).contains("recorded nothing for 18", "Agent");

        load();
        assertBothHave("1|8", "2|2", "3|3");
    }

    @Test
    void changesThatCannotBeTrustedGiveWayToAComparison() {
        change("alter table dbo.item add unique (code) deferrable");
        server.follow("item");
        sandbox.project("bronze/captured.yaml", CAPTURED + "key: [code]");
        load();
        change("update dbo.item set code = chr(ascii(code) + 1)");
        assertThat(warnings(load(), "captured")).contains("order of the changes");
        assertThat(sandbox.rows("select code from bronze.captured order by id")).containsExactly("b", "c", "d");

        change("update dbo.item set n = 7 where id = 1", "delete from imitation.changes where operation = 3");
        assertThat(warnings(load(), "captured")).contains("order of the changes");

        change("update dbo.item set n = 0", """
                create or replace function imitation.changes_of(text) returns setof imitation.changes
                language sql security definer as 'call imitation.clean_up(); select * from imitation.changes'""");
        assertThat(warnings(sandbox.load("bronze.captured"), "captured")).contains("cleanup job");
        assertThat(rows("captured")).containsExactly("1|0", "2|0", "3|0");
    }

    @Test
    void aTrackedKeyThatChangesOnlyItsLetterCaseLeavesNoOldRow() {
        change(
                "create collation any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
                "create table dbo.tag (id varchar(10) collate any_case primary key, n int)",
                "insert into dbo.tag values ('abc', 1), ('def', 2)");
        server.follow("tag");
        sandbox.project("bronze/captured.yaml", CAPTURED.replace("item", "tag") + BY_ID)
                .project("bronze/tracked.yaml", TRACKED.replace("item", "tag") + BY_ID);
        load();
        change("update dbo.tag set id = 'ABC' where n = 1");

        load();

        assertBothHave("ABC|1", "def|2");
    }

    @Test
    void aLargeValueThatAnUpdateLeftOutIsNeverBlanked() {
        change("update imitation.options set omits_unchanged_text = true");
        followNotes();
        change(
                "update dbo.item set note = null where id = 2",
                "update dbo.item set n = 5",
                insert(4, "d", 4),
                "update dbo.item set note = 'new' where id = 4",
                "update dbo.item set n = 6");

        assertThat(warnings(load(), "captured")).isEmpty();
        assertThat(notes()).containsExactly("1|6|one", "2|6|null", "3|6|null", "4|6|new");

        change("update dbo.item set n = 7 where id = 1", "update dbo.item set note = 'uno' where id = 1");
        assertThat(warnings(load(), "captured")).contains("left out a large value");
        assertThat(notes()).contains("1|7|uno");
    }

    @Test
    void theFirstLoadAsksForTheChangeTable() {
        server.follow("item");
        change("update imitation.options set hides_change_tables = true");

        assertThat(sandbox.failure("bronze.captured"))
                .contains("grant select on cdc.\"dbo_item_CT\" to \"smelter_test_");
    }

    @Test
    void versionsGoPastTwoBillion() {
        change("insert into imitation.commits values (1, 3000000000, now())");
        server.follow("item");
        load();
        change(insert(4, "d", 4));

        assertThat(step(load(), "bronze.tracked").rows()).isEqualTo(RowCounts.inserted(1));
    }

    @Test
    void anInvalidValueIsRejectedAndTheFeedGoesOn() {
        server.follow("item");
        sandbox.project("bronze/captured.yaml", CAPTURED + BY_ID + "max_rejects: 1")
                .project("bronze/tracked.yaml", TRACKED + BY_ID + "max_rejects: 1");
        load();
        change("update dbo.item set n = 9, changed = 'infinity' where id = 1", "delete from dbo.item where id = 2");

        assertThat(load().steps()).allMatch(step -> step.rows().rejected() == 1);
        assertBothHave("1|1", "3|3");
    }
}
