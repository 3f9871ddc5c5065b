package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.sqlserver.jdbc.SQLServerBulkCSVFileRecord;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import io.smelter.warehouse.Address;
import java.io.BufferedReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.time.LocalDate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A million rows from CSV into SQL Server, against JDBC batches and the driver's own bulk copy of the same file. */
class BulkCopyBenchmark {
    private static final int ROWS = 1_000_000;
    private static final String COLUMNS = "id int, name nvarchar(50), amount decimal(12,2), day date, quantity int";

    @Test
    void aMillionRows(@TempDir Path folder) throws Exception {
        Stopwatch watch = new Stopwatch();
        try (Sandbox sandbox = Bench.sandbox(TestEngine.SQLSERVER, folder)) {
            Path file = sandbox.options().data().resolve("sales.csv");
            Path stamped = folder.resolve("stamped.csv");
            try (Connection engine = Bench.duckDb(folder.resolve("files.duckdb"))) {
                Bench.execute(engine, "copy (%s) to '%s'".formatted(Sales.select(ROWS), file));
                Bench.execute(
                        engine, "copy (select *, now()::timestamp, 1 from '%s') to '%s'".formatted(file, stamped));
            }
            sandbox.project(
                    "bronze/sales.yaml", Sales.definition("{file: sales.csv}").replace("'text'", "'text(50)'"));
            String url = ((Address.SqlServer) sandbox.options().warehouse()).url();
            try (Service service = new Service(sandbox);
                    Connection server =
                            DriverManager.getConnection(url + ";sendTemporalDataTypesAsStringForBulkCopy=false")) {
                Bench.execute(server, "create table bare (" + COLUMNS + ")");
                Bench.execute(server, "create table stamped (" + COLUMNS + ", loaded_at datetime2(7), load_id bigint)");
                server.setAutoCommit(false);
                for (int round = 0; round < 3; round++) {
                    watch.time("bare bulk copy", () -> bulkCopy(server, file, "bare"));
                    watch.time("the same with a load's stamp", () -> bulkCopy(server, stamped, "stamped"));
                    watch.time("request", () -> Bench.load(service, "{}"));
                }
                watch.time("JDBC batches", () -> batches(server, file));
                assertThat(Bench.number(server, "select sum(quantity) from bronze.sales"))
                        .isEqualTo(Bench.number(server, "select sum(quantity) from bare"));
                server.commit();
            }
        }
        watch.report("A million rows into SQL Server", "bare bulk copy");
    }

    private static void bulkCopy(Connection server, Path file, String table) throws SQLException {
        Bench.execute(server, "truncate table " + table);
        try (SQLServerBulkCopy copy = new SQLServerBulkCopy(server);
                SQLServerBulkCSVFileRecord rows = new SQLServerBulkCSVFileRecord(file.toString(), "UTF-8", true)) {
            rows.addColumnMetadata(1, null, Types.INTEGER, 0, 0);
            rows.addColumnMetadata(2, null, Types.NVARCHAR, 50, 0);
            rows.addColumnMetadata(3, null, Types.DECIMAL, 12, 2);
            rows.addColumnMetadata(4, null, Types.DATE, 10, 0);
            rows.addColumnMetadata(5, null, Types.INTEGER, 0, 0);
            if (table.equals("stamped")) {
                rows.addColumnMetadata(6, null, Types.TIMESTAMP, 27, 7);
                rows.addColumnMetadata(7, null, Types.BIGINT, 0, 0);
            }
            SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
            options.setBulkCopyTimeout(0);
            copy.setBulkCopyOptions(options);
            copy.setDestinationTableName(table);
            copy.writeToServer(rows);
        }
        server.commit();
    }

    private static void batches(Connection server, Path file) throws SQLException, IOException {
        Bench.execute(server, "truncate table bare");
        try (PreparedStatement insert = server.prepareStatement("insert into bare values (?, ?, ?, ?, ?)");
                BufferedReader lines = Files.newBufferedReader(file)) {
            lines.readLine();
            for (int row = 1; row <= ROWS; row++) {
                String[] fields = lines.readLine().split(",", -1);
                insert.setInt(1, Integer.parseInt(fields[0]));
                insert.setString(2, fields[1]);
                insert.setBigDecimal(3, new BigDecimal(fields[2]));
                insert.setObject(4, LocalDate.parse(fields[3]));
                insert.setInt(5, Integer.parseInt(fields[4]));
                insert.addBatch();
                if (row % 10_000 == 0) {
                    insert.executeBatch();
                }
            }
        }
        server.commit();
    }
}
