package io.smelter.bench;

import static java.util.stream.Collectors.joining;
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
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A million rows from CSV into SQL Server, against JDBC batches and the driver's own bulk copy of the same file. */
class BulkCopyBenchmark {
    private static final int ROWS = 1_000_000;

    @Test
    void aMillionRows(@TempDir Path folder) throws Exception {
        Stopwatch watch = new Stopwatch();
        try (Sandbox sandbox = Bench.sandbox(TestEngine.SQLSERVER, folder)) {
            sandbox.data(
                            "sales.csv",
                            IntStream.range(0, ROWS)
                                    .mapToObj(i -> "%d,Customer %d,%d.%02d,%s,%d\n"
                                            .formatted(
                                                    i,
                                                    i % 9973,
                                                    i % 5000,
                                                    i % 100,
                                                    LocalDate.ofEpochDay(18_000 + i % 2000),
                                                    i % 7))
                                    .collect(joining("", "id,name,amount,day,quantity\n", "")))
                    .project(
                            "bronze/sales.yaml",
                            "source: {file: sales.csv}\ncolumns: {id: int, name: text(50), amount: decimal(12,2), day: date, quantity: int}");
            Path file = sandbox.options().data().resolve("sales.csv");
            String url = ((Address.SqlServer) sandbox.options().warehouse()).url();
            try (Service service = new Service(sandbox);
                    Connection server =
                            DriverManager.getConnection(url + ";sendTemporalDataTypesAsStringForBulkCopy=false")) {
                Bench.execute(
                        server,
                        "create table bare (id int, name nvarchar(50), amount decimal(12,2), day date, quantity int)");
                server.setAutoCommit(false);
                for (int round = 0; round < 3; round++) {
                    watch.time("bare bulk copy", () -> bulkCopy(server, file));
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

    private static void bulkCopy(Connection server, Path file) throws SQLException {
        Bench.execute(server, "truncate table bare");
        try (SQLServerBulkCopy copy = new SQLServerBulkCopy(server);
                SQLServerBulkCSVFileRecord rows = new SQLServerBulkCSVFileRecord(file.toString(), "UTF-8", true)) {
            rows.addColumnMetadata(1, null, Types.INTEGER, 0, 0);
            rows.addColumnMetadata(2, null, Types.NVARCHAR, 50, 0);
            rows.addColumnMetadata(3, null, Types.DECIMAL, 12, 2);
            rows.addColumnMetadata(4, null, Types.DATE, 10, 0);
            rows.addColumnMetadata(5, null, Types.INTEGER, 0, 0);
            SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
            options.setBulkCopyTimeout(0);
            copy.setBulkCopyOptions(options);
            copy.setDestinationTableName("bare");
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
