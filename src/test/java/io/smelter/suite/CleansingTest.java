package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.FailedCheck;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.testing.EngineSuite;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The column rules in their order, {@code reject_when}, and the checks on references, freshness and outliers. */
class CleansingTest extends EngineSuite {
    private static final String RULES = """
            max_rejects: 100%
            where: id < 90
            reject_when:
              free bulk order: price = 0 and quantity > 5
            columns:
              id: int
              status: {from: State, trim: true, case: upper, null_if: [N/A, NULL], map: {A: active, X: null, I: idle}, default: new, allowed: [active, idle, new]}
              size: {map: {s: small}, else: other}
              price: {type: decimal(6,2), round: true, min: 0, max: 100}
              quantity: {type: int, map: {two: 2}, default: 1}
              seen: {type: timestamp, on_invalid: set_null, default: 2020-01-01, max: 2030-01-01}
            """;

    @Test
    void theRulesGiveTheSameOnAFileAndOnAModel() {
        sandbox.data("t.csv", """
                        id,State,size,price,quantity,seen
                        1, a ,s,12.345,two,2026-01-01 10:00
                        2,n/a,S,0.004,,someday
                        3,x,,-0.004,3,
                        4,null,s,99.995,1,
                        5,gone,s,1,1,
                        6,i,s,100.005,1,
                        7,i,s,-1,1,
                        8,i,s,0,6,
                        9,i,s,1,three,
                        10,i,s,1,1,2031-01-01
                        99,gone,s,-1,6,
                        """)
                .project("bronze/direct.yaml", "source: {file: t.csv}\n" + RULES)
                .project("bronze/raw.yaml", "source: {file: t.csv}")
                .project("silver/model.sql", "/*---\n" + RULES + "---*/ select * from bronze.raw");

        Run run = sandbox.load();

        for (String table : List.of("bronze.direct", "silver.model")) {
            assertThat(sandbox.rows("select id, status, size, price, quantity, seen from " + table + " order by id"))
                    .containsExactly(
                            "1|active|small|12.35|2|2026-01-01T10:00:00",
                            "2|new|other|0.00|1|null",
                            "3|new|null|0.00|3|2020-01-01T00:00:00",
                            "4|new|small|100.00|1|2020-01-01T00:00:00");
            assertThat(step(run, table).rows().filtered()).isEqualTo(1);
            assertThat(step(run, table).rejects())
                    .map(reject -> reject.column() + " " + reject.reason())
                    .containsExactlyInAnyOrder(
                            "status is not one of active, idle, new",
                            "price is above the maximum of 100.00",
                            "price is below the minimum of 0.00",
                            "null free bulk order",
                            "quantity is not a whole number that fits int",
                            "seen is above the maximum of 2030-01-01T00:00:00");
        }
    }

    @Test
    void typedValuesOfAModelAreRoundedOnlyWhereItSaysSo() {
        sandbox.project("silver/m.sql", """
                        /*---
                        columns:
                          sum: {type: decimal(4,2), round: true}
                          half: {type: int, round: true}
                          coarse: {type: decimal(6,3), round: 1}
                          inexact: {type: int, on_invalid: set_null}
                          code: {null_if: [-1], default: 0}
                        ---*/
                        select cast(0.1 as double precision) + cast(0.2 as double precision) as sum, -2.5 as half, 1.449 as coarse, 1.5 as inexact, -1 as code
                        """).load();

        assertThat(sandbox.value("select sum, half, coarse, inexact, code from silver.m"))
                .isEqualTo("0.30|-3|1.400|null|0");
    }

    @Test
    void referencesFreshnessAndOutliers() {
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        String ordinary = IntStream.range(0, 30)
                .mapToObj(i -> "A," + (10 + i % 3) + "," + today.minusDays(3) + ",0.1\n")
                .collect(joining());
        sandbox.data("codes.csv", "code,name\nA,first\n")
                .data("t.csv", "shop,amount,day,flat\n" + ordinary + "a,11,2099-01-01,0.1\n,5000,,0.1\n")
                .project("bronze/z_codes.yaml", "source: {file: codes.csv}")
                .project("bronze/t.yaml", """
                        source: {file: t.csv}
                        columns: {amount: int, day: date, flat: double}
                        checks:
                          - {references: {table: bronze.z_codes, match: {code: shop}}, severity: warn}
                          - {fresh: {column: day, within: 1d}, severity: warn}
                          - {outliers: {column: amount, sigmas: 3}, severity: warn}
                          - fresh: {column: day, within: 4d}
                          - outliers: {column: flat}
                        """);

        Step step = step(sandbox.load(), "bronze.t");

        assertThat(step.failedChecks()).map(FailedCheck::rows).containsExactly(1L, 1L, 1L);
        assertThat(step.warnings())
                .satisfiesExactly(
                        orphan -> assertThat(orphan).contains("references: bronze.z_codes", "\"shop\":\"a\""),
                        stale -> assertThat(stale).contains("the latest value is " + today.minusDays(3)),
                        outlier -> assertThat(outlier).contains("\"amount\":5000"));
    }

    @Test
    void aRuleMatchesANumberHoweverItsColumnSpellsIt() {
        String rules = "columns: {id: int, v: {type: double, null_if: [-999], map: {1: 10}}}\n";
        sandbox.data("t.jsonl", "{\"id\":1,\"v\":-999}\n{\"id\":2,\"v\":5.5}\n{\"id\":3,\"v\":1}\n")
                .data("t.csv", "id,v\n1,-999.00\n2,5.50\n3,1.0\n")
                .project("bronze/a.yaml", "source: {file: t.jsonl}\n" + rules)
                .project("bronze/b.yaml", "source: {file: t.csv}\n" + rules)
                .project("bronze/raw.yaml", "source: {file: t.csv}\ncolumns: {id: int, v: 'decimal(8,2)'}")
                .project("bronze/c.sql", "/*---\n" + rules + "---*/ select id, v from bronze.raw")
                .load();

        for (String table : List.of("a", "b", "c")) {
            assertThat(sandbox.rows("select id, cast(v * 10 as int) from bronze." + table + " order by id"))
                    .containsExactly("1|null", "2|55", "3|100");
        }
    }

    @Test
    void aMapsTargetIsSpeltPlainlyWhateverTheFilesSpelling() {
        sandbox.data("t.csv", "id;a;day\n1;7,25;02.01.2026\n2;big;open\n")
                .project("bronze/t.yaml", """
                        source: {file: t.csv}
                        columns:
                          id: int
                          a: {type: "decimal(10,3)", map: {big: 1.125}}
                          day: {type: date, format: dd.MM.yyyy, map: {open: 9999-12-31}}
                        """)
                .load();

        assertThat(sandbox.rows("select cast(a * 1000 as int), day from bronze.t order by id"))
                .containsExactly("7250|2026-01-02", "1125|9999-12-31");
    }
}
