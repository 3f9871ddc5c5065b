package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import io.smelter.testing.TestEngine.Feature;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Tables that follow conventions of their own, shaped like those of the sample warehouse WideWorldImportersDW. */
class ExistingWarehouseTest extends EngineSuite {
    private static final String CUSTOMERS = """
        source: {file: customers.csv}
        target: Dimension.Customer
        write: merge
        key: [WWI Customer ID]
        surrogate_key: Customer Key
        scd: 2
        system_columns: {valid_from: Valid From, valid_to: Valid To, is_current: null}
        members: {unknown: 0, corrupt: null}
        """;
    private static final String SALES = """
        source: {file: "sales/*.csv"}
        extract: new_files
        target: Fact.Sale
        write: merge
        key: [WWI Invoice ID, Line No]
        within: [WWI Invoice ID]
        missing: delete
        columns: {buyer: {type: int, store: false}}
        lookups: {Customer Key: {table: gold.customers, match: {WWI Customer ID: buyer}, as_of: Invoice Date}}
        """;
    private static final String LINES =
            "write: merge\nkey: [id]\nwithin: [invoice]\nmissing: delete\nmax_shrink: 100%\ncolumns: {id: int, invoice: int, n: int}\n";

    private void createStar() {
        String time = sql("timestamp", "datetime2(6)");
        sandbox.execute(
                        "create schema Dimension",
                        "create schema Fact",
                        "create sequence Dimension.CustomerKey start with 500",
                        """
        create table Dimension.Customer ("Customer Key" int not null default %s, "WWI Customer ID" int not null,
            "Postal Code" varchar(10) not null, "Valid From" %s not null, "Valid To" %2$s not null)""".formatted(
                                sql("nextval('Dimension.CustomerKey')", "(next value for Dimension.CustomerKey)"),
                                time),
                        """
        insert into Dimension.Customer values (0, 0, 'N/A', '2013-01-01', '9999-12-31 23:59:59.999999'),
            (1, 7, 'old', '2013-01-01', '2020-01-01'), (2, 7, '0150', '2020-01-01', '9999-12-31 23:59:59.999999')""",
                        """
        create table Fact.Sale ("Customer Key" int not null, "WWI Invoice ID" int not null, "Line No" int not null,
            "Invoice Date" date not null, "Total Including Tax" decimal(18,2) not null)""")
                .data("customers.csv", "WWI Customer ID,Postal Code\n7,0160\n8,5003\n")
                .project("gold/customers.yaml", CUSTOMERS);
    }

    private Sandbox sales(String file, String... rows) {
        return sandbox.data(
                "sales/" + file,
                "WWI Invoice ID,Line No,buyer,Invoice Date,Total Including Tax\n" + String.join("\n", rows));
    }

    @Test
    void aDimensionAndAFactLoadWithNoChangeToTheirDefinitions() {
        createStar();
        sales(
                        "1.csv",
                        "1,1,7,2015-05-01,10.00",
                        "1,2,7,2015-05-01,20.00",
                        "2,1,9,2021-01-01,5.00",
                        "3,1,7,2021-01-01,1.00")
                .project("gold/sales.yaml", SALES)
                .load();
        Run second = sales("2.csv", "1,2,7,2015-05-01,25.00").load();

        assertThat(
                        sandbox.rows(
                                "select \"WWI Customer ID\", \"Postal Code\" from Dimension.Customer where \"Valid To\" = '9999-12-31 23:59:59.999999' order by 1"))
                .containsExactly("0|N/A", "7|0160", "8|5003");
        assertThat(sandbox.rows("select \"Customer Key\" from Dimension.Customer order by 1"))
                .containsExactly("0", "1", "2", "500", "501");
        assertThat(
                        sandbox.value(
                                "select count(*) from Dimension.Customer a join Dimension.Customer b on a.\"Valid To\" = b.\"Valid From\" where a.\"Customer Key\" = 2"))
                .isEqualTo("1");
        assertThat(
                        sandbox.rows(
                                "select \"WWI Invoice ID\", \"Line No\", \"Customer Key\", \"Total Including Tax\" from Fact.Sale order by 1, 2"))
                .containsExactly("1|2|1|25.00", "2|1|0|5.00", "3|1|2|1.00");
        assertThat(step(second, "gold.customers").rows().unchanged()).isEqualTo(2);
    }

    @Test
    void theRemedyForAMissingSystemColumnWorks() {
        createStar();
        sandbox.project("gold/customers.yaml", CUSTOMERS.replace(", is_current: null", ""));
        assertThat(sandbox.failure())
                .contains("'_is_current'", "is_current: null")
                .doesNotContain("store: false");
        sandbox.project("gold/customers.yaml", CUSTOMERS).load();
    }

    @Test
    void withoutAnUnknownMemberAFactHasNullUntilItsMemberComes() {
        sandbox.data("d.csv", "code\na\n")
                .project(
                        "gold/d.yaml",
                        "source: {file: d.csv}\nwrite: merge\nkey: [code]\nsurrogate_key: k\nmembers: {unknown: null, corrupt: null}")
                .project(
                        "gold/f.sql",
                        "/*---\nwrite: append\nkey: [code]\nlookups: {k: {table: gold.d, match: {code: code}}}\n---*/ select 'a' as code union all select 'b'");
        assertThat(step(sandbox.load(), "gold.f").lookups().get(0).unknown()).isEqualTo(1);
        assertThat(sandbox.rows("select code, k from gold.f order by code")).containsExactly("a|1", "b|null");

        sandbox.data("d.csv", "code\na\nb\n").load();
        assertThat(sandbox.rows("select code, k from gold.f order by code")).containsExactly("a|1", "b|2");
        assertThat(sandbox.value("select count(*) from gold.d")).isEqualTo("2");
    }

    @Test
    void storedRowsRefuseOtherMembersOrValidityColumns() {
        String definition = "source: {file: d.csv}\nwrite: merge\nkey: [code]\nsurrogate_key: k\nscd: 2\n";
        sandbox.data("d.csv", "code,v\na,1\n")
                .project("gold/d.yaml", definition)
                .load();
        sandbox.data("d.csv", "code,v\na,2\n").load();

        assertThat(sandbox.project("gold/d.yaml", definition + "members: {unknown: 0}")
                        .failure())
                .contains("other 'members'");
        assertThat(sandbox.project("gold/d.yaml", definition + "system_columns: {valid_to: until}")
                        .failure())
                .contains("'_valid_to'");
        assertThat(sandbox.project("gold/d.yaml", definition + "system_columns: {is_current: null}")
                        .failure())
                .contains("'_is_current'", "drop that column");
        sandbox.execute("alter table gold.d drop column _is_current")
                .data("d.csv", "code,v\na,3\n")
                .load();
        assertThat(sandbox.rows("select v from gold.d where k > 0 and _valid_to > '9999-01-01'"))
                .containsExactly("3");
    }

    @Test
    void oneLoadOfManyFilesReplacesParentsAsALoadOfEachWould() {
        Random random = new Random(19);
        Map<Integer, Integer> invoiceOfLine = new TreeMap<>();
        Map<Integer, Integer> fileOfLine = new TreeMap<>();
        sandbox.project("bronze/each.yaml", "source: {file: \"l/*.csv\"}\nextract: new_files\n" + LINES)
                .project("bronze/once.yaml", "source: {file: \"l/*.csv\"}\n" + LINES);
        for (int file = 8; file < 13; file++) {
            Map<Integer, Integer> sent = new TreeMap<>();
            random.ints(4, 0, 9).forEach(line -> sent.put(line, random.nextInt(5)));
            invoiceOfLine.values().removeIf(sent::containsValue);
            invoiceOfLine.putAll(sent);
            StringBuilder text = new StringBuilder("id,invoice,n\n");
            for (var line : sent.entrySet()) {
                fileOfLine.put(line.getKey(), file);
                text.append(line.getKey() + "," + line.getValue() + "," + file + "\n");
            }
            sandbox.data("l/" + file + ".csv", text.toString()).load("bronze.each");
        }
        sandbox.load("bronze.once");

        List<String> expected = invoiceOfLine.entrySet().stream()
                .map(line -> line.getKey() + "|" + line.getValue() + "|" + fileOfLine.get(line.getKey()))
                .toList();
        assertThat(sandbox.rows("select id, invoice, n from bronze.each order by id"))
                .isEqualTo(expected);
        assertThat(sandbox.rows("select id, invoice, n from bronze.once order by id"))
                .isEqualTo(expected);
    }

    @Test
    void rejectsAndMovedLinesGiveTheSameRowsInOneLoadAsInMany() {
        String lines = "source: {file: \"l/*.csv\"}\nextract: new_files\nmax_rejects: 9\n" + LINES;
        sandbox.project("bronze/each.yaml", lines)
                .project("bronze/once.yaml", lines)
                .data(
                        "l/0.csv",
                        "id,invoice,n\n11,1,0\n12,1,0\n31,3,0\n32,3,0\n41,4,0\n61,6,0\n62,6,0\n71,7,0\n72,7,0\n")
                .load();
        // Line 12 is rejected and then dropped, 22 is valid and then rejected, 31 and 41 move, and a key of invoice 6
        // is unreadable.
        sandbox.data("l/1.csv", "id,invoice,n\n11,1,1\n12,1,x\n21,2,1\n22,2,1\n31,3,1\n41,5,1\n")
                .load("bronze.each");
        sandbox.data("l/2.csv", "id,invoice,n\n11,1,2\n21,2,2\n22,2,x\n31,5,2\n61,6,2\nx,6,2\n71,7,2\n")
                .load();

        for (String table : List.of("each", "once")) {
            assertThat(sandbox.rows("select id, invoice, n from bronze." + table + " order by id"))
                    .as(table)
                    .containsExactly("11|1|2", "21|2|2", "22|2|1", "31|5|2", "61|6|2", "62|6|0", "71|7|2");
        }
    }

    @Test
    void aSequenceCannotGiveANewRowTheKeyOfAMemberOrOfAStoredRow() {
        createStar();
        String restart = "alter table Dimension.Customer alter \"Customer Key\" set default nextval('Dimension.%s')";
        assumeTrue(engine != TestEngine.SQLSERVER, "A default is replaced by its constraint's name there");
        sandbox.execute("create sequence Dimension.low start with 2", restart.formatted("low"));
        assertThat(sandbox.failure()).contains("restart its sequence");

        sandbox.execute(
                "delete from Dimension.Customer",
                "create sequence Dimension.zero minvalue 0 start with 0",
                restart.formatted("zero"));
        assertThat(sandbox.failure()).contains("restart its sequence");
        sandbox.execute(restart.formatted("CustomerKey")).load();
        assertThat(sandbox.rows("select \"Customer Key\" from Dimension.Customer order by 1"))
                .containsExactly("0", "500", "501");
    }

    @Test
    void theMembersFitAUniqueKeyOrSayWhatToDo() {
        String dimension = "source: {file: d.csv}\nwrite: merge\nsurrogate_key: k\ntarget: dw.%s\nkey: [%s]";
        String columns = " (k int primary key, d date not null, n int not null, m int, unique %s)";
        sandbox.execute(
                        "create schema dw",
                        "create table dw.a" + columns.formatted("(d)"),
                        "create table dw.b" + columns.formatted(sql("(m)", "(m)", "nulls not distinct (m)")),
                        "create table dw.c" + columns.formatted("(n)"))
                .data("d.csv", "d,n,m\n2026-01-01,-1,5\n")
                .project("gold/a.yaml", dimension.formatted("a", "d"))
                .project("gold/b.yaml", dimension.formatted("b", "m"))
                .project("gold/c.yaml", dimension.formatted("c", "n"));
        assertThat(sandbox.failure("gold.c")).contains("The member -1 cannot be added", "Insert its row yourself");

        sandbox.execute("insert into dw.c values (-1, '1900-01-01', -99, null)").load();
        assertThat(sandbox.rows("select k, d from dw.a order by k"))
                .containsExactly("-2|1900-01-02", "-1|1900-01-01", "1|2026-01-01");
        assertThat(sandbox.rows("select k from dw.b order by k")).containsExactly("-2", "-1", "1");
        assertThat(sandbox.rows("select n from dw.c order by k")).containsExactly("-2", "-99", "-1");
    }

    @Test
    void newVersionsEndAtInfinityOrAtALocalMidnightIfTheStoredOnesDo() {
        assumeTrue(engine != TestEngine.SQLSERVER, "It has no infinity");
        sandbox.execute("create schema dw").data("d.csv", "id,v\n1,b\n2,c\n");
        Map<String, String> ends = Map.of("a", "infinity", "b", "9999-12-31 00:00:00+01");
        ends.forEach((table, end) -> sandbox.execute(
                        "create table dw." + table
                                + " (id int, v text, _valid_from timestamptz, _valid_to timestamptz)",
                        "insert into dw.%s values (1, 'a', '2020-01-01', '%s')".formatted(table, end))
                .project(
                        "gold/" + table + ".yaml",
                        "source: {file: d.csv}\nwrite: merge\nkey: [id]\nscd: 2\nsurrogate_key: k\nmembers: {unknown: null, corrupt: null}\nsystem_columns: {is_current: null}\ntarget: dw."
                                + table)
                .execute("alter table dw." + table + " add k int default 1"));
        sandbox.load();

        ends.forEach((table, end) -> assertThat(sandbox.rows(
                        "select id, v from dw.%s where _valid_to = '%s' order by id".formatted(table, end)))
                .containsExactly("1|b", "2|c"));
    }

    @Test
    void aFailedHookShowsAndStoresNoSecret() {
        sandbox.variable("ERP_PASSWORD", "hunter2")
                .execute("create table audit (n int)")
                .project("gold/t.sql", """
        /*---
        before: insert into audit values (cast('${ERP_PASSWORD} pwd=swordfish' as int))
        after: 'alter role r password ''letmein'''
        ---*/ select 1 as n""");
        assertThat(sandbox.failure()).contains("*** pwd=***").doesNotContain("hunter2", "swordfish");
        assertThat(sandbox.value("select * from etl.projects"))
                .contains("alter role")
                .doesNotContain("hunter2", "swordfish", "letmein");
    }

    @Test
    void aLoadThatReadsNothingRunsNoHook() {
        sandbox.project(
                        "gold/t.sql",
                        "/*---\nwrite: append\nbefore: delete from dw.t\ntarget: dw.t\n---*/ select 1 as n")
                .execute("create schema dw", "create table dw.t (n int)")
                .load();
        sandbox.load(RunRequest.EVERYTHING.with().fullRefresh(true).build());
        assertThat(sandbox.rows("select n from dw.t")).containsExactly("1");
    }

    @Test
    void withinRefusesACursor() {
        sandbox.project("bronze/l.yaml", "source: {file: l.csv}\nextract: {cursor: n}\n" + LINES);
        assertThatThrownBy(sandbox::smelter).hasMessageContaining("all the rows of each parent");
    }

    @Test
    void hooksShareTheLoadsTransaction() {
        String model = """
        /*---
        write: merge
        key: [id]
        before: insert into audit values (@batch)
        after: ["update gold.t set n = n * @batch where id = @batch"]
        checks: [{expect: n < 30}]
        ---*/ select cast(@batch as int) as id, 10 as n""";
        sandbox.execute("create table audit (batch int)")
                .project("smelter.yaml", "params: {batch: {type: int, default: 2}}")
                .project("gold/t.sql", model)
                .load();

        assertThat(sandbox.run(RunRequest.EVERYTHING
                                .with()
                                .params(Map.of("batch", "3"))
                                .build())
                        .errorCode())
                .isEqualTo("CHECK_FAILED");
        assertThat(sandbox.rows("select batch from audit")).containsExactly("2");
        assertThat(sandbox.rows("select id, n from gold.t")).containsExactly("2|20");
        sandbox.stop();
        sandbox.project("gold/t.sql", model.replace("insert into audit values (@batch)", "commit"));
        assertThatThrownBy(sandbox::smelter).hasMessageContaining("cannot begin, commit or roll back");
    }

    @Test
    void grantsFollowTheDefinitionThroughARebuild() {
        String role = engine.has(Feature.EMBEDDED)
                ? "readers"
                : sandbox.options().warehouse().database() + "_reader";
        String model = "/*---\ngrants: {%s: [" + role + "]}\n---*/ select 1 as n";
        sandbox.project("gold/t.sql", model.formatted("select"));
        if (engine.has(Feature.EMBEDDED)) {
            sandbox.load();
            assertThat(sandbox.value("select n from gold.t")).isEqualTo("1");
            return;
        }
        String held = sql(
                "",
                "select lower(permission_name) from sys.database_permissions where class = 1 and major_id = object_id('gold.t')",
                "select lower(privilege_type) from information_schema.table_privileges where table_name = 't' and grantee = '"
                        + role + "' and has_schema_privilege(grantee, 'gold', 'usage')");
        assertThat(sandbox.failure()).contains("names the role '" + role);

        sandbox.execute("create role " + role).load();
        engine.assumeRealServerFor("sys.database_permissions");
        assertThat(sandbox.rows(held)).containsExactly("select");
        sandbox.project("gold/t.sql", model.formatted("insert"))
                .load(RunRequest.EVERYTHING.with().rebuild(List.of("gold.t")).build());
        assertThat(sandbox.rows(held)).containsExactly("insert");
    }
}
