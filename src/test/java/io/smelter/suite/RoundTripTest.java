package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.TestEngine.Feature;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Every type arrives in the warehouse exactly, by each way in. */
class RoundTripTest extends EngineSuite {
    private static final String LONG_TEXT = "né日".repeat(30_000);
    private static final String COLUMNS = """
            columns:
              id: int
              short: text(20)
              long: text
              tiny: tinyint
              big: bigint
              wide: decimal(38,10)
              ratio: double
              flag: boolean
              day: date
              clock: time
              moment: timestamp
              zoned: timestamptz
              guid: uuid
              bytes: binary
              doc: json
            """;
    private static final String FILE = """
            id,short,long,tiny,big,wide,ratio,flag,day,clock,moment,zoned,guid,bytes,doc
            1,"He said ""да"" 日本 😀",%s,255,-9223372036854775808,999999999999999999999999.9999999999,0.1,true,0001-01-01,23:59:59.999999,9999-12-31 23:59:59.999999,2026-03-29T02:30:00.123456+05:30,6f9619ff-8b86-d011-b42d-00c04fc964ff,0x00FF10,"{""a"": [1]}"
            2,,,,,,,,,,,,,,
            3, pad ,x,0,1,-0.0000000001,1e300,no,1500-03-01,0:00,2026-03-29 02:30,2026-01-01 00:00Z,,,
            """.formatted(LONG_TEXT);

    private void assertArrived(String table) {
        String zoned = sql("2026-03-28T21:00:00.123456Z", "2026-03-29T02:30:00.123456+05:30");
        assertThat(sandbox.rows(
                        "select id, short, tiny, big, wide, ratio, flag, day, clock, moment, zoned, guid, bytes, doc from "
                                + table + " order by id"))
                .containsExactly(
                        "1|He said \"да\" 日本 😀|255|-9223372036854775808|999999999999999999999999.9999999999|0.1|true|0001-01-01"
                                + "|23:59:59.999999|9999-12-31T23:59:59.999999|" + zoned
                                + "|6f9619ff-8b86-d011-b42d-00c04fc964ff|0x00FF10|{\"a\": [1]}",
                        "2" + "|null".repeat(13),
                        "3| pad |0|1|-0.0000000001|1.0E300|false|1500-03-01|00:00:00|2026-03-29T02:30:00|2026-01-01T00:00:00Z|null|null|null");
        assertThat(sandbox.value("select long from " + table + " where id = 1")).isEqualTo(LONG_TEXT);
    }

    @Test
    void directlyThroughAStageAndThroughModels() {
        sandbox.data("all.csv", FILE)
                .project("bronze/direct.yaml", "source: {file: all.csv}\n" + COLUMNS)
                .project("bronze/staged.yaml", "source: {file: all.csv}\nwhere: id > 0\n" + COLUMNS)
                .project("silver/copied.sql", "select * from bronze.direct")
                .project(
                        "silver/parsed.sql",
                        "/*---\ncolumns: {parsed: int}\n---*/ select d.*, '7' as parsed from bronze.direct d")
                .load();

        List.of("bronze.direct", "bronze.staged", "silver.copied", "silver.parsed")
                .forEach(this::assertArrived);
    }

    @Test
    void aDecimalKeepsAll38Digits() {
        engine.assumeRealServerFor("bulk copy of 38 digits");
        String widest = "-" + "9".repeat(28) + "." + "9".repeat(10);
        sandbox.data("t.csv", "id,amount\n1," + widest)
                .project("bronze/t.yaml", "source: {file: t.csv}\ncolumns: {id: int, amount: decimal(38,10)}")
                .load();

        assertThat(sandbox.value("select amount from bronze.t")).isEqualTo(widest);
    }

    @Test
    void emptyTextStaysApartFromNull() {
        sandbox.project("silver/texts.sql", """
                        /*---
                        columns: {n: int}
                        ---*/
                        select '1' as n, cast('' as varchar(5)) as word union all select '2', null
                        """).load();

        assertThat(sandbox.rows("select n, word from silver.texts order by n")).containsExactly("1|", "2|null");
    }

    @Test
    void aSeventhDigitIsKeptOrElseReported() {
        engine.assumeRealServerFor("the seventh digit of datetime2");
        Run run = sandbox.data("t.csv", "id,moment\n1,2026-01-01 10:00:00.1234567\n")
                .project("bronze/t.yaml", "source: {file: t.csv}\ncolumns: {id: int, moment: datetime2(7)}")
                .load();

        assertThat(sandbox.value("select moment from bronze.t")).isEqualTo("2026-01-01T10:00:00.123456" + sql("", "7"));
        assertThat(step(run, "bronze.t").warnings()).hasSize(!engine.has(Feature.SEVEN_DIGITS) ? 1 : 0);
    }
}
