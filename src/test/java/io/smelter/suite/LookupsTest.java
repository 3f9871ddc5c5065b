package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.history.LookupCounts;
import io.smelter.testing.EngineSuite;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Lookups and their repair, and the calendar. */
class LookupsTest extends EngineSuite {
    private static final String SHOPS = """
            source: {file: shops.csv}
            write: merge
            key: [chain, no]
            surrogate_key: shop_key
            changed_at: since
            deleted_when: city = 'closed'
            missing: keep
            columns: {no: int, since: date, city: {scd: 2}}
            """;
    private static final String SHOP = "table: gold.shops, match: {chain: chain, no: no}";

    private void shops(String rows) {
        sandbox.project("gold/shops.yaml", SHOPS).data("shops.csv", "chain,no,since,city\n" + rows);
    }

    private void sales(String rules) {
        sandbox.project(
                "gold/sales.yaml",
                "source: {file: sales/*.csv}\ncolumns: {id: int, no: int, day: date, amount: int}\n" + rules);
    }

    private void sold(String file, String rows) {
        sandbox.data("sales/" + file + ".csv", "id,chain,no,day,amount\n" + rows);
    }

    private List<LookupCounts> load() {
        return step(sandbox.load(), "gold.sales").lookups();
    }

    private List<String> cities(String key) {
        return sandbox.rows(
                "select city from gold.sales f left join gold.shops s on s.shop_key = f." + key + " order by id");
    }

    @Test
    void eachRowGetsOneKeyInEachRoleAndStoredRowsFollowTheirDimension() {
        shops("a,1,2026-01-01,Oslo\na,1,2026-01-10,Rome\nA,1,2026-01-01,Bonn\na,2,2026-01-01,Bern\n");
        sales("write: append\nlookups:\n  then_key: {" + SHOP + ", as_of: day, corrupt_when: no < 0}\n  now_key: {"
                + SHOP + "}");
        sold("1", """
                1,a,1,2026-01-09,10
                2,a,1,2026-01-10,
                3,a,1,,30
                4,A,1,2026-02-01,40
                5,a,,2026-02-01,50
                6,a,-5,2026-02-01,60
                7,b,1,2026-02-01,70
                8,a,2,2026-02-01,80
                9,a,1,2026-02-01,90
                """);

        assertThat(load()).containsExactly(new LookupCounts("then_key", 2, 1, 0), new LookupCounts("now_key", 3, 0, 0));
        assertThat(cities("then_key"))
                .containsExactly("Oslo", "Rome", "Rome", "Bonn", "Unknown", "Corrupt", "Unknown", "Bern", "Rome");
        assertThat(cities("now_key"))
                .containsExactly("Rome", "Rome", "Rome", "Bonn", "Unknown", "Unknown", "Unknown", "Bern", "Rome");

        // A member, a move and a closure all come after their sales, and so does a member for the corrupt value.
        shops("b,1,2026-03-01,Linz\na,1,2026-01-20,Pisa\na,2,2026-01-20,closed\na,-5,2026-01-01,Kiel\n");
        sandbox.load("gold.shops");
        sold("2", "10,a,2,,100\n");

        assertThat(load()).map(LookupCounts::repaired).containsExactly(2L, 2L);
        assertThat(cities("then_key"))
                .containsExactly(
                        "Oslo", "Rome", "Rome", "Bonn", "Unknown", "Corrupt", "Linz", "Unknown", "Pisa", "Bern");
        assertThat(cities("now_key"))
                .containsExactly("Rome", "Rome", "Rome", "Bonn", "Unknown", "Kiel", "Linz", "Bern", "Rome", "Bern");
        assertThat(sandbox.value("select count(*), count(amount), sum(amount) from gold.sales"))
                .isEqualTo("10|9|530");
    }

    @Test
    void storedRowsFollowALookupThatIsAddedOrChangedAndKeysThatRestart() {
        shops("a,1,2026-01-01,Oslo\na,1,2026-01-10,Rome\na,2,2026-01-01,Bern\n");
        sales("write: append");
        sold("1", "1,a,1,2026-01-05,10\n2,a,2,2026-01-05,-1\n3,a,3,2026-01-05,30\n");
        load();

        sales("write: append\nlookups: {shop_key: {" + SHOP + ", corrupt_when: amount < 0}}");
        assertThat(load()).containsExactly(new LookupCounts("shop_key", 1, 1, 1));
        assertThat(cities("shop_key")).containsExactly("Rome", "Corrupt", "Unknown");

        sales("write: append\nlookups: {shop_key: {" + SHOP + ", as_of: day}}");
        load();
        assertThat(cities("shop_key")).containsExactly("Oslo", "Bern", "Unknown");

        sandbox.execute("drop table gold.shops");
        shops("a,0,2026-01-01,Kiel\na,1,2026-01-01,Linz\n");
        load();
        assertThat(cities("shop_key")).containsExactly("Linz", "Unknown", "Unknown");

        sales("write: append");
        assertThat(sandbox.failure("gold.sales")).contains("'shop_key'", "no longer keep", "'retired'");
    }

    @Test
    void aDimensionsLookupsFollowTheColumnsThatTheyMatchOn() {
        String definition = """
                        source: {file: staff.csv}
                        write: merge
                        key: [name]
                        surrogate_key: sk
                        columns: {team: {scd: 2}, boss: {scd: 2}}
                        lookups:
                          tk: {table: gold.teams, match: {team: team}}
                          boss_key: {table: gold.staff, match: {name: boss}}
                          buddy_key: {table: gold.staff, match: {name: buddy}, corrupt_when: buddy = name}
                        """;
        sandbox.data("teams.csv", "team\nred\nblue\n")
                .project("gold/teams.yaml", "source: {file: teams.csv}\nwrite: merge\nkey: [team]\nsurrogate_key: tk")
                .project("gold/staff.yaml", definition)
                .data("staff.csv", "name,team,boss,buddy\nAl,red,Cy,Bo\nBo,red,Di,Bo\nCy,red,,\n")
                .load();
        String staff = "select sk, name, team, tk, boss_key, buddy_key from gold.staff where sk > 0 order by sk";
        assertThat(sandbox.rows(staff)).containsExactly("1|Al|red|2|3|2", "2|Bo|red|2|-1|-2", "3|Cy|red|2|-1|-1");

        sandbox.data("staff.csv", "name,team,boss,buddy\nAl,blue,Bo,Di\nBo,red,Di,Bo\nCy,red,,\nDi,red,,\n")
                .load();

        assertThat(sandbox.rows(staff))
                .containsExactly(
                        "1|Al|red|2|3|5", "2|Bo|red|2|5|-2", "3|Cy|red|2|-1|-1", "4|Al|blue|1|2|5", "5|Di|red|2|-1|-1");

        sandbox.project("gold/staff.yaml", definition + "  added_key: {table: gold.staff, match: {name: boss}}\n");
        assertThat(step(sandbox.load("gold.staff"), "gold.staff").rows().unchanged())
                .isEqualTo(4);
        assertThat(sandbox.rows("select added_key from gold.staff order by sk"))
                .containsExactly("-2", "-1", "3", "5", "-1", "2", "-1");
    }

    @Test
    void aDeleteFlagThatCameFromUpstreamMultipliesNoRow() {
        sandbox.project(
                        "gold/shops.yaml",
                        "source: {file: shops.csv}\nwrite: merge\nkey: [chain, no]\nsurrogate_key: shop_key\n"
                                + "changed_at: since\ncolumns: {no: int, since: date, city: {scd: 2}, _is_deleted: boolean}")
                .data(
                        "shops.csv",
                        "chain,no,since,city,_is_deleted\na,1,2026-01-01,Oslo,false\na,1,2026-01-02,Rome,true\n");
        sales("lookups: {shop_key: {" + SHOP + "}}");
        sold("1", "1,a,1,2026-01-05,10\n");

        load();

        assertThat(cities("shop_key")).containsExactly("Rome");
    }

    @Test
    void overlappingVersionsInATableOfTheUsersStopTheLookup() {
        sandbox.execute(
                "create schema gold",
                ("create table gold.shops (shop_key int, chain varchar(9), no int, since date, city varchar(9), _valid_from %1$s,"
                                + " _valid_to %1$s, _is_current %2$s, _is_deleted %2$s)")
                        .formatted(sql("timestamp", "datetime2"), sql("boolean", "bit")),
                "insert into gold.shops values (1, 'a', 1, null, 'Oslo', '1900-01-01', '2026-02-01', '0', '0'),"
                        + " (2, 'a', 1, null, 'Rome', '2026-01-01', '9999-12-31', '1', '0')");
        shops("");
        sales("lookups: {shop_key: {" + SHOP + ", as_of: day}}");
        sold("1", "1,a,1,2026-01-05,10\n");

        assertThat(sandbox.failure("gold.sales")).contains("gold.shops have versions that overlap", "\"no\":1");
    }

    @Test
    void aTimestampFindsItsDayInTheCalendarUnlessItHasAnOffset() {
        String sales = """
                source: {file: sales/*.csv}
                write: append
                columns: {id: int, day: timestamp}
                lookups: {day_key: {table: gold.days, match: {date: day}}}
                """;
        sandbox.project("gold/days.yaml", "source: {calendar: {from: 2026-01-01, to: 2026-01-02}}")
                .project("gold/sales.yaml", sales);
        sold("1", "1,a,1,2026-01-01,1\n2,a,1,2026-01-01 23:59:59.999999,1\n3,a,1,2026-01-03 09:30,1\n4,a,1,,1\n");
        load();
        assertThat(sandbox.rows("select day_key from gold.sales order by id"))
                .containsExactly("20260101", "20260101", "-1", "-1");

        sandbox.project("gold/days.yaml", "source: {calendar: {from: 2026-01-01, to: 2026-01-03}}");
        load();
        assertThat(sandbox.rows("select day_key from gold.sales order by id"))
                .containsExactly("20260101", "20260101", "20260103", "-1");

        sandbox.data("zoned.csv", "id,day\n1,2026-01-01T23:30:00-05:00\n")
                .project("gold/zoned.yaml", sales.replace("sales/*", "zoned").replace("timestamp", "timestamptz"));
        assertThat(step(sandbox.run("gold.zoned"), "gold.zoned").error())
                .contains("'day' is timestamptz, but gold.days.date is date");
    }

    @Test
    void theCalendarKnowsItsWeeksAndLeapDaysAndLeavesNoFactPointingAtNothing() {
        sandbox.project("gold/days.yaml", "source: {calendar: {from: 2020-12-31, to: 2025-01-01}}");
        sales("write: append\nlookups: {day_key: {table: gold.days, match: {date: day}}}");
        sold("1", "1,a,1,2020-12-31,10\n2,a,1,2024-02-29,20\n3,a,1,2025-01-02,30\n");
        load();

        assertThat(sandbox.rows("select date_key, date, day, day_name, iso_week, month, month_name, quarter, year,"
                        + " is_weekend from gold.days where date_key in (-2, -1, 20201231, 20210103, 20210104, 20240229,"
                        + " 20241230) order by date_key"))
                .containsExactly(
                        "-2|null|null|Corrupt|null|null|Corrupt|null|null|null",
                        "-1|null|null|Unknown|null|null|Unknown|null|null|null",
                        "20201231|2020-12-31|31|Thursday|53|12|December|4|2020|false",
                        "20210103|2021-01-03|3|Sunday|53|1|January|1|2021|true",
                        "20210104|2021-01-04|4|Monday|1|1|January|1|2021|false",
                        "20240229|2024-02-29|29|Thursday|9|2|February|1|2024|false",
                        "20241230|2024-12-30|30|Monday|1|12|December|4|2024|false");
        assertThat(sandbox.rows("select year, count(*) from gold.days where date_key > 0 group by year order by year"))
                .containsExactly("2020|1", "2021|365", "2022|365", "2023|365", "2024|366", "2025|1");
        assertThat(sandbox.rows("select day_key from gold.sales order by id"))
                .containsExactly("20201231", "20240229", "-1");

        sandbox.project("gold/days.yaml", "source: {calendar: {from: 2021-01-01, to: 2025-01-02}}");
        load();
        assertThat(sandbox.rows("select day_key from gold.sales order by id"))
                .containsExactly("-1", "20240229", "20250102");
    }
}
