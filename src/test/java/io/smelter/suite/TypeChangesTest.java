package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.ProjectCheck;
import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import org.junit.jupiter.api.Test;

/** A column takes another type if every stored value survives, and no load mistakes that for a change. */
class TypeChangesTest extends EngineSuite {
    private static final String HISTORY = "write: merge\nkey: [id]\nsurrogate_key: k\nscd: 2\n";

    private Run load(String keys, String columns, String csv) {
        define(keys, columns, csv);
        return sandbox.load();
    }

    private String failure(String keys, String columns, String csv) {
        define(keys, columns, csv);
        return sandbox.failure();
    }

    private void define(String keys, String columns, String csv) {
        sandbox.project("bronze/t.yaml", "source: {file: t.csv}\n" + keys + "columns: {" + columns + "}")
                .data("t.csv", csv);
    }

    @Test
    void keysIndexedAndPreviousColumnsBecomeTextAndComeBack() {
        String keys = HISTORY + "indexes: [[zip]]\n";
        String asInt = "id: int, zip: int, tier: {type: int, scd: 3}";
        load(keys, asInt, "id,zip,tier\n1,10,1\n2,,5\n");
        load(keys, asInt, "id,zip,tier\n1,20,2\n");
        String rows = "select k, id, zip, tier, previous_tier from bronze.t where k > 0 order by k";
        var before = sandbox.rows(rows);

        Run run = load(keys, asInt.replace("int", "text"), "id,zip,tier,note\n1,20,2,\n");

        assertThat(step(run, "bronze.t").rows().unchanged()).isEqualTo(1);
        assertThat(step(run, "bronze.t").warnings())
                .anyMatch(warning -> warning.contains("'id' were converted from int"));
        assertThat(sandbox.rows(rows)).isEqualTo(before).hasSize(3);
        assertThat(sandbox.value("select zip from bronze.t where k = -1")).isEqualTo("Unknown");

        load(keys, asInt, "id,zip,tier,note\n1,20,2,\n");
        assertThat(sandbox.rows(rows)).isEqualTo(before);
        assertThat(sandbox.value("select sum(zip + previous_tier) from bronze.t"))
                .isEqualTo("32");
    }

    @Test
    void storedValuesTakeTheSourcesSpelling() {
        String csv =
                "id;price;day;ok;at;x\n007;1,5;31/01/2026;Y;2026-01-31T10:00:00;1e3\n8;2,25;28/02/2026;false;;0,1\n";
        load(HISTORY, "id: int, price: 'decimal(6,2)', day: date, ok: boolean, at: timestamp, x: double", csv);

        Run run = load(HISTORY, "id: text, price: text, day: text, ok: text, at: text, x: text", csv + "A9;n/a;;;;\n");

        assertThat(step(run, "bronze.t").rows().unchanged()).isEqualTo(2);
        assertThat(sandbox.rows("select id, price, \"day\", ok, \"at\", x from bronze.t where k > 0 order by k"))
                .containsExactly(
                        "007|1,5|31/01/2026|Y|2026-01-31T10:00:00|1e3",
                        "8|2,25|28/02/2026|false|null|0,1",
                        "A9|n/a|null|null|null|null");
    }

    @Test
    void aValueThatComesLaterIsNoChangeEitherButARealOneIs() {
        load(HISTORY, "id: int, zip: int", "id,zip\n1,0150\n2,0200\n");
        load(HISTORY, "id: int, zip: text", "id,zip\n3,N1\n");

        load(HISTORY, "id: int, zip: text", "id,zip\n1,0150\n2,0201\n");
        load(HISTORY, "id: int, zip: text", "id,zip\n1,150\n");

        assertThat(sandbox.rows("select id, zip from bronze.t where k > 0 order by id, k"))
                .containsExactly("1|0150", "1|150", "2|200", "2|0201", "3|N1");
    }

    @Test
    void aKeyThatMayBeAStoredOneStopsTheLoad() {
        load(HISTORY, "id: int", "id\n7\n8\n");
        assertThat(failure(HISTORY, "id: text", "id\n7\n007\n")).contains("'007'", "force", "as int again");
        assertThat(failure(HISTORY, "id: text", "id\n07\n007\n")).contains("another format");
        load(HISTORY, "id: text", "id\nA\n");
        assertThat(failure(HISTORY, "id: text", "id\n008\n")).contains("'008'", "force");

        sandbox.load(RunRequest.EVERYTHING.with().force(true).build());
        sandbox.load();

        assertThat(sandbox.rows("select id from bronze.t where k > 0 order by k"))
                .containsExactly("7", "8", "A", "008");
    }

    @Test
    void aDateInAFormatThatIsNoLongerStatedStopsTheLoad() {
        load(HISTORY, "id: int, d: {type: date, format: MM_yyyy_dd}", "id,d\n1,01_2026_31\n");
        assertThat(failure(HISTORY, "id: int, d: text", "id,d\n1,01_2026_31\n")).contains("another format");
    }

    @Test
    void aValueThatWouldNotSurviveFailsTheLoadAndTheCheck() {
        load(HISTORY, "id: int, code: text, x: double, n: int", "id,code,x,n\n1,007,0.125,1234\n");
        String csv = "id,code,x,n\n2,1,1,1\n";

        assertThat(failure(HISTORY, "id: int, code: int, x: double, n: int", csv))
                .contains("'code' is stored as text", "'007'", "rebuild");
        assertThat(failure(HISTORY, "id: int, code: text, x: 'decimal(6,2)', n: int", csv))
                .contains("'x' is stored as double");
        assertThat(failure(HISTORY, "id: int, code: text, x: double, n: text(3)", csv))
                .contains("'1234'");
        sandbox.stop();
        assertThat(ProjectCheck.run(sandbox.options()).problems())
                .singleElement()
                .asString()
                .contains("'1234'");

        load(HISTORY, "id: int, code: text, x: 'decimal(6,3)', n: int", csv);
        assertThat(sandbox.rows("select code, x from bronze.t where k > 0 order by k"))
                .containsExactly("007|0.125", "1|1.000");
    }

    @Test
    void modelsDownstreamFollowWithEveryRow() {
        String keys = "write: merge\nkey: [id]\non_change: keep\n";
        sandbox.project(
                "silver/m.sql",
                "/*---\n" + HISTORY
                        + "on_change: keep\nextract: {cursor: _load_id}\n---*/ select id, v, _load_id from bronze.t");
        load(keys, "id: int, v: int", "id,v\n007,01\n8,2\n");

        Run run = load(keys, "id: text, v: text", "id,v\n007,01\n");

        assertThat(step(run, "silver.m").rows().unchanged()).isEqualTo(2);
        assertThat(sandbox.rows("select id, v from silver.m where k > 0 order by k"))
                .containsExactly("007|01", "8|2");
    }

    @Test
    void aTypedSourceThatIsDeclaredAsTextChangesNothing() {
        String select =
                "select 1 as id, cast(1 as %s) as b, cast('2026-01-31 10:00:00.5' as %s) as t, cast(0.1 as %s) as x"
                        .formatted(
                                sql("boolean", "bit"), sql("timestamp", "datetime2"), sql("double precision", "float"));
        sandbox.project("silver/m.sql", "/*---\n" + HISTORY + "---*/" + select).load();

        Run run = sandbox.project(
                        "silver/m.sql",
                        "/*---\n" + HISTORY + "columns: {id: text, b: text, t: text, x: text}\n---*/" + select)
                .load();

        assertThat(step(run, "silver.m").rows().unchanged()).isEqualTo(1);
    }

    @Test
    void oneStrayValueInAFileConvertsNothing() {
        sandbox.project("bronze/t.yaml", "source: {file: t.jsonl}\nwrite: merge\nkey: [id]")
                .data("t.jsonl", "{\"id\":1,\"n\":5}\n")
                .load();

        assertThat(sandbox.data("t.jsonl", "{\"id\":2,\"n\":\"n/a\"}\n").failure())
                .contains("'n'", "to convert it");
    }
}
