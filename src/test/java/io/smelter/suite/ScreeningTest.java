package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.Reject;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Every row read gets exactly one outcome: {@code key}, {@code latest_by}, {@code where} and rejects. */
class ScreeningTest extends EngineSuite {
    private static final String TABLE = "bronze.t";

    private Sandbox table(String csv, String rules) {
        return sandbox.data("t.csv", csv)
                .project(
                        "bronze/t.yaml", "source: {file: t.csv}\ncolumns: {id: int, name: text, seen: date}\n" + rules);
    }

    @Test
    void eachRowIsCountedUnderOneOutcome() {
        Run run = table("""
                        id,name,seen
                        1,old,2026-01-01
                        1,new,2026-01-02
                        1,undated,
                        2,test,never
                        3,bad,never
                        ,keyless,2026-01-01
                        4,twin,2026-01-01
                        4,twin,2026-01-01
                        5,,2026-01-01
                        """, "key: [id]\nlatest_by: seen\nwhere: name <> 'test'\nmax_rejects: 2")
                .load();

        assertThat(step(run, TABLE).rows()).isEqualTo(new RowCounts(9, 2, 0, 0, 0, 3, 2, 2, 0));
        assertThat(sandbox.rows("select id, name from bronze.t order by id")).containsExactly("1|new", "4|twin");
        assertThat(sandbox.smelter().tables().rejects(TABLE, null, 0, 10).items())
                .map(reject -> reject.file() + ":" + reject.line() + " " + reject.column() + " " + reject.value())
                .containsExactly("t.csv:6 seen never", "t.csv:7 id null");
        assertThat(step(run, TABLE).warnings()).singleElement().asString().contains("2 of 9 rows were rejected");
    }

    @Test
    void aValueThatWhereCannotReadIsARejectAndNotFiltered() {
        table("id,name,seen\n1,a,\nx,b,never\n,c,\n", "where: id is not null");

        assertThat(sandbox.failure()).contains("t.csv:3: id 'x' is not a whole number", "1 of 3 rows was rejected");
    }

    @Test
    void aRepeatedKeyFailsTheLoadAndNamesItsLines() {
        table("id,name,seen\n1,a,\n", "key: [id]").load();
        table("id,name,seen\n7,a,\n8,b,\n7,a,\n", "key: [id]");

        assertThat(sandbox.failure())
                .contains("The key id = 7 occurs more than once (t.csv, lines 2 and 4)", "latest_by");
        assertThat(sandbox.rows("select id from bronze.t")).containsExactly("1");
    }

    @Test
    void rowsThatTieOnLatestByAndDifferHaveNoWinner() {
        table("id,name,seen\n7,Smith,2026-01-01\n7,SMITH,2026-01-01\n", "key: [id]\nlatest_by: seen");

        assertThat(sandbox.failure()).contains("id = 7 differ but have the same seen");
    }

    @Test
    void keysCompareExactlyAndColumnByColumn() {
        sandbox.data("t.csv", "a,b\na,bc\nab,c\nA,bc\na ,bc\n")
                .project("bronze/direct.yaml", "source: {file: t.csv}\nkey: [a, b]")
                .project("bronze/staged.yaml", "source: {file: t.csv}\nkey: [a, b]\nlatest_by: b")
                .load();

        assertThat(sandbox.value("select count(*) from bronze.direct")).isEqualTo("4");
        assertThat(sandbox.value("select count(*) from bronze.staged")).isEqualTo("4");
    }

    @Test
    void tooManyRejectsFailTheLoadAndAreStillThereToRead() {
        table("id,name,seen\n1,a,\n", "max_rejects: 25%").load();
        table("id,name,seen\n1,a,\n2,b,\n3,c,\n1.5,d,\n", "max_rejects: 25%").load();
        table("id,name,seen\n1,a,\n2,b\n3,c,\n1.5,d,\n", "max_rejects: 25%");

        Run failed = sandbox.run();

        assertThat(failed.error())
                .contains("t.csv:3: the row has 2 fields where the header has 3", "max_rejects is 25%");
        assertThat(step(failed, TABLE).rows().rejected()).isEqualTo(2);
        assertThat(sandbox.value("select count(*) from bronze.t")).isEqualTo("3");
        assertThat(sandbox.smelter().tables().rejects(TABLE, null, 0, 10).items())
                .map(Reject::row)
                .containsExactly("[\"2\",\"b\"]", "{\"id\":\"1.5\",\"name\":\"d\",\"seen\":null}");
        assertThat(sandbox.smelter()
                        .tables()
                        .rejects(TABLE, failed.id() - 1, 0, 10)
                        .items())
                .hasSize(1);
    }

    @Test
    void aNullKeyInAModelIsARejectWithItsRow() {
        sandbox.project("silver/m.sql", "/*--- key: [id] ---*/ select 1 as id, 'a' as name union all select null, 'b'");

        assertThat(sandbox.failure()).contains("id is missing");
        assertThat(sandbox.value("select row_data from etl.rejects").replace(" ", ""))
                .isEqualTo("{\"id\":null,\"name\":\"b\"}");
    }

    @Test
    void randomBatchesMatchASimpleModel() {
        Random random = new Random(20260101);
        record Row(int id, int version, boolean wanted, boolean readable) {}
        for (int round = 0; round < 5; round++) {
            List<Row> rows = IntStream.range(0, 20 + random.nextInt(60))
                    .mapToObj(version ->
                            new Row(random.nextInt(15), version, random.nextInt(4) > 0, random.nextInt(6) > 0))
                    .collect(Collectors.toCollection(ArrayList::new));
            Collections.shuffle(rows, random);
            String csv = rows.stream()
                    .map(row -> row.id() + "," + row.version() + "," + (row.wanted() ? "y" : "n") + ","
                            + (row.readable() ? "1" : "?"))
                    .collect(joining("\n", "id,version,wanted,n\n", ""));
            Map<Integer, Integer> latest = rows.stream()
                    .filter(row -> row.wanted() && row.readable())
                    .collect(Collectors.toMap(Row::id, Row::version, Math::max, TreeMap::new));

            Run run = sandbox.data("r.csv", csv).project("bronze/r.yaml", """
                            source: {file: r.csv}
                            columns: {id: int, version: int, n: int}
                            key: [id]
                            latest_by: version
                            where: wanted = 'y'
                            max_rejects: 100%
                            """).load();

            RowCounts counts = step(run, "bronze.r").rows();
            assertThat(sandbox.rows("select id, version from bronze.r order by id"))
                    .isEqualTo(latest.entrySet().stream()
                            .map(entry -> entry.getKey() + "|" + entry.getValue())
                            .toList());
            assertThat(counts.read()).isEqualTo(rows.size());
            assertThat(counts.filtered())
                    .isEqualTo(rows.stream().filter(row -> !row.wanted()).count());
            assertThat(counts.rejected())
                    .isEqualTo(rows.stream()
                            .filter(row -> row.wanted() && !row.readable())
                            .count());
        }
    }
}
