package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.testing.EngineSuite;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A stored row keeps the version that its lookup found, until it names another member or time. */
class StoredKeysTest extends EngineSuite {
    private static final String SHOP = "table: gold.shops, match: {shop: shop}, corrupt_when: amount < 0";
    private static final RunRequest REFRESH =
            RunRequest.EVERYTHING.with().fullRefresh(true).build();

    private void shops(String rows) {
        sandbox.project("gold/shops.yaml", """
                        source: {file: shops.csv}
                        write: merge
                        key: [shop]
                        surrogate_key: sk
                        columns: {city: {scd: 2}}
                        """).data("shops.csv", "shop,city\n" + rows);
    }

    private void sales(String name, String rules, String shop, String lookup) {
        sandbox.project("gold/" + name + ".yaml", """
                source: {file: sales.csv}
                key: [id]
                %s
                columns: {id: int, amount: int, n: int, day: date, shop: {%s}}
                lookups: {shop_key: {%s%s}}
                """.formatted(rules, shop, SHOP, lookup));
    }

    private void sold(String rows) {
        sandbox.data("sales.csv", "id,shop,amount,n,day\n" + rows);
    }

    private List<String> cities(String table) {
        return sandbox.rows(
                "select city from gold." + table + " f join gold.shops s on s.sk = f.shop_key order by id, f._load_id");
    }

    @Test
    void inEveryWriteModeThatKnowsItsRows() {
        Map<String, String> modes =
                Map.of("merged", "write: merge", "windowed", "write: window\nmissing: delete\nextract: {cursor: n}");
        modes.forEach((name, rules) -> {
            sales(name, rules, "type: text", "");
            sales(name + "_unstored", rules, "store: false", "");
            sales(name + "_untimed", rules, "type: text", ", as_of: day");
        });
        sales("appended", "write: append", "type: text", "");
        shops("a,Oslo\nb,Bonn\n");
        sold("1,a,1,1,\n2,a,1,1,\n3,a,1,1,\n4,a,-1,1,\n5,a,1,1,\n");
        sandbox.load();

        shops("a,Rome\nb,Bonn\n");
        sold("1,a,2,1,\n2,b,1,1,\n3,a,-1,1,\n4,a,1,1,\n5,a,1,1,2999-01-01\n6,a,1,1,\n");
        sandbox.load();
        sandbox.load(REFRESH);

        for (String name : modes.keySet()) {
            assertThat(cities(name))
                    .containsExactly("Oslo", "Bonn", "Corrupt", "Rome", "Oslo", "Rome")
                    .isEqualTo(cities(name + "_unstored"));
            assertThat(cities(name + "_untimed")).containsExactly("Oslo", "Bonn", "Corrupt", "Rome", "Rome", "Rome");
        }
        assertThat(cities("appended")).containsExactly("Oslo", "Oslo", "Oslo", "Corrupt", "Oslo", "Rome");
    }

    @Test
    void aNewerVersionOfTheMemberStartsNoVersionOfTheRow() {
        sales("versioned", "write: merge", "type: text", ", scd: 2");
        shops("a,Oslo\nb,Bonn\n");
        sold("1,a,1,1,\n2,a,1,1,\n");
        sandbox.load();

        shops("a,Rome\nb,Bonn\n");
        sold("1,a,1,1,\n2,b,1,1,\n");
        sandbox.load();

        assertThat(cities("versioned")).containsExactlyInAnyOrder("Oslo", "Oslo", "Bonn");
    }

    @Test
    void aLookupOfTheTableItselfKeepsItsKeyAndItsChangesReachTheTablesDownstream() {
        sandbox.project("gold/staff.yaml", """
                        source: {file: staff.csv}
                        write: merge
                        key: [name]
                        surrogate_key: sk
                        columns: {city: {scd: 2}}
                        lookups: {boss_key: {table: gold.staff, match: {name: boss}}}
                        """).project("gold/unled.sql", """
                        /*---
                        extract: {cursor: _load_id}
                        write: merge
                        key: [sk]
                        missing: delete
                        ---*/ select sk, _load_id from gold.staff where boss_key = -1 and sk > 0""");
        sandbox.data("staff.csv", "name,city,boss\nAl,Oslo,Cy\n").load();
        sandbox.data("staff.csv", "name,city,boss\nAl,Oslo,Cy\nCy,Oslo,\n").load();
        assertThat(sandbox.rows("select sk from gold.unled")).containsExactly("2");

        sandbox.data("staff.csv", "name,city,boss\nAl,Oslo,Cy\nCy,Rome,\nDi,Rome,Cy\n")
                .load();

        assertThat(sandbox.rows("select name, boss_key from gold.staff where sk > 0 order by sk"))
                .containsExactly("Al|2", "Cy|-1", "Cy|-1", "Di|3");
    }
}
