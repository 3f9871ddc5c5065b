package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.testing.EngineSuite;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Keys that differ only in letter case or trailing spaces, and a dimension's {@code compare}. */
class KeyComparisonTest extends EngineSuite {
    private static final String ASKS = "compare: loose if such values are the same member, or compare: exact";

    private void dimension(String rules) {
        sandbox.project("gold/d.yaml", "source: {file: d.csv}\nkey: [code]\nsurrogate_key: sk\n" + rules);
    }

    private void members(String rows) {
        sandbox.data("d.csv", "code,city,since\n" + rows);
    }

    private void fact(String rules, String rows) {
        sandbox.project(
                        "gold/f.yaml",
                        "source: {file: f.csv}\nlookups: {sk: {table: gold.d, match: {code: code}}}\n" + rules)
                .data("f.csv", "id,code,card\n" + rows);
    }

    private List<String> keys() {
        return sandbox.rows("select sk from gold.f order by id");
    }

    @Test
    void aNearMissAsksAndEitherAnswerRepairsTheStoredRows() {
        String versioned = "write: merge\nscd: 2\n";
        RunRequest onlyChanged = RunRequest.EVERYTHING.with().onlyChanged(true).build();
        dimension(versioned);
        members("k,Oslo,\n");
        fact("write: append", "1,k,\n2,ab,\n3,äb,\n4, k,\n5,k\u00a0,\n");
        sandbox.load();

        members("k,Rome,\nAB  ,Bonn,\n");
        assertThat(sandbox.failure()).contains("'sk' finds no member of gold.d for 'ab'", "gold/d.yaml", ASKS);

        dimension(versioned + "compare: exact");
        sandbox.load();
        assertThat(keys()).containsExactly("1", "-1", "-1", "-1", "-1");

        dimension(versioned + "compare: loose");
        sandbox.load(onlyChanged);
        assertThat(keys())
                .containsExactly("1", sandbox.value("select sk from gold.d where city = 'Bonn'"), "-1", "-1", "-1");

        dimension(versioned + "compare: exact");
        sandbox.load(onlyChanged);
        assertThat(keys()).containsExactly("1", "-1", "-1", "-1", "-1");
    }

    @Test
    void itAsksWhereTheValueIsNotStoredAndShowsNoValueOfAMaskedTable() {
        dimension("write: merge");
        members("secret,Oslo,\n");
        fact("columns: {code: {store: false}}", "1,SECRET,4111\n");
        assertThat(sandbox.failure()).contains("'SECRET'", ASKS);

        fact("columns: {code: text, card: {mask: last4}}", "1,SECRET,4111\n");
        assertThat(sandbox.failure()).contains(ASKS).doesNotContainIgnoringCase("secret");
    }

    @Test
    void aLooseKeyIsOneMemberWhichKeepsItsFirstSpelling() {
        dimension("write: merge\ncompare: loose\nscd: 2\nchanged_at: since\nmissing: delete\ncolumns: {since: date}");
        members("ab,Oslo,2020-01-01\nAB,Rome,2020-02-01\ncd,Linz,2020-01-01\n");
        sandbox.load();

        members("Ab ,Bonn,2020-03-01\nCD,Linz,2020-01-01\n");

        assertThat(step(sandbox.load(), "gold.d").rows()).isEqualTo(new RowCounts(2, 0, 1, 1, 0, 0, 0, 0, 0));
        assertThat(sandbox.rows("select code, city, _is_current from gold.d where sk > 0 order by sk"))
                .containsExactly("ab|Oslo|false", "ab|Rome|false", "cd|Linz|true", "ab|Bonn|true");
    }

    @Test
    void lettersBeyondAsciiLoseTheirCaseToo() {
        engine.assumeRealServerFor("the case of letters beyond ASCII under a binary collation");
        dimension("write: merge\ncompare: loose");
        members("ÄЖ,Oslo,\n");
        fact("", "1,äж,\n");

        sandbox.load();

        assertThat(keys()).containsExactly("1");
    }

    @Test
    void looseKeysRepeatAndAreRankedAsOne() {
        dimension("compare: loose");
        members("ab,Oslo,2020-01-01\nAB ,Rome,2020-02-01\n");
        assertThat(sandbox.failure()).contains("occurs more than once");

        dimension("compare: loose\nlatest_by: since\ncolumns: {since: date}");
        sandbox.load();
        assertThat(sandbox.rows("select city from gold.d where sk > 0")).containsExactly("Rome");
    }

    @Test
    void storedKeysThatWouldCollideStopTheDimensionAndItsLookups() {
        dimension("write: merge");
        members("ab,Oslo,\nAB,Rome,\n");
        fact("", "1,ab,\n");
        sandbox.load();

        dimension("write: merge\ncompare: loose");
        members("ab,Oslo,\n");

        for (String table : List.of("gold.d", "gold.f")) {
            assertThat(sandbox.failure(table)).contains("keys that differ only in letter case", "compare: exact");
        }
    }
}
