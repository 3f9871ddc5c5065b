package io.smelter.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SqlTextTest {
    private static final List<String> HIDING = List.of(
            "'a.hidden @hidden ''it'' \nGO\n'",
            "-- a.hidden @hidden '\n",
            "/* a.hidden /* nested */ \nGO\n @hidden \" */",
            "\"@hidden; \"\"x\"");

    @Test
    void whatIsInACommentOrAStringIsNeverANameAParamOrABatchEnd() {
        Random random = new Random(11);
        for (int round = 0; round < 500; round++) {
            Engine engine = random.nextBoolean() ? Engine.DUCKDB : Engine.SQLSERVER;
            StringBuilder sql = new StringBuilder("select ");
            List<String> tables = new ArrayList<>();
            List<Integer> paramLines = new ArrayList<>();
            int batches = 1;
            for (int part = random.nextInt(12); part > 0; part--) {
                switch (random.nextInt(5)) {
                    case 0 -> {
                        tables.add("s.t" + part);
                        sql.append(random.nextBoolean() ? " from s.t" + part : " join \"s\" . \"t" + part + "\"");
                    }
                    case 1 ->
                        paramLines.add(
                                (int) sql.append(" @p").toString().lines().count());
                    case 2 -> {
                        batches++;
                        sql.append(random.nextBoolean() ? "\ngo\nselect" : "\r\n  GO -- next\r\nselect");
                    }
                    default -> sql.append(' ').append(HIDING.get(random.nextInt(HIDING.size())));
                }
            }
            SqlText text = new SqlText(sql.toString(), engine);

            assertThat(text.mentions())
                    .as(sql.toString())
                    .map(mention -> mention.name().toString())
                    .isEqualTo(tables);
            assertThat(text.params()).as(sql.toString()).map(Token::line).isEqualTo(paramLines);
            assertThat(text.batches()).as(sql.toString()).hasSize(batches);
            assertThat(text.withParams(Map.of("p", "1", "hidden", "!")).text())
                    .isEqualTo(sql.toString().replace("@p", "1"));
        }
    }

    @Test
    void noTextMakesItFail() {
        Random random = new Random(12);
        List<String> bits = List.of(
                "'", "\"", "[", "]", "/*", "*/", "--", "\n", "@", "$$", "e'", "\\", "(", ")", ".", ";", "go", "with",
                "create", "view", "if", "a", " ");
        for (int round = 0; round < 5000; round++) {
            String sql = random.ints(random.nextInt(10), 0, bits.size())
                    .mapToObj(bits::get)
                    .collect(joining());
            SqlText text = new SqlText(sql, random.nextBoolean() ? Engine.DUCKDB : Engine.SQLSERVER);

            assertThat(text.mentions()).allMatch(mention -> mention.end() <= sql.length());
            assertThat(text.creates("view").size() + text.batches().size())
                    .isLessThanOrEqualTo(text.tokens().size());
            assertThat(text.trimmed().tokens().size())
                    .isLessThanOrEqualTo(text.tokens().size());
        }
    }

    @Test
    void onlyTablesAreRowSources() {
        SqlText text = new SqlText(
                "select extract(year from day), a is distinct from b, f(x) from t, (select 1 from u) v join w.x on w.y = 1",
                Engine.DUCKDB);

        assertThat(text.mentions())
                .filteredOn(Mention::isRowSource)
                .map(mention -> mention.name().toString())
                .containsExactly("main.t", "main.u", "w.x");
    }
}
