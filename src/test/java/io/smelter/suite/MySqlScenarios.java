package io.smelter.suite;

import static io.smelter.suite.PostgresSuite.query;
import static io.smelter.suite.PostgresSuite.table;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.init.Init;
import io.smelter.control.RunRequest;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import io.smelter.error.ErrorCode;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Relay;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestEngine.Feature;
import io.smelter.testing.TestMySql;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** MySQL and MariaDB as sources, as they have to work through the driver of either. */
abstract class MySqlScenarios extends EngineSuite {
    private static final String LENIENT = "set sql_mode = 'ALLOW_INVALID_DATES'";
    private static final String MERGE = "write: merge\nkey: [id]\n";
    private static final RunRequest RECONCILE =
            RunRequest.EVERYTHING.with().reconcile(true).build();

    private TestMySql server;
    private SourceDatabase erp;

    abstract String scheme();

    @BeforeEach
    void createDatabase() {
        server = new TestMySql(scheme());
        erp = server.database();
        // The URL asks for all that would change values, and Smelter's settings have to win.
        SourceDatabase careless = new SourceDatabase(
                erp.url()
                        + "&tinyInt1isBit=true&yearIsDateType=true&zeroDateTimeBehavior=CONVERT_TO_NULL&useServerPrepStmts=true&useCursorFetch=true"
                        + "&allowLocalInfile=true&allowLoadLocalInfile=true&sessionVariables=time_zone='-05:00',sql_select_limit=1");
        sandbox.project("smelter.yaml", careless.settings() + "params: {region: {type: text, default: north}}");
    }

    @AfterEach
    void dropDatabase() {
        if (server != null) {
            server.close();
        }
    }

    @Test
    void everyTypeIsKept() {
        List<List<String>> cases = new ArrayList<>(List.of(
                List.of("tinyint(1)", "3", "3"),
                List.of("boolean", "-128", "-128"),
                List.of("tinyint unsigned", "255", "255"),
                List.of("smallint unsigned", "65535", "65535"),
                List.of("mediumint", "-8388608", "-8388608"),
                List.of("mediumint unsigned", "16777215", "16777215"),
                List.of("int unsigned", "4294967295", "4294967295"),
                List.of("int(5) zerofill", "42", "42"),
                List.of("bigint", "-9223372036854775808", "-9223372036854775808"),
                List.of("bigint unsigned", "18446744073709551615", "18446744073709551615"),
                List.of("decimal(5,2) unsigned", "999.99", "999.99"),
                List.of("decimal(5,5)", "-0.99999", "-0.99999"),
                List.of("decimal(65,30) unsigned", "1.5", "1.5000000000"),
                List.of("float", "1.2345678", "1.2345678"),
                List.of("float(7,3)", "1.234", "1.234"),
                List.of("double", "0.30000000000000004", "0.30000000000000004"),
                List.of("bit(1)", "1", "true"),
                List.of("bit(1)", "0", "false"),
                List.of("bit(4)", "5", "0101"),
                List.of("bit(64)", "18446744073709551615", "1".repeat(64)),
                List.of("year", "2155", "2155"),
                List.of("year", "0", "0"),
                List.of("date", "'0001-01-01'", "0001-01-01"),
                List.of("datetime", "'1500-02-28 01:02:03'", "1500-02-28T01:02:03"),
                List.of("datetime(3)", "'2026-03-29 02:30:00.004'", "2026-03-29T02:30:00.004"),
                List.of("datetime(6)", "'9999-12-31 23:59:59.999999'", "9999-12-31T23:59:59.999999"),
                List.of("timestamp(6) null", "'2026-03-29 02:30:00.000001'", "2026-03-29T00:30:00.000001Z"),
                List.of("time(6)", "'23:59:59.000001'", "23:59:59.000001"),
                List.of("char(3)", "'😀😀😀'", "😀😀😀"),
                List.of("varchar(3) character set latin1", "'é€'", "é€"),
                List.of("varchar(3) collate utf8mb4_bin", "'é '", "é "),
                List.of("tinytext", "repeat('a', 255)", "a".repeat(255)),
                List.of("longtext", "'日本'", "日本"),
                List.of("binary(2)", "0xFF", "0xFF00"),
                List.of("longblob", "0xACED0005", "0xACED0005"),
                List.of("enum('a', 'bb')", "2", "bb"),
                List.of("set('a', 'bb')", "3", "a,bb"),
                List.of("json", "'{\"é\": [1]}'", "{\"é\": [1]}"),
                List.of("point", "point(1, 2)", "0x000000000101000000000000000000F03F0000000000000040")));
        if (server.isMariaDb()) {
            String uuid = "3f5ae95e-b87d-4aed-95b4-c3797afcb74f";
            cases.addAll(List.of(List.of("uuid", "'" + uuid + "'", uuid), List.of("inet6", "'::1'", "::1")));
        } else if (scheme().equals("mysql")) {
            cases.add(List.of("vector(1)", "string_to_vector('[1]')", "0x0000803F"));
        }
        BiFunction<String, Integer, String> list = (format, part) -> IntStream.range(0, cases.size())
                .mapToObj(i -> format.formatted(i, cases.get(i).get(part)))
                .collect(joining(", "));
        erp.execute(
                "set time_zone = '+02:00'",
                "create table `Order Lines` (id int, " + list.apply("c%d %s", 0) + ")",
                "insert into `Order Lines` values (1, " + list.apply("%2$s", 1) + ")",
                "insert into `Order Lines` (id) values (2)");
        sandbox.project("bronze/t.yaml", table("`Order Lines`") + MERGE + "extract: {cursor: id, lookback: 5}");

        assertThat(step(sandbox.load(), "bronze.t").warnings()).isEmpty();

        List<String> rows = sandbox.rows("select " + list.apply("c%d", 0) + " from bronze.t order by id");
        assertThat(rows.get(0).split("\\|"))
                .containsExactlyElementsOf(
                        cases.stream().map(each -> each.get(2)).toList());
        assertThat(rows.get(1).split("\\|")).containsOnly("null");
        assertThat(step(sandbox.load(), "bronze.t").rows().unchanged()).isEqualTo(2);
    }

    @Test
    void zeroDatesAndLongTimesAreRejectsOrNullOrText() {
        erp.execute(
                LENIENT,
                "create table t (id int, d date, dt datetime(3), ts timestamp null, t time(1))",
                "insert into t (id, d) values (1, 0), (2, '2026-00-10'), (3, '2026-02-31'), (4, '0000-01-01')",
                "insert into t (id, dt) values (5, 0)",
                "insert into t (id, ts) values (6, 0)",
                "insert into t (id, t) values (7, '24:00'), (8, '-838:59:59'), (9, '-00:00:01.5')");
        List<String> texts = List.of(
                "0000-00-00",
                "2026-00-10",
                "2026-02-31",
                "0000-01-01",
                "0000-00-00 00:00:00",
                "0000-00-00 00:00:00",
                "24:00:00",
                "-838:59:59",
                "-00:00:01.5");
        sandbox.project("bronze/rejected.yaml", table("t") + "max_rejects: 9")
                .project("bronze/texts.yaml", table("t") + "columns: {d: text, dt: text, ts: text, t: text}")
                .project(
                        "bronze/nulled.yaml",
                        table("t")
                                + "max_rejects: 4\ncolumns: {d: {null_if: ['0000-00-00']}, dt: {null_if: ['0000-00-00 00:00:00']}, t: {type: time, on_invalid: set_null}}");

        Run run = sandbox.load();

        assertThat(storedRejects(run, "bronze.rejected"))
                .contains("d|0000-00-00|is not a day of the calendar", "t|24:00:00|is not a time of day")
                .map(reject -> reject.split("\\|", -1)[1])
                .containsExactlyInAnyOrderElementsOf(texts);
        assertThat(sandbox.rows("select coalesce(d, dt, ts, t) from bronze.texts order by id"))
                .isEqualTo(texts);
        assertThat(sandbox.rows("select id from bronze.nulled order by id")).containsExactly("1", "5", "7", "8", "9");
    }

    @Test
    void cursorsKeepTheirMicrosecondsAndSkipNoZeroDate() {
        erp.execute(
                LENIENT,
                "set time_zone = '+02:00'",
                "create table o (id bigint unsigned, dt datetime(6), ts timestamp(6) null, region text)",
                "insert into o values (1, '2020-01-01 10:00:00.5', '2020-01-01 10:00:00.5', 'north'), (2, '2020-01-01 10:00:00.500001', '2020-01-01 10:00:00.500001', 'north'), (3, '2020-01-00', 0, 'south')");
        sandbox.project("bronze/id.yaml", query("select id from o") + MERGE + "extract: {cursor: id}")
                .project(
                        "bronze/dt.yaml",
                        query("select id, dt from o") + MERGE + "extract: {cursor: dt, lookback: 0}\nmax_rejects: 1")
                .project(
                        "bronze/ts.yaml",
                        query(
                                        "with c as (select * from o where region = @region) select id, ts from c where ts > @watermark")
                                + MERGE + "extract: {cursor: ts, lookback: 0}");
        assertThat(sandbox.load().steps())
                .map(Step::watermark)
                .containsExactlyInAnyOrder("3", "2020-01-01T10:00:00.500001", "2020-01-01T08:00:00.500001Z");
        erp.execute(LENIENT, "insert into o values (4, 0, '2021-01-01', 'north'), (5, '2021-01-01', null, 'south')");

        Run second = sandbox.load();

        assertThat(step(second, "bronze.id").rows().inserted()).isEqualTo(2);
        assertThat(step(second, "bronze.ts").rows()).isEqualTo(new RowCounts(2, 1, 0, 1, 0, 0, 0, 0, 0));
        assertThat(sandbox.rows("select id from bronze.dt order by id")).containsExactly("1", "2", "5");
        assertThat(storedRejects(second, "bronze.dt"))
                .containsExactly("dt|0000-00-00 00:00:00|is not a day of the calendar");
    }

    @Test
    void aLostConnectionFailsTheLoadAndKeyChecksumsSpareTheOtherKeys() throws IOException {
        engine.assume(Feature.MANY_ROWS);
        erp.execute(
                "create table o (id int unsigned primary key, n int, seen timestamp(6) null)",
                "insert into o "
                        + numbers("i, 1, timestamp '2020-01-01 00:00:00' + interval i * 1000001 microsecond", 250));
        Step step;
        try (Relay relay = new Relay(erp.url())) {
            sandbox.project("smelter.yaml", new SourceDatabase(relay.url()).settings())
                    .project(
                            "bronze/o.yaml",
                            table("o") + MERGE + "extract: {cursor: seen}\nmissing: delete\nretries: 0");
            // All keys and times take 2 MB.
            relay.dropAfter(500_000);
            Step lost = step(sandbox.run(), "bronze.o");
            assertThat(lost.errorCode()).isEqualToIgnoringCase(ErrorCode.CONNECTION_FAILED.name());
            assertThat(lost.error()).doesNotContain("STACKTRACE");
            relay.mend();
            sandbox.load();
            erp.execute(
                    "update o set n = 2, seen = seen + interval 1 microsecond where id = 5",
                    "update o set id = 90000 where id = 500",
                    "delete from o where id = 7");
            relay.dropAfter(500_000);

            step = step(sandbox.load(RECONCILE), "bronze.o");
        }

        assertThat(step.reads()).contains("found 2 rows behind the watermark, and 2 stored keys");
        assertThat(sandbox.value("select count(*), sum(id), sum(n) from bronze.o"))
                .isEqualTo(erp.value("select concat_ws('|', count(*), sum(id), sum(n)) from o"));
    }

    /** Selects the expressions for each {@code i} below the square of a number. */
    private static String numbers(String expressions, int side) {
        return "with recursive s (n) as (select 0 union all select n + 1 from s where n < %d - 1) select %s from (select a.n * %1$d + b.n as i from s a, s b) t"
                .formatted(side, expressions);
    }

    @Test
    void rowsStreamAndAnErrorHalfWayFailsTheLoad() {
        engine.assume(Feature.MANY_ROWS);
        erp.execute("create table o (id int primary key)", "insert into o " + numbers("i", 150));
        String failing = "case when id < 22000 then repeat('x', 20) else (select 'a' from o p where p.id >= o.id) end";
        sandbox.project("bronze/o.yaml", query("select id, " + failing + " as n from o"));
        assertThat(sandbox.failure()).contains("could not be read", "more than 1 row");

        // The names are checked when the first row has arrived. A driver that buffered would meet the error first.
        sandbox.project("bronze/o.yaml", query("select id as _sm_id, " + failing + " as n from o"));
        assertThat(sandbox.failure()).contains("Column 1 has no name");
    }

    @Test
    void whatCannotBeReadSafelyIsRefused() {
        String file = sandbox.data("local.txt", "1\n")
                .options()
                .data()
                .resolve("local.txt")
                .toString();
        erp.execute(
                "create table t (id int) engine = MyISAM",
                "create procedure days() select current_date as day",
                "create procedure texts() select cast(date '2020-01-01' as char) as day");
        sandbox.project("bronze/infile.yaml", query("load data local infile '" + file + "' into table t"))
                .project("bronze/days.yaml", query("call days()"))
                .project("bronze/twice.yaml", query("select 1 as id, 2 as ID"))
                .project("bronze/escaped.yaml", query("select id from t where 'O\\'Brien' <> @region"))
                .project("silver/texts.yaml", query("call texts()") + "columns: {day: date}");

        Run run = sandbox.run();

        assertThat(step(run, "bronze.infile").error()).contains("could not be read");
        assertThat(erp.value("select count(*) from t")).isEqualTo("0");
        assertThat(step(run, "bronze.days").error()).contains("date column 'day' of a procedure");
        assertThat(step(run, "bronze.twice").error()).contains("'ID'", "another name");
        assertThat(step(run, "bronze.escaped").error()).contains("Write '' in place of");
        assertThat(sandbox.value("select day from silver.texts")).isEqualTo("2020-01-01");
    }

    @Test
    void initDraftsTablesThatLoadUnedited() throws IOException {
        erp.execute(
                LENIENT,
                "create table `Order Lines` (id int primary key, updated_at datetime, due date, took time, changed_on date) partition by hash (id) partitions 2",
                "insert into `Order Lines` values (1, 0, '2026-02-31', '100:00', null), (2, '2026-01-01', 0, '10:00', null)",
                "create table versions (id int)" + (server.isMariaDb() ? " with system versioning" : ""),
                "create view v as select 1 as id");
        String database = erp.value("select database()");

        assertThat(new Init(sandbox.options()).fromDatabase("erp", List.of()).written())
                .map(written -> written.table().table())
                .containsExactly("Order_Lines", "versions");

        assertThat(Files.readString(sandbox.options().project().resolve("bronze/Order_Lines.yaml")))
                .contains("# key: [id]", "# extract: {cursor: changed_on}");
        sandbox.load();
        assertThat(sandbox.rows("select updated_at, due, took from bronze.Order_Lines order by id"))
                .containsExactly("null|2026-02-31|100:00:00", "2026-01-01T00:00:00|0000-00-00|10:00:00");

        erp.execute("create table more (id int primary key)");
        sandbox.project("smelter.yaml", server.server().settings());
        assertThat(new Init(sandbox.options())
                        .fromDatabase("erp", List.of(database + ".more"))
                        .written())
                .singleElement()
                .satisfies(written ->
                        assertThat(written.file()).content().contains("`" + database + "`.`more`", "# key: [id]"));
    }

    @Test
    void aCodeInAColumnDeclaredBooleanIsAReject() {
        erp.execute("create table t (id int, flag tinyint(1))", "insert into t values (1, 0), (2, 1), (3, 2)");

        Run run = sandbox.project("bronze/t.yaml", table("t") + "max_rejects: 1\ncolumns: {flag: boolean}")
                .load();

        assertThat(sandbox.rows("select flag from bronze.t order by id")).containsExactly("false", "true");
        assertThat(storedRejects(run, "bronze.t")).singleElement().asString().startsWith("flag|2|");
    }
}
