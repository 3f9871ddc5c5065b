package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.Status;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Reading a source again, or in other batches, changes no history and raises no question, unless it has news. */
class RereadHistoryTest extends EngineSuite {
    private static final String VERSIONED =
            "write: merge\nkey: [id]\nsurrogate_key: sk\nscd: 2\nchanged_at: since\nmissing: keep\n";
    private static final String COLUMNS = "columns: {id: int, since: date}\n";

    private void define(String rules) {
        sandbox.project("gold/d.yaml", "source: {file: d.csv}\n" + VERSIONED + rules);
    }

    private Sandbox log(String... rows) {
        return sandbox.data("d.csv", "id,city,since,tier\n" + String.join("\n", rows) + "\n");
    }

    private List<String> cities() {
        return sandbox.rows("select city from gold.d where sk > 0 order by sk");
    }

    @Test
    void aNewColumnAsksNothingButALateChangeStillDoes() {
        String old = "1,Oslo,2020-01-01,\n1,Oslo,2020-01-10,a\n1,Oslo,2020-01-20,b\n1,Rome,2020-02-01,b";
        define("columns: {id: int, since: date, tier: {store: false}}");
        log(old).load();

        define(COLUMNS);
        sandbox.load();
        sandbox.load();
        assertThat(cities()).containsExactly("Oslo", "Rome", "Rome");

        assertThat(log(old, "1,Bonn,2020-01-15,a").failure()).contains("late_changes: skip");
    }

    @Test
    void aLateValueInPlaceOfNullAsks() {
        String old = "1,Oslo,2020-01-01,a\n2,Rome,2020-01-01,\n2,Rome,2020-03-01,";
        define(COLUMNS);
        log(old).load();

        assertThat(log(old, "2,Rome,2020-02-01,b").failure()).contains("late_changes: skip");
    }

    @Test
    void aChangedDefinitionAsksNothingButALateChangeStillDoes() {
        String old = "1,Oslo,2020-01-01,a\n1,Oslo,2020-01-20,a\n1,Rome,2020-02-01,a";
        String model = "/*---\n" + VERSIONED + "---*/ select id, since, %s as city from bronze.log";
        sandbox.project("bronze/log.yaml", "source: {file: d.csv}\n" + COLUMNS)
                .project("gold/d.sql", model.formatted("city"));
        log(old).load();

        Run run = sandbox.project("gold/d.sql", model.formatted("upper(city)")).load();
        sandbox.load();

        assertThat(step(run, "gold.d").warnings()).isEmpty();
        assertThat(cities()).containsExactly("Oslo", "Rome", "ROME");
        assertThat(log(old, "1,Bonn,2020-01-15,a").failure()).contains("late_changes: skip");
    }

    @Test
    void aDeleteThatCameBeforeItsKeyIsNoNews() {
        String old = "1,gone,2020-01-01,\n1,Oslo,2020-02-01,a\n1,Oslo,2020-04-01,a";
        define(COLUMNS + "deleted_when: city = 'gone'");
        log(old).load();

        assertThat(step(sandbox.load(), "gold.d").warnings()).isEmpty();
        assertThat(log(old, "1,gone,2020-03-01,").failure()).contains("late_changes: skip");
    }

    @Test
    void aChangeThatHappenedWhenItWasLoadedIsNoNewsLater() {
        String old = "1,Rome,2020-01-01,a\n1,Kiel,2020-03-01,a";
        define(COLUMNS);
        log("1,Oslo,2020-01-01,a").load();
        log("1,Rome,2020-01-01,a").load();
        log(old).load();
        log(old, "1,Kiel," + LocalDate.now(ZoneOffset.UTC).plusDays(1) + ",a").load();

        assertThat(step(sandbox.load(), "gold.d").warnings()).isEmpty();
        assertThat(cities()).containsExactly("Oslo", "Rome", "Kiel");
    }

    @Test
    void aChangeThatTurnsOutToHaveBeenEarlierAsks() {
        String old = "1,Oslo,2020-01-01,a\n1,Rome,2020-03-01,a\n1,Rome,2020-04-01,a";
        define(COLUMNS);
        log(old).load();

        assertThat(log(old, "1,Rome,2020-02-01,a").failure()).contains("late_changes: skip");
    }

    @Test
    void aRowThatReturnsToItsMemberWithinABatchFindsTheLatestVersion() {
        sandbox.project(
                        "gold/c.yaml",
                        "source: {file: c.csv}\nwrite: merge\nkey: [name]\nsurrogate_key: k\ncolumns: {size: {scd: 2}}")
                .data("c.csv", "name,size\nOslo,1\nRome,1\n");
        define(COLUMNS + "lookups: {k: {table: gold.c, match: {name: city}}}");
        log("1,Oslo,2020-01-01,a", "2,Oslo,2020-01-01,a").load();
        sandbox.data("c.csv", "name,size\nOslo,2\nRome,1\n");

        log("1,Oslo,2020-01-15,b", "1,Rome,2020-02-01,b", "1,Oslo,2020-03-01,b", "2,Oslo,2020-03-01,b")
                .load();

        assertThat(sandbox.rows("select id, k from gold.d where sk > 0 order by id, _valid_from"))
                .containsExactly("1|1", "1|1", "1|2", "1|3", "2|1", "2|1");
    }

    @Test
    void aTieWithALateFileGoesByName() {
        sandbox.project(
                        "gold/d.yaml",
                        "source: {file: d*.csv}\nextract: new_files\nwrite: merge\nkey: [id]\nlatest_by: since\n"
                                + COLUMNS)
                .data("d2.csv", "id,city,since\n1,Rome,2020-01-01\n")
                .load();

        sandbox.data("d1.csv", "id,city,since\n1,Oslo,2020-01-01\n2,Bonn,2020-01-01\n")
                .load();

        assertThat(sandbox.rows("select city from gold.d order by id")).containsExactly("Rome", "Bonn");
    }

    @Test
    void removingRenamedFromHasNoReaderReadAgain() {
        String source = "source: {file: t.csv}\ncolumns: {n: int}\n";
        String window = "/*---\nwrite: window\nextract: {cursor: n}\nmissing: delete\n---*/ select n from %s";
        sandbox.project("bronze/a.yaml", source)
                .project("silver/w.sql", window.formatted("bronze.a"))
                .project("gold/w.sql", window.formatted("silver.w"))
                .data("t.csv", "n\n1\n2\n")
                .load();
        sandbox.delete("project/bronze/a.yaml")
                .project("bronze/b.yaml", source + "renamed_from: bronze.a")
                .project("silver/w.sql", window.formatted("bronze.b"))
                .data("t.csv", "n\n2\n3\n")
                .load();

        Run run = sandbox.project("bronze/b.yaml", source).load();

        assertThat(sandbox.rows("select n from silver.w order by n")).containsExactly("1", "2", "3");
        assertThat(step(run, "gold.w").rows().read()).isEqualTo(1);

        run = sandbox.project("gold/w.sql", window.formatted("silver.w where n > 0"))
                .load(RunRequest.EVERYTHING);
        assertThat(step(run, "gold.w").rows().read()).isEqualTo(3);
    }

    @Test
    void aRoutineThatComparesWholeRowsSeesNoStamps() {
        sandbox.project("bronze/a.yaml", "source: {file: t.csv}")
                .project("bronze/b.yaml", "source: {file: t.csv}")
                .data("t.csv", "n\n1\n")
                .load("bronze.a");
        sandbox.load("bronze.b");

        sandbox.project(
                        "routines/both.sql",
                        "create view bronze.either as select * from bronze.a union select * from bronze.b\nGO\n"
                                + "create view bronze.stamped as select * from bronze.a union all select * from bronze.b")
                .project("silver/once.sql", "select * from bronze.either")
                .project("silver/loads.sql", "select count(_load_id) as n from bronze.stamped")
                .load();

        assertThat(sandbox.rows("select n from silver.once")).containsExactly("1");
        assertThat(sandbox.value("select n from silver.loads")).isEqualTo("2");
    }

    @Test
    void aMissingKeyEndsNowThoughItHasAVersionFromTheFuture() {
        sandbox.project("gold/d.yaml", "source: {file: d.csv}\n" + VERSIONED.replace("keep", "delete") + COLUMNS);
        String stays = "2,Bonn,2020-01-01,a\n3,Kiel,2020-01-01,a";
        log(stays, "1,Oslo,2020-01-01,a", "1,Rome,2999-01-01,a").load();

        log(stays).load();

        assertThat(sandbox.rows("select city from gold.d where sk > 0 and _valid_to > '2998-01-01' order by id"))
                .containsExactly("Bonn", "Kiel");
    }

    @Test
    void anotherSpellingOfALooseKeyKeepsItsVersion() {
        sandbox.project(
                        "gold/c.yaml",
                        "source: {file: c.csv}\nwrite: merge\nkey: [name]\nsurrogate_key: k\nscd: 2\ncompare: loose")
                .project(
                        "gold/f.yaml",
                        "source: {file: f.csv}\nwrite: merge\nkey: [id]\nlookups: {k: {table: gold.c, match: {name: city}}}")
                .data("c.csv", "name,size\nOslo,1\nRome,1\n")
                .data("f.csv", "id,city\n1,Oslo\n2,Rome\n")
                .load();

        sandbox.data("c.csv", "name,size\nOslo,2\nRome,1\n")
                .data("f.csv", "id,city\n1,OSLO\n2,OSLO\n")
                .load();

        assertThat(sandbox.rows("select k from gold.f order by id")).containsExactly("1", "3");
    }

    @Test
    void aConvertedKeyStaysInDoubtAfterItsRowWasStamped() {
        String table = "source: {file: d.csv}\nwrite: merge\nkey: [id]\nmissing: keep\ncolumns: {id: %s, zip: %s}";
        sandbox.project("gold/d.yaml", table.formatted("int", "int"))
                .data("d.csv", "id,zip\n007,1\n")
                .load();
        sandbox.project("gold/d.yaml", table.formatted("text", "int"))
                .data("d.csv", "id,zip\nA,1\n")
                .load();
        sandbox.project("gold/d.yaml", table.formatted("text", "text")).load();

        assertThat(sandbox.data("d.csv", "id,zip\n007,1\n").failure()).contains("'007' may be a stored value");
    }

    /** Each key's log gets one more row in its past. The load asks exactly if that row tells of another history. */
    @Test
    void aWholeLogAsksExactlyIfItsHistoryDiffers() {
        Random random = new Random(15);
        List<String> values = List.of("Oslo", "Oslo", "Rome", "gone");
        define(COLUMNS + "deleted_when: city = 'gone'");
        List<String> rows = new ArrayList<>();
        for (int id = 1; id <= 10; id++) {
            List<String> cities =
                    random.ints(5, 0, values.size()).mapToObj(values::get).collect(Collectors.toList());
            cities.set(0, "Oslo");
            cities.set(4, "Kiel");
            int late = 1 + random.nextInt(3);
            List<String> ofKey = new ArrayList<>();
            for (int month = 0; month < cities.size(); month++) {
                ofKey.add("%d,%s,2020-0%d-01,a".formatted(id, cities.get(month), month + 1));
            }
            String lateRow = ofKey.remove(late);
            rows.addAll(ofKey);
            log(String.join("\n", rows)).load();

            Run run = log(String.join("\n", rows), lateRow).run();

            boolean isNews = !cities.get(late).equals(cities.get(late - 1));
            assertThat(run.status())
                    .as(cities + " without " + lateRow)
                    .isEqualTo(isNews ? Status.FAILED : Status.SUCCEEDED);
        }
    }
}
