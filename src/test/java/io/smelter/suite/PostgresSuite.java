package io.smelter.suite;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestPostgres;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Tests that load each engine from an empty PostgreSQL database, the connection {@code erp}. */
abstract class PostgresSuite extends EngineSuite {
    private TestPostgres postgres;
    SourceDatabase erp;

    @BeforeEach
    void createDatabase() {
        postgres = new TestPostgres();
        erp = postgres.database();
        sandbox.project("smelter.yaml", erp.settings());
    }

    @AfterEach
    void dropDatabase() {
        if (postgres != null) {
            postgres.close();
        }
    }

    static String table(String name) {
        return "source: {connection: erp, table: '" + name + "'}\n";
    }

    static String query(String sql) {
        return "source:\n  connection: erp\n  query: |\n" + sql.indent(4);
    }

    List<String> rows(String table) {
        return sandbox.rows("select id, n from bronze." + table + " order by id");
    }
}
