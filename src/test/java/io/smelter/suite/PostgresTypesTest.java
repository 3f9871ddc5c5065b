package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.TestEngine.Feature;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A value of PostgreSQL lands as it is, or the load says why it cannot. */
class PostgresTypesTest extends PostgresSuite {

    @Test
    void everyCommonTypeIsKept() {
        List<List<String>> cases = List.of(
                List.of("smallint", "-32768", "-32768"),
                List.of("bigint", "9223372036854775807", "9223372036854775807"),
                List.of(
                        "numeric(38,6)",
                        "12345678901234567890123456789012.123456",
                        "12345678901234567890123456789012.123456"),
                List.of("numeric", "1234567890123456789.0123456789", "1234567890123456789.0123456789"),
                List.of("money", "-92233720368547758.08", "-92233720368547758.08"),
                List.of("real", "0.1", "0.1"),
                List.of("double precision", "0.30000000000000004", "0.30000000000000004"),
                List.of("boolean", "t", "true"),
                List.of("bit(1)", "1", "true"),
                List.of("bit(4)", "0101", "0101"),
                List.of("varbit", "1", "1"),
                List.of("varchar(3)", "😀😀😀", "😀😀😀"),
                List.of("char(3)", "é", "é  "),
                List.of("text", "He said \"да\" 日本", "He said \"да\" 日本"),
                List.of("date", "0001-01-01", "0001-01-01"),
                List.of("time", "23:59:59.999999", "23:59:59.999999"),
                List.of("timetz", "10:00:00+02", "10:00:00+02"),
                List.of("timestamp", "9999-12-31 23:59:59.999999", "9999-12-31T23:59:59.999999"),
                List.of("timestamp", "1500-02-28 01:02:03.000004", "1500-02-28T01:02:03.000004"),
                List.of("timestamptz", "2026-03-29 02:30:00.123456+02", "2026-03-29T00:30:00.123456Z"),
                List.of("interval", "1 mon 2 days 03:00:00", "1 mon 2 days 03:00:00"),
                List.of("uuid", "3f5ae95e-b87d-4aed-95b4-c3797afcb74f", "3f5ae95e-b87d-4aed-95b4-c3797afcb74f"),
                List.of("json", "{\"b\": 1.10,  \"a\": []}", "{\"b\": 1.10,  \"a\": []}"),
                List.of("jsonb", "{\"a\": null}", "{\"a\": null}"),
                List.of("bytea", "\\x00ff", "0x00FF"),
                List.of("int[]", "{1,NULL}", "{1,NULL}"),
                List.of("text[]", "{\"a b\",c}", "{\"a b\",c}"),
                List.of("inet", "10.0.0.0/8", "10.0.0.0/8"),
                List.of("numeric(2,-3)", "12000", "12000.0000000000"),
                List.of("numeric(2,5)", "0.00012", "0.0001200000"),
                List.of("oid", "4294967295", "4294967295"),
                List.of("xml", "<a/>", "<a/>"),
                List.of("int4range", "[1,2)", "[1,2)"),
                List.of("point", "(0.1,2)", "(0.1,2)"),
                List.of("macaddr", "08:00:2b:01:02:03", "08:00:2b:01:02:03"),
                List.of("pg_lsn", "1/2", "1/2"),
                List.of("jsonpath", "$[0]", "$[0]"),
                List.of("pair", "(1,a)", "(1,a)"),
                List.of("price", "1.5", "1.50"),
                List.of("mood", "glad", "glad"));
        erp.execute(
                "create type mood as enum ('glad')",
                "create type pair as (n int, s text)",
                "create domain price as numeric(5,2)",
                "create table \"Mixed Case\" (\"Id\" int)",
                "insert into \"Mixed Case\" values (1), (2)");
        for (int i = 0; i < cases.size(); i++) {
            erp.execute(
                    "alter table \"Mixed Case\" add \"Col %d\" %s; update \"Mixed Case\" set \"Col %1$d\" = '%s' where \"Id\" = 1"
                            .formatted(i, cases.get(i).get(0), cases.get(i).get(1)));
        }
        sandbox.project(
                "bronze/t.yaml",
                table("\"Mixed Case\"") + "write: merge\nkey: [id]\nextract: {cursor: id, lookback: 5}");

        assertThat(step(sandbox.load(), "bronze.t").warnings()).isEmpty();

        List<String> rows = sandbox.rows(IntStream.range(0, cases.size())
                .mapToObj(i -> "\"Col " + i + "\"")
                .collect(joining(", ", "select ", " from bronze.t order by Id")));
        assertThat(rows.get(0).split("\\|"))
                .containsExactlyElementsOf(
                        cases.stream().map(each -> each.get(2)).toList());
        assertThat(rows.get(1).split("\\|")).containsOnly("null");
        assertThat(step(sandbox.load(), "bronze.t").rows().unchanged()).isEqualTo(2);
    }

    @Test
    void nanLoadsWhereTheWarehouseHasIt() {
        sandbox.project("bronze/t.yaml", query("select 'NaN'::float8 as a, '-Infinity'::real as b"));
        if (!engine.has(Feature.NON_FINITE_NUMBERS)) {
            assertThat(sandbox.failure()).contains("NaN", "is not a finite number");
        } else {
            sandbox.load();
            assertThat(sandbox.value("select a, b from bronze.t")).isEqualTo("NaN|-Infinity");
        }
    }

    @Test
    void aNumericWithNoPrecisionTakesItsDeclaredType() {
        sandbox.project(
                        "bronze/t.yaml",
                        query("select 1.234 as a, 1 / 3.0 as b, 1e40 as c, 12.000 as d")
                                + "columns: {a: 'decimal(9,3)', b: 'decimal(30,20)', c: text, d: int}")
                .project("silver/t.yaml", query("select 1.234 as a") + "columns: {a: int}");

        sandbox.load("bronze");

        assertThat(sandbox.value("select a, b, c, d from bronze.t"))
                .isEqualTo("1.234|0.33333333333333333333|1" + "0".repeat(40) + "|12");
        assertThat(step(sandbox.run("silver"), "silver.t").rows().rejected()).isOne();
    }

    @Test
    void columnsThatDifferOnlyInLetterCaseGetARemedyThatWorks() {
        erp.execute("create table t as select 1 as id, 2 as \"ID\", 3 as _sm_reason");
        sandbox.project("bronze/t.yaml", table("t") + "write: merge\nkey: [id]\nextract: {cursor: id}");
        assertThat(sandbox.failure()).contains("'id' and 'ID'", "\"ID\" as \"ID_2\"");

        sandbox.project("bronze/t.yaml", query("select id, \"ID\" as \"ID_2\", _sm_reason from t"));
        assertThat(sandbox.failure()).contains("Column 3", "as \"column_sm_reason\"");

        sandbox.project("bronze/t.yaml", query("select id, \"ID\" as \"ID_2\" from t"))
                .load();
        assertThat(sandbox.value("select id, ID_2 from bronze.t")).isEqualTo("1|2");
    }
}
