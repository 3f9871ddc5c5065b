package io.smelter.bench;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import io.smelter.warehouse.Address;
import java.math.BigDecimal;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.Collections;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pushes of a thousand rows from eight clients, against as many committed JDBC batches from eight connections. */
class PushBenchmark {
    private static final int CLIENTS = 8;
    private static final int PUSHES_EACH = 5;
    private static final int ROWS = 1000;
    private static final int WARM_UPS = 2;
    private static final int ROUNDS = WARM_UPS + 3;
    private static final String BODY = IntStream.range(0, ROWS)
            .mapToObj(i -> i + ",Customer " + i + "," + amount(i) + "," + day(i) + "\n")
            .collect(joining("", "id,name,amount,day\n", ""));

    private static BigDecimal amount(int i) {
        return BigDecimal.valueOf(i * 37L, 2);
    }

    private static LocalDate day(int i) {
        return LocalDate.ofEpochDay(18_000 + i);
    }

    @ParameterizedTest
    @EnumSource(TestEngine.class)
    void eightClients(TestEngine engine, @TempDir Path folder) throws Exception {
        Stopwatch watch = new Stopwatch();
        try (Sandbox sandbox = Bench.sandbox(engine, folder)) {
            sandbox.project(
                    "bronze/sales.yaml",
                    "source: push\nwrite: append\ncolumns: {id: int, name: text(50), amount: decimal(12,2), day: date}");
            String url = sandbox.options().warehouse() instanceof Address.Server server
                    ? server.url()
                    : "jdbc:duckdb:" + folder.resolve("bare.duckdb");
            try (Service service = new Service(sandbox);
                    Connection bare = DriverManager.getConnection(url)) {
                Bench.execute(bare, "create table bare (id int, name nvarchar(50), amount decimal(12,2), day date)");
                for (int round = 0; round < ROUNDS; round++) {
                    if (round == WARM_UPS) {
                        watch.reset();
                    }
                    watch.time("JDBC batches", () -> fromEachClient(() -> batches(url)));
                    watch.time("pushes", () -> fromEachClient(() -> pushes(service)));
                }
                assertThat(service.get("/api/tables/bronze.sales").getLong("rowCount"))
                        .isEqualTo(Bench.number(bare, "select count(*) from bare"))
                        .isEqualTo((long) ROUNDS * CLIENTS * PUSHES_EACH * ROWS);
            }
        }
        watch.report(CLIENTS * PUSHES_EACH + " pushes of " + ROWS + " rows into " + engine, "JDBC batches");
    }

    private static void fromEachClient(Stopwatch.Work work) throws Exception {
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        Callable<Boolean> client = () -> {
            work.run();
            return true;
        };
        try {
            for (Future<Boolean> done : clients.invokeAll(Collections.nCopies(CLIENTS, client))) {
                done.get();
            }
        } finally {
            clients.shutdown();
        }
    }

    private static void pushes(Service service) throws Exception {
        for (int i = 0; i < PUSHES_EACH; i++) {
            Bench.post(
                    service,
                    "/api/tables/bronze.sales/data",
                    "text/csv",
                    HttpRequest.BodyPublishers.ofString(BODY),
                    "Idempotency-Key",
                    UUID.randomUUID().toString());
        }
    }

    private static void batches(String url) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
                PreparedStatement insert = connection.prepareStatement("insert into bare values (?, ?, ?, ?)")) {
            connection.setAutoCommit(false);
            for (int batch = 0; batch < PUSHES_EACH; batch++) {
                for (int i = 0; i < ROWS; i++) {
                    insert.setInt(1, i);
                    insert.setString(2, "Customer " + i);
                    insert.setBigDecimal(3, amount(i));
                    insert.setObject(4, day(i));
                    insert.addBatch();
                }
                insert.executeBatch();
                connection.commit();
            }
        }
    }
}
