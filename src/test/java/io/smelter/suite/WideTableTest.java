package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Tables with so many columns that SQL which grew faster than they do would be refused. */
class WideTableTest extends EngineSuite {
    private static final int WIDTH = 60;

    private static String each(String pattern) {
        return IntStream.range(0, WIDTH)
                .mapToObj(i -> pattern.formatted("c" + i))
                .collect(joining(", "));
    }

    @Test
    void eachRowGetsItsVerdictAndItsFirstReason() {
        sandbox.execute(
                        "create schema src",
                        "create table src.wide (id int, " + each("%s decimal(12,4)") + ")",
                        "insert into src.wide (id, c0, c58, c59) values (1, 1, 1, 1.5), (2, 1, 1.001, 1.002), (3, 0, 1, 1.003), (4, 9, 1, 1)")
                .project(
                        "gold/wide.sql",
                        "/*---\nmax_rejects: 5\nwhere: c0 > 0\nreject_when: {is too high: c0 > 7}\ncolumns: {"
                                + each("%s: 'decimal(8,2)'") + "}\n---*/ select * from src.wide");

        assertThat(step(sandbox.load(), "gold.wide").rows().filtered()).isOne();

        assertThat(sandbox.rows("select id, c59 from gold.wide")).containsExactly("1|1.50");
        assertThat(sandbox.rows("select column_name, value, reason from etl.rejects"))
                .containsExactlyInAnyOrder(
                        "c58|1.0010|would be rounded, cut or out of range as decimal(8,2)", "null|null|is too high");
    }
}
