package io.smelter.testing;

import io.smelter.testing.TestEngine.Feature;
import io.smelter.warehouse.Session;

/** A project of two tables, for tests of the commands and of HTTP. */
public final class Shop {
    public static final String ORDERS = "id,item,amount\n1,Käse,10.50\n2,茶,12345678901234567890.10\n3,,0.00\n";
    public static final String DEFINITION = """
            source: {file: orders.csv}
            key: [id]
            columns: {id: int, item: text, amount: "decimal(30,2)"}
            """;

    private Shop() {}

    /** Writes its files, or puts them back as they were. */
    public static Sandbox in(Sandbox sandbox) {
        return sandbox.project("smelter.yaml", """
                        params:
                          lowest: {type: int, default: 1}
                          price: {type: "decimal(30,2)", default: 0}
                          rush: {type: boolean, default: false}
                        """)
                .project("bronze/orders.yaml", DEFINITION)
                .project("silver/orders.sql", "select id, amount from bronze.orders where id >= @lowest")
                .data("orders.csv", ORDERS);
    }

    /**
     * Keeps the next load of {@code silver.orders}, which must exist, from ending. On SQL Server a lock does that, until
     * the result is closed; DuckDB has no locks to wait for, so it gets a model that never ends.
     */
    public static AutoCloseable stall(Sandbox sandbox, TestEngine engine) {
        if (engine.has(Feature.EMBEDDED)) {
            sandbox.project("silver/orders.sql", """
                    select id, amount from bronze.orders
                    where id < (select sum(hash(range) % 2) from range(1000000000000000))
                    """);
            return () -> in(sandbox);
        }
        Session blocker = sandbox.observer().privateSession().begin();
        blocker.execute("delete from silver.orders");
        return blocker;
    }
}
