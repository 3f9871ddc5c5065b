package io.smelter.warehouse.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckpointsTest {
    private static final String STORED = "select sum(count) from pragma_storage_info('t') where column_path = '[0]'";

    private Sandbox sandbox;
    private Warehouse warehouse;
    private Session load;

    /** A checkpoint is due, and a load that began before some rows were deleted is still going. */
    @BeforeEach
    void beginLoad(@TempDir Path folder) {
        sandbox = new Sandbox(TestEngine.DUCKDB, folder)
                .execute(
                        "create table t as select md5(range::text) as code from range(10)",
                        "checkpoint",
                        "insert into t select md5(range::text) from range(80000)",
                        "create table other as select 1 as n");
        warehouse = sandbox.observer();
        load = warehouse.session().begin();
        load.execute("update other set n = 2");
        sandbox.execute("delete from t where rowid >= 10");
    }

    @AfterEach
    void close() {
        load.close();
        sandbox.close();
    }

    @Test
    void itWaitsForALoadThatIsAboutToEndAndSoDropsTheDeletedRows() {
        Thread tidying = new Thread(warehouse::tidy);
        tidying.start();
        await().pollInterval(Duration.ofMillis(1)).until(() -> tidying.getState() == Thread.State.TIMED_WAITING);
        load.commit();
        load.close();
        await().until(() -> !tidying.isAlive());

        assertThat(sandbox.value(STORED)).isEqualTo("10");
    }

    @Test
    void aLongLoadHoldsUpNeitherItNorOtherWorkAndTheNextCatchesUp() {
        CompletableFuture.runAsync(() -> {
                    warehouse.tidy();
                    warehouse.transaction(session -> session.execute("insert into t values ('new')"));
                })
                .orTimeout(30, TimeUnit.SECONDS)
                .join();
        load.commit();
        load.close();

        warehouse.tidy();

        assertThat(sandbox.value(STORED)).isEqualTo("11");
    }
}
