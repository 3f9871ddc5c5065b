package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Slowly changing dimensions: types 0 to 3, their times, deletes and returns, and surrogate keys. */
class HistoryTest extends EngineSuite {
    private static final String TIMED = "changed_at: since\ndeleted_when: op = 'D'\nmissing: keep\n";
    private static final String LOG = "id,since,op,city,name,tier,joined\n";

    private void define(String rules) {
        sandbox.project("gold/d.yaml", "source: {file: d.csv}\nwrite: merge\nsurrogate_key: sk\n" + rules);
    }

    private Step load(String csv) {
        return step(sandbox.data("d.csv", csv).load(), "gold.d");
    }

    private List<String> members(String columns) {
        return sandbox.rows("select " + columns + " from gold.d where sk > 0 order by sk").stream()
                .map(row -> row.replace("T00:00:00", ""))
                .toList();
    }

    private List<String> everything() {
        return sandbox.rows("select * from gold.d order by sk");
    }

    @Test
    void theFourTypesMixInOneTableAndKeysSurviveRerunsAndRefreshes() {
        define("key: [id]\ncolumns: {id: int, city: {scd: 2}, tier: {scd: 3}, joined: {scd: 0}, code: text(3)}");
        String header = "id,city,name,tier,joined,code\n";
        load(header + "2,,Bo,basic,2020,b\n1,Oslo,Al,basic,2019,a\n3,Smith,Cy,basic,2021,c\n4,Smith,Di,,2022,d\n");
        String second = header
                + "1,Rome,Alf,gold,1999,a\n2,Bonn,Bo,basic,2020,b\n3,SMITH,Cy,basic,2021,c\n4,Smith ,Di,,2022,d\n";

        assertThat(load(second).rows()).isEqualTo(new RowCounts(4, 0, 4, 0, 0, 0, 0, 0, 0));
        String third = second.replace("Alf,gold,1999", "Alfred,gold,1998").replace("2020", "1997");
        assertThat(load(third).rows()).isEqualTo(new RowCounts(4, 0, 1, 3, 0, 0, 0, 0, 0));

        assertThat(members("sk, id, city, name, tier, previous_tier, joined, _is_current"))
                .containsExactly(
                        "1|1|Oslo|Alfred|gold|basic|2019|false",
                        "2|2|null|Bo|basic|null|2020|false",
                        "3|3|Smith|Cy|basic|null|2021|false",
                        "4|4|Smith|Di|null|null|2022|false",
                        "5|1|Rome|Alfred|gold|basic|2019|true",
                        "6|2|Bonn|Bo|basic|null|2020|true",
                        "7|3|SMITH|Cy|basic|null|2021|true",
                        "8|4|Smith |Di|null|null|2022|true");
        assertThat(sandbox.rows("select o._valid_from, n._valid_to from gold.d o join gold.d n on n.id = o.id"
                        + " and n._valid_from = o._valid_to and n._valid_from = n._loaded_at where o.id = 2"))
                .containsExactly("1900-01-01T00:00:00|9999-12-31T00:00:00");
        assertThat(sandbox.rows("select sk, id, city, code, _is_current from gold.d where sk < 0 order by sk"))
                .containsExactly("-2|null|Corrupt|null|true", "-1|null|Unknown|null|true");

        List<String> before = everything();
        sandbox.load(RunRequest.EVERYTHING.with().fullRefresh(true).build());
        assertThat(everything()).isEqualTo(before);
    }

    @Test
    void aMemberThatIsAbsentAndComesBackUnchangedHasTwoVersionsWithAGap() {
        define("key: [a, b]\nscd: 2\nmissing: delete\nmax_rejects: 1");
        String stays = "a,b,city\na,bc,Oslo\nx,,Nowhere\n";
        assertThat(load(stays + "ab,c,Rome\n").rows()).isEqualTo(new RowCounts(3, 2, 0, 0, 0, 0, 0, 1, 0));

        assertThat(load("a,b,city\na,bc,Oslo\n").rows().missing()).isEqualTo(1);
        List<String> deleted = everything();
        assertThat(members("a, b, _is_current, _is_deleted")).containsExactly("a|bc|true|false", "ab|c|false|true");
        for (int run = 0; run < 3; run++) {
            assertThat(load(stays).rows()).isEqualTo(new RowCounts(2, 0, 0, 1, 0, 0, 0, 1, 0));
        }
        assertThat(everything()).isEqualTo(deleted);

        assertThat(load(stays + "ab,c,Rome\n").rows().updated()).isEqualTo(1);
        assertThat(members("a, b, _is_current, _is_deleted"))
                .containsExactly("a|bc|true|false", "ab|c|false|false", "ab|c|true|false");
        assertThat(sandbox.value("select count(*) from gold.d o, gold.d n"
                        + " where o.sk = 2 and n.sk = 3 and o._valid_to < n._valid_from"))
                .isEqualTo("1");
    }

    @Test
    void eachChangeInABatchCountsAndLateOnesAreSetAside() {
        define(TIMED
                + "late_changes: skip\nkey: [id]\ncolumns: {id: int, since: date, op: {store: false}, city: {scd: 2}, tier: {scd: 3},"
                + " joined: {scd: 0}}");
        String log = LOG + """
                1,2026-01-09,,Bonn,Alf,gold,c
                1,2026-01-01,,Oslo,Al,basic,a
                1,2026-01-03,,Rome,Al,silver,b
                1,2026-01-05,,Rome,Al,silver,b
                2,2026-01-02,,Oslo,Bo,basic,a
                2,2026-01-04,D,,,,
                2,2026-01-06,,Oslo,Bo,basic,b
                2,2026-01-08,D,,,,
                """;
        assertThat(load(log).rows()).isEqualTo(new RowCounts(8, 2, 3, 1, 2, 0, 0, 0, 0));
        String columns =
                "id, city, name, previous_tier, joined, since, _valid_from, _valid_to, _is_current, _is_deleted";
        assertThat(members(columns))
                .containsExactly(
                        "1|Oslo|Alf|silver|a|2026-01-01|1900-01-01|2026-01-03|false|false",
                        "1|Rome|Alf|silver|a|2026-01-05|2026-01-03|2026-01-09|false|false",
                        "1|Bonn|Alf|silver|a|2026-01-09|2026-01-09|9999-12-31|true|false",
                        "2|Oslo|Bo|null|a|2026-01-04|1900-01-01|2026-01-04|false|false",
                        "2|Oslo|Bo|null|a|2026-01-08|2026-01-06|2026-01-08|false|true");

        List<String> before = everything();
        Step reread = load(log);
        assertThat(reread.rows().superseded()).isEqualTo(6);
        assertThat(reread.warnings()).isEmpty();
        Step late = load(LOG + "1,2026-01-04,,Paris,Old,none,x\n1,2026-01-07,D,,,,\n");
        assertThat(late.warnings()).singleElement().asString().contains("in 2 rows", "rebuild");
        assertThat(everything()).isEqualTo(before);

        // A second change on the same day; a second delete, which outranks a return before it; a delete before any row.
        load(LOG
                + "1,2026-01-09,,Bern,Alf,gold,c\n2,2026-01-20,D,,,,\n3,2026-01-01,D,,,,\n3,2026-01-02,,Rome,Cy,a,a\n");
        load(LOG + "2,2026-01-15,,Oslo,Bo,basic,b\n");
        assertThat(members("id, city, since, _is_current").subList(2, 7))
                .containsExactly(
                        "1|Bonn|2026-01-09|false",
                        "2|Oslo|2026-01-04|false",
                        "2|Oslo|2026-01-20|false",
                        "1|Bern|2026-01-09|true",
                        "3|Rome|2026-01-02|true");
    }

    @Test
    void aCursorFeedsTheHistoryAndNoOlderRowBringsADeletedMemberBack() {
        define("key: [id]\nextract: {cursor: n}\ndeleted_when: op = 'D'\n"
                + "columns: {id: int, n: int, op: {store: false}, city: {scd: 2}}");
        String log = "id,n,op,city\n1,1,,Oslo\n2,2,,Rome\n";
        load(log);
        log += "1,3,,Bonn\n2,4,D,\n";
        assertThat(load(log).rows()).isEqualTo(new RowCounts(3, 0, 1, 0, 1, 1, 0, 0, 0));

        sandbox.load(RunRequest.EVERYTHING.with().range("1", "3").build());
        sandbox.load(RunRequest.EVERYTHING.with().fullRefresh(true).build());

        assertThat(members("id, city, _is_current, _is_deleted"))
                .containsExactly("1|Oslo|false|false", "2|Rome|false|true", "1|Bonn|true|false");
    }

    @Test
    void versionsStartInUtcAndNeverEndBeforeTheyStart() {
        define("key: [id]\nscd: 2\nchanged_at: since\nmissing: delete\ncolumns: {id: int, since: timestamptz}");
        String stays = "id,since,city\n1,2026-01-01T00:00:00Z,Oslo\n1,2026-01-02T00:30:00+02:00,Rome\n";
        load(stays + "2,2026-01-01T00:00:00Z,Oslo\n2,2999-01-01T00:00:00Z,Bonn\n");

        assertThat(load(stays).rows().missing()).isEqualTo(1);

        String loaded = sandbox.value("select max(_loaded_at) from gold.d");
        assertThat(members("id, city, _valid_from, _valid_to"))
                .containsExactly(
                        "1|Oslo|1900-01-01|2026-01-01T22:30:00",
                        "1|Rome|2026-01-01T22:30:00|9999-12-31",
                        "2|Oslo|1900-01-01|" + loaded,
                        "2|Bonn|" + loaded + "|" + loaded);
    }

    @Test
    void typesAndColumnsCanBeAddedToATableWithRows() {
        define("key: [id]\ncolumns: {id: int}");
        load("id,city,tier\n1,Oslo,basic\n2,Rome,basic\n");

        define("key: [id]\ncolumns: {id: int, city: {scd: 2}, tier: {scd: 3}, joined: {scd: 0}}");
        load("id,city,tier,joined\n1,Bonn,basic,2019\n2,Rome,gold,2020\n");
        load("id,city,tier,joined\n1,Bonn,basic,1999\n2,Rome,gold,1999\n");

        assertThat(sandbox.rows("select sk, city, previous_tier, joined, _is_current from gold.d order by sk"))
                .containsExactly(
                        "-2|Corrupt|null|Corrupt|true",
                        "-1|Unknown|null|Unknown|true",
                        "1|Oslo|null|2019|false",
                        "2|Rome|basic|2020|true",
                        "3|Bonn|null|2019|true");
    }

    @Test
    void aTableOfTheUsersMakesItsOwnKeysAndGetsMembersThatFitIt() {
        String flag = sql("boolean", "bit");
        String time = sql("timestamp", "datetime2");
        sandbox.execute("create schema star", sql("create sequence star.keys start 100", "select 1"))
                .execute("create table star.People (PersonKey int "
                        + sql("default nextval('star.keys')", "identity(100, 1)")
                        + " primary key, Id int not null, City varchar(9) not null, Born date not null, Note varchar(9),"
                        + " _valid_from %1$s not null, _valid_to %1$s not null, _is_current %2$s not null)"
                                .formatted(time, flag))
                .project(
                        "gold/d.yaml",
                        "source: {file: d.csv}\ntarget: star.People\nwrite: merge\nkey: [Id]\nsurrogate_key: PersonKey\n"
                                + "columns: {City: {scd: 2}}");
        load("id,city,born\n-1,Oslo,1990-01-01\n");

        assertThat(load("id,city,born\n-1,Rome,1991-01-01\n").rows().updated()).isEqualTo(1);

        assertThat(sandbox.rows("select PersonKey, Id, City, Born, Note, _is_current from star.People order by 1"))
                .containsExactly(
                        "-2|-2|Corrupt|1900-01-01|null|true",
                        "-1|-1|Unknown|1900-01-01|null|true",
                        "100|-1|Oslo|1991-01-01|null|false",
                        "101|-1|Rome|1991-01-01|null|true");

        sandbox.execute("update star.People set _is_current = '0' where PersonKey = 101");
        assertThat(sandbox.failure()).contains("last version is not marked as current", ":-1}", "Correct them");
    }
}
