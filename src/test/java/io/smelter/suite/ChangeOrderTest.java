package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which change wins and when it happens, where the source's times are in the future, stand still or go back. */
class ChangeOrderTest extends EngineSuite {
    private static final String COLUMNS = "columns: {id: int, since: timestamp}\n";
    private static final String VERSIONED = COLUMNS + "surrogate_key: sk\nscd: 2\nchanged_at: since\n";

    private void define(String rules) {
        sandbox.project("gold/d.yaml", "source: {file: d.csv}\nwrite: merge\nkey: [id]\n" + rules);
    }

    private Step load(String... rows) {
        return step(write(rows).load(), "gold.d");
    }

    private Sandbox write(String... rows) {
        return sandbox.data("d.csv", "id,city,since\n" + String.join("\n", rows) + "\n");
    }

    private List<String> cities() {
        return sandbox.rows("select city from gold.d order by id");
    }

    /** With the time of any load as {@code load}. */
    private List<String> versions() {
        return sandbox
                .rows("select city, _valid_from, _valid_to from gold.d where sk > 0 and id = 1 order by sk")
                .stream()
                .map(row -> row.replace("T00:00:00", "").replaceAll("[\\d-]+T[\\d:.]+", "load"))
                .toList();
    }

    private static String inHours(int hours) {
        return LocalDateTime.now(ZoneOffset.UTC).plusHours(hours).truncatedTo(ChronoUnit.HOURS) + ":00";
    }

    @Test
    void aRowFromTheFutureLoadsAndThenGivesWay() {
        define(COLUMNS + "latest_by: since\nmissing: keep");
        load("1,Oslo,2020-01-01", "2,Oslo,2999-01-01");
        load("1,Rome,2999-01-01", "2,Rome,2998-01-01");
        assertThat(cities()).containsExactly("Rome", "Rome");

        Step step = load("1,Bonn,2020-02-01", "2,Bonn,2020-02-01", "2,Rome,2998-01-01", "3,Bonn,2020-02-01", "3,Kiel,");

        assertThat(cities()).containsExactly("Bonn", "Bonn", "Bonn");
        assertThat(step.warnings()).singleElement().asString().contains("'since' is in the future", "1 key");
    }

    @Test
    void localTimesFromEastOfUtcKeepTheirOrder() {
        define(COLUMNS + "latest_by: since\nmissing: keep");
        load("1,Oslo," + inHours(-1), "1,Rome," + inHours(14), "2,Rome," + inHours(9));

        Step late = load("1,Bonn," + inHours(13), "2,Bonn," + inHours(-1));

        assertThat(late.rows().superseded()).isEqualTo(2);
        assertThat(cities()).containsExactly("Rome", "Rome");
    }

    @Test
    void aCursorThatReadsTheFutureRowAgainDoesNotBringItBack() {
        define(COLUMNS + "extract: {cursor: since, reconcile: never}");
        load("1,Oslo,2999-01-01");
        for (int run = 0; run < 3; run++) {
            load("1,Oslo,2999-01-01", "1,Rome,2020-02-01", "2,Bonn,2020-06-01");
            assertThat(cities()).containsExactly("Rome", "Bonn");
        }

        assertThat(load("1,Rome,2020-02-01", "2,Bonn,2020-06-01").watermark()).startsWith("2020-06-01");
    }

    @Test
    void aVersionThatStartsInTheFutureIsOvertakenOrCorrected() {
        define(VERSIONED + "missing: keep");
        load("1,Oslo,2020-01-01", "1,Kiel,2020-01-15", "1,Rome,2999-01-01");
        assertThat(load("1,Oslo,2020-01-01").rows().superseded()).isEqualTo(1);

        load("1,Oslo,2020-01-01", "1,Kiel,2020-01-15", "1,Rome,2999-01-01", "1,Bonn,2020-03-01");
        load("1,Linz,2999-01-01");
        load("1,Linz,2020-04-01");

        assertThat(versions())
                .containsExactly(
                        "Oslo|1900-01-01|2020-01-15",
                        "Kiel|2020-01-15|2020-03-01",
                        "Rome|2020-03-01|2020-03-01",
                        "Bonn|2020-03-01|2020-04-01",
                        "Linz|2020-04-01|9999-12-31");
    }

    @Test
    void aPlannedVersionStaysBehindAChangeThatComesBeforeIt() {
        define(VERSIONED + "missing: delete");
        load("1,Oslo,2020-01-01", "1,Rome,2999-01-01");
        String[] log = {"1,Oslo,2020-01-01", "1,Bonn,2020-03-01", "1,Bonn,2998-01-01", "1,Rome,2999-01-01"};
        load(log[0], log[1], log[3]);
        List<String> expected = List.of(
                "Oslo|1900-01-01|2020-03-01",
                "Rome|2020-03-01|2020-03-01",
                "Bonn|2020-03-01|2999-01-01",
                "Rome|2999-01-01|9999-12-31");
        assertThat(versions()).isEqualTo(expected);

        assertThat(load(log).rows().updated()).isZero();
        assertThat(versions()).isEqualTo(expected);
    }

    @Test
    void aCompleteReadWinsUnderMissingDeleteAndRewritesNoClosedVersion() {
        define(VERSIONED + "missing: delete");
        sandbox.project(
                "gold/flat.yaml",
                "source: {file: d.csv}\nwrite: merge\nkey: [id]\nlatest_by: since\nmissing: delete\n" + COLUMNS);
        load("1,Oslo,2020-01-01", "1,Rome,2020-02-01", "1,Bonn,2020-03-01");

        assertThat(load("1,Oslo,2020-01-01", "1,Rome,2020-02-01").rows())
                .isEqualTo(new RowCounts(2, 0, 1, 0, 0, 1, 0, 0, 0));
        sandbox.load(RunRequest.EVERYTHING.with().fullRefresh(true).build());

        assertThat(sandbox.value("select city from gold.flat")).isEqualTo("Rome");
        assertThat(versions())
                .containsExactly(
                        "Oslo|1900-01-01|2020-02-01",
                        "Rome|2020-02-01|2020-03-01",
                        "Bonn|2020-03-01|load",
                        "Rome|load|9999-12-31");
    }

    @Test
    void aChangeWhoseTimeDidNotMoveHappensWhenItIsLoaded() {
        define(VERSIONED + "missing: keep");
        load("1,Oslo,2020-01-01", "1,Rome,2020-02-01");
        load("1,Bonn,2020-02-01");
        load("1,Kiel,2020-03-01");

        assertThat(load("1,Oslo,2020-01-01", "1,Bonn,2020-02-01", "1,Kiel,2020-03-01")
                        .warnings())
                .isEmpty();
        assertThat(versions())
                .containsExactly(
                        "Oslo|1900-01-01|2020-02-01", "Rome|2020-02-01|load", "Bonn|load|load", "Kiel|load|9999-12-31");
    }

    @Test
    void changesAfterAReturnMakeVersionsWhateverTheirTime() {
        define(VERSIONED + "missing: delete");
        String stays = "2,Linz,2020-01-01";
        load(stays, "1,Oslo,2020-01-01");
        load(stays);
        load(stays, "1,Rome,2020-02-01", "1,Kiel,2020-02-15");
        load(stays, "1,Bonn,2020-03-01");

        assertThat(versions())
                .containsExactly("Oslo|1900-01-01|load", "Rome|load|load", "Kiel|load|load", "Bonn|load|9999-12-31");
    }

    @Test
    void aLateChangeThatTheVersionsLackAsks() {
        define(VERSIONED + "missing: keep");
        load("1,Oslo,2020-01-01", "1,Rome,2020-03-01");
        load("1,Oslo,2020-01-15");

        assertThat(write("1,Bonn,2020-02-01").failure()).contains("lacks changes", "Add late_changes: skip");

        define(VERSIONED + "missing: keep\nlate_changes: skip");
        assertThat(load("1,Bonn,2020-02-01").rows().superseded()).isEqualTo(1);
        assertThat(versions()).containsExactly("Oslo|1900-01-01|2020-03-01", "Rome|2020-03-01|9999-12-31");
    }

    @Test
    void aTimeThatAloneMovesReachesTheTablesDownstream() {
        define(COLUMNS + "changed_at: since\ndeleted_when: city = 'gone'\ndeletes: flag\nmissing: keep");
        sandbox.project("gold/early.sql", """
                /*---
                extract: {cursor: _load_id}
                write: merge
                key: [id]
                missing: delete
                ---*/ select id, since, _load_id from gold.d where since < '2020-06-01'""");
        String early = "select id, since from gold.early order by id";
        load("1,Oslo,2020-01-01", "2,Rome,2020-01-01");
        load("2,gone,2020-01-02");

        assertThat(load("1,Oslo,2020-02-01").rows()).isEqualTo(new RowCounts(1, 0, 0, 1, 0, 0, 0, 0, 0));
        assertThat(sandbox.rows(early)).containsExactly("1|2020-02-01T00:00:00", "2|2020-01-02T00:00:00");

        write("2,gone,2020-07-01")
                .load(RunRequest.EVERYTHING.with().onlyChanged(true).build());
        assertThat(sandbox.rows(early)).containsExactly("1|2020-02-01T00:00:00");
    }

    @Test
    void theLabelsOfANewColumnStampTheMembers() {
        define("surrogate_key: sk\n" + COLUMNS);
        load("1,Oslo,2020-01-01");

        sandbox.data("d.csv", "id,city,since,tier\n1,Oslo,2020-01-01,gold\n").load();

        assertThat(sandbox.rows(
                        "select tier from gold.d where _load_id = (select max(_load_id) from gold.d) order by sk"))
                .containsExactly("Corrupt", "Unknown", "gold");
    }
}
