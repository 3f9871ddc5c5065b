package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.smelter.app.init.Init;
import io.smelter.testing.*;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestEngine;
import io.smelter.testing.TestPostgres;
import io.smelter.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Drafts of a database's tables. */
class InitFromDatabaseTest extends EngineSuite {

    private Init.Report draft(String connection, String... tables) {
        return new Init(sandbox.options()).fromDatabase(connection, List.of(tables));
    }

    private String file(String path) throws IOException {
        return Files.readString(sandbox.options().project().resolve(path));
    }

    @Test
    void postgresTablesLoadAndThePasswordIsNotWritten() throws IOException {
        try (TestPostgres postgres = new TestPostgres()) {
            postgres.database()
                    .execute(
                            "create schema sales",
                            "create table sales.\"Order \"\"${x}\"\": Lines\" (line int, id int, share numeric, modified_at timestamp, primary key (id, line))",
                            "insert into sales.\"Order \"\"${x}\"\": Lines\" values (1, 2, 1 / 3.0, '2026-01-31')",
                            "create table sales.\"user\" as select 1 as id",
                            "create table public.\"user\" as select 2 as id",
                            "create view sales.v as select 3 as id");
            String url = postgres.database().url();
            String password = url.replaceFirst(".*password=([^&]*).*", "$1");
            sandbox.delete("project/smelter.yaml");

            Init.Report report = draft("erp=" + url);
            assertThat(report.written())
                    .map(written -> written.table().table())
                    .containsExactly("public_user", "Order_x_Lines", "sales_user");
            assertThat(file("smelter.yaml")).doesNotContain("password=");
            if (!password.equals(url)) {
                assertThat(file("smelter.yaml")).contains("password: \"${ERP_PASSWORD}\"");
                assertThat(report.notes()).singleElement().asString().contains("ERP_PASSWORD");
                sandbox.variable("ERP_PASSWORD", password);
            }
            assertThat(file("bronze/Order_x_Lines.yaml"))
                    .contains("# key: [id, line]", "# extract: {cursor: modified_at}");

            assertThatThrownBy(() -> draft("erp", "sales.w")).hasMessageContaining("Did you mean 'sales.v'?");
            assertThatThrownBy(() -> draft("other=" + url)).hasMessageContaining("changes no file");
            assertThat(draft("erp", "SALES.v*").written()).hasSize(1);
            sandbox.load();
            assertThat(sandbox.value("select share from bronze.Order_x_Lines")).isEqualTo("0.33333333333333333333");
            assertThat(sandbox.value("select id from bronze.v")).isEqualTo("3");
        }
    }

    @Test
    void sqlServerTablesLoad() throws IOException {
        assumeTrue(
                System.getenv(TestEngine.URL_VARIABLE) != null,
                "Set " + TestEngine.URL_VARIABLE + " to read from SQL Server");
        SourceDatabase erp = new SourceDatabase(TestServer.createDatabase());
        try {
            erp.execute(
                    "create table dbo.[Order Lines] (id int primary key, price money)",
                    "insert into dbo.[Order Lines] values (1, 2.5)");
            sandbox.project("smelter.yaml", erp.settings());
            assertThat(draft("erp").written())
                    .singleElement()
                    .satisfies(written -> assertThat(written.file()).content().contains("# key: [id]"));
            sandbox.load();
            assertThat(sandbox.value("select price from bronze.Order_Lines")).isEqualTo("2.5000");
        } finally {
            TestServer.dropDatabase(erp.url());
        }
    }

    @Test
    void fileDatabasesLoad() throws IOException {
        for (String kind : List.of("duckdb", "sqlite")) {
            SourceDatabase erp = new SourceDatabase(
                            "jdbc:" + kind + ":" + sandbox.options().data().resolve("erp." + kind))
                    .execute(
                            "create table " + kind + "s (id int primary key, ratio real)",
                            "insert into " + kind + "s values (7, 'nan')");
            sandbox.project("smelter.yaml", erp.settings());
            assertThat(draft("erp").written()).hasSize(1);
            assertThat(file("bronze/" + kind + "s.yaml")).contains("# key: [id]");
            sandbox.load("bronze." + kind + "s");
            assertThat(sandbox.value("select id from bronze." + kind + "s")).isEqualTo("7");
        }
    }

    @Test
    void aPartitionedTableIsOneTableAndOddNamesAndValuesLoadUnedited() throws IOException {
        try (TestPostgres postgres = new TestPostgres()) {
            postgres.database()
                    .execute(
                            "create table sales (id int, year int, primary key (id, year)) partition by list (year)",
                            "create table sales_2025 partition of sales for values in (2025) partition by hash (id)",
                            "create table sales_2025_0 partition of sales_2025 for values with (modulus 1, remainder 0)",
                            "create table sales_rest partition of sales default",
                            "insert into sales values (1, 2025), (2, 2026)",
                            "create table odd (id int, \"ID\" int primary key, _load_id int, modified_at timestamp, ratio float8, price numeric(5,2))",
                            "insert into odd values (1, 2, 3, 'infinity', 'NaN', 'NaN')");
            sandbox.project("smelter.yaml", postgres.database().settings());

            assertThat(draft("erp").written())
                    .map(written -> written.table().table())
                    .containsExactly("odd", "sales");
            assertThat(draft("erp", "sales_rest").written()).hasSize(1);
            assertThatThrownBy(() -> draft("erp", "sales_2*")).hasMessageContaining("has no table");

            sandbox.load();
            assertThat(file("bronze/sales.yaml")).contains("# key: [id, year]");
            assertThat(sandbox.rows("select id from bronze.sales order by id")).containsExactly("1", "2");
            assertThat(file("bronze/odd.yaml")).contains("# key: [ID_2]").doesNotContain("cursor");
            assertThat(sandbox.value(
                            "select id, ID_2, source_load_id, modified_at, lower(ratio), price from bronze.odd"))
                    .isEqualTo("1|2|3|infinity|nan|NaN");
        }
    }
}
