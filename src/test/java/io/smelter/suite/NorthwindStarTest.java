package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.PublicData;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A fact from two tables, built as {@code docs/loading.md} advises. */
class NorthwindStarTest extends EngineSuite {
    private static final String JOIN = """
            select l.orderID, l.productID, o.customerID, o.orderDate,
              cast(l.unitPrice * l.quantity * (1 - l.discount) as decimal(18,4)) as revenue
            from bronze.lines l join bronze.orders o on o.orderID = l.orderID
            """;
    private static final String MERGE = "write: merge\nkey: [orderID, productID]\nmissing: delete\n";
    private static final String FACT = "/*---\nextract: {cursor: _load_id}\n" + MERGE + """
            lookups:
              customer_key: {table: gold.customers, match: {customerID: customerID}, as_of: orderDate}
              date_key: {table: gold.days, match: {date: orderDate}}
            ---*/
            """;

    private static String published(String file) throws IOException {
        return Files.readString(PublicData.folder("northwind").resolve(file));
    }

    private void defineSources() {
        sandbox.project(
                        "bronze/orders.yaml",
                        "source: {file: orders.csv}\ncolumns: {orderID: int, orderDate: timestamp}")
                .project("bronze/lines.yaml", """
                        source: {file: order_details.csv}
                        columns: {orderID: int, productID: int, quantity: int, unitPrice: money, discount: "decimal(3,2)"}
                        """)
                .project("gold/days.yaml", "source: {calendar: {from: 1996-01-01, to: 1998-12-31}}")
                .project("gold/customers.yaml", """
                        source: {file: customers.csv}
                        write: merge
                        key: [customerID]
                        surrogate_key: customer_key
                        columns: {city: {scd: 2}}
                        """);
    }

    @Test
    void aChangeOrADeleteInEitherTableReachesTheFact() throws IOException {
        for (String file : List.of("customers.csv", "orders.csv", "order_details.csv")) {
            sandbox.data(file, published(file));
        }
        defineSources();
        sandbox.project("silver/lines.sql", "/*---\n" + MERGE + "---*/\n" + JOIN)
                .project("gold/fact.sql", FACT + "select * from silver.lines")
                .load();
        String total = "select count(*), cast(sum(revenue) as decimal(18,4)) from gold.fact"
                + " where customer_key > 0 and date_key > 0";
        assertThat(sandbox.value(total)).isEqualTo("2155|1265793.0395");

        // The first order, of three lines, goes to another customer, and the second gains a line.
        String lines = published("order_details.csv") + "10249,1,10.00,2,0\n";
        sandbox.data("orders.csv", published("orders.csv").replace("10248,VINET", "10248,ALFKI"))
                .data("order_details.csv", lines);
        assertThat(step(sandbox.load(), "gold.fact").rows().read()).isEqualTo(4);
        assertThat(sandbox.rows("select distinct city from gold.fact f"
                        + " join gold.customers c on c.customer_key = f.customer_key where orderID = 10248"))
                .containsExactly("Berlin");

        sandbox.data("order_details.csv", lines.replace("10248,11,14.00,12,0\n", ""))
                .load();
        assertThat(sandbox.value(total)).isEqualTo("2155|1265645.0395");
    }

    @Test
    void aLoadIdOverAJoinIsRefusedWithTheRemedy() {
        defineSources();
        sandbox.project("gold/fact.sql", FACT + JOIN);

        assertThatThrownBy(sandbox::load).hasMessageContaining("Join them in a model of their own");
    }
}
