package io.smelter.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.load.merge.Action;
import io.smelter.testing.ExpandedSize;
import io.smelter.warehouse.RecordingServer;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The T-SQL of a wide table's load stays under the server's limit on an expression, and grows linearly. */
class WideSqlTest {
    private static final String DESCRIBED = "select top (0) * from (";
    private static final String STORED =
            "name|base|max_length|precision|scale|finest_scale|collation_name|is_nullable|is_identity|by_default";

    @Test
    void anAliasCountsOnceForEachUse() {
        assertThat(ExpandedSize.of(
                        "select y + y as z from (select x * x * x as y from (select a + 1 as x from t) t) t"))
                .isEqualTo(12);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", "where: c0 <> 'x' and c1 > 0 and c2 <> 'y'\nreject_when: {a: c1 > 7, b: c3 > 7, c: c5 > 7}"})
    void threeHundredColumnsStayUnderTheLimit(String conditions) {
        long half = largestExpression(150, conditions);
        long whole = largestExpression(300, conditions);

        assertThat(whole).isLessThan(ExpandedSize.LIMIT / 2).isBetween(half + 1, half * 21 / 10);
    }

    /** A narrow table's marked rows are not computed first, so there the conditions multiply them. */
    @ParameterizedTest
    @ValueSource(ints = {10, 20, 30, 40, 700})
    void anyWidthStaysUnderTheLimit(int width) {
        assertThat(largestExpression(
                        width,
                        "where: c0 <> 'x' and c1 > 0 and c2 <> 'y'\nreject_when: {a: c1 > 7, b: c3 > 7, c: c5 > 7}"))
                .isLessThan(ExpandedSize.LIMIT);
    }

    private static String each(int width, String separator, String ofText, String ofNumber) {
        return IntStream.range(0, width)
                .mapToObj(i -> (i % 2 == 0 ? ofText : ofNumber).formatted("c" + i))
                .collect(joining(separator));
    }

    /** Merges wider text and decimals into the user's type 2 dimension, which has a lookup and may reject rows. */
    private static long largestExpression(int width, String conditions) {
        String wide =
                "/*---\nwrite: merge\nkey: [id]\nmax_rejects: 10\nlookups: {store_key: {table: gold.stores, match: {id: store}}}\n"
                        + "columns: {" + each(width, ", ", "%s: {scd: 2}", "%s: {type: 'decimal(8,2)'}") + "}\n"
                        + conditions + "\n---*/ select * from dbo.Wide";
        String stores = "/*---\nwrite: merge\nkey: [id]\nsurrogate_key: store_key\n---*/ select id from dbo.Stores";
        String stored = "id|int|4|10|0|0||1|0|\nstore|int|4|10|0|0||1|0|\nstore_key|bigint|8|19|0|0||1|0|\n"
                + "_valid_from|datetime2|8|27|7|7||1|0|\n_valid_to|datetime2|8|27|7|7||1|0|\n_is_current|bit|1|1|0|0||1|0|\n"
                + each(width, "\n", "%s|varchar|50|0|0|0|Latin1_General_CI_AS|1|0|", "%s|decimal|5|8|2|38||1|0|");
        RecordingServer server = LoadSqlTest.serverWithRowsToWrite()
                .answer("from sys.columns c", STORED, stored.split("\n"))
                .answer("select top (1) 1 as one from (select * from \"gold\".\"wide\"", "one", "1")
                .answer(
                        "group by " + Action.COLUMN,
                        "action|state|deletion|n|differences",
                        Stream.of(Action.INSERT, Action.UPDATE, Action.VERSION)
                                .map(action -> action.sql() + "|1||1|1")
                                .toArray(String[]::new))
                .answer(DESCRIBED, "id int|store int|" + each(width, "|", "%s nvarchar 200", "%s decimal 18 4"));

        LoadSqlTest.load(server, Map.of("gold/wide.sql", wide, "gold/stores.sql", stores), "gold.wide", () -> {});

        assertThat(server.transcript())
                .contains("does not fit varchar(50)", "out of range as decimal(8,2)", "update d set", "_sm_lookup0");
        return Stream.of(server.transcript().split("(?m);( -- .*)?$"))
                .mapToLong(ExpandedSize::of)
                .max()
                .orElseThrow();
    }
}
