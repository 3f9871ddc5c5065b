package io.smelter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Launcher;
import io.smelter.testing.Launcher.Result;
import io.smelter.testing.Relay;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Shop;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What ends with exit code 2 before anything is loaded. No engine has a say in it, so it runs on one. */
class RefusalsIT {
    @TempDir
    Path folder;

    private Sandbox sandbox;

    @BeforeEach
    void writeProject() {
        sandbox = Shop.in(new Sandbox(TestEngine.DUCKDB, folder));
    }

    @AfterEach
    void closeSandbox() {
        sandbox.close();
    }

    private String refusal(String... arguments) {
        Result result = Launcher.run(sandbox, arguments);
        assertThat(result.exit()).as(result.err()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
        return result.err();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            rnu                      | Did you mean 'run'?
            run --upstrem            | --upstream
            run --param lowest       | NAME=VALUE
            run --param lowest=low   | 'low' is not a valid int
            run bronze.order         | Did you mean 'bronze.orders'?
            run --project nowhere    | nowhere
            serve --port 70000       | 0 to 65535
            """)
    void badUsageIsExplainedAndMakesNoWarehouse(String arguments, String explanation) {
        assertThat(refusal(arguments.split(" "))).contains(explanation);
        assertThat(folder.resolve("warehouse.duckdb")).doesNotExist();
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "serve --port 0"})
    void aMisspeltKeyIsPlaced(String arguments) {
        sandbox.project("bronze/orders.yaml", Shop.DEFINITION + "wirte: replace");

        assertThat(refusal(arguments.split(" ")))
                .contains("bronze/orders.yaml:4", "Did you mean 'write'?")
                .hasLineCount(1);
    }

    @Test
    void aCycleNamesItsTables() {
        sandbox.project("gold/a.sql", "select * from gold.b").project("gold/b.sql", "select * from gold.a");

        assertThat(refusal("run")).containsPattern("gold/[ab].sql:1").contains("gold.a", "gold.b");
    }

    @Test
    void anUnknownDependencyIsPlaced() {
        sandbox.project("bronze/orders.yaml", Shop.DEFINITION + "depends_on: [bronze.nothing]");

        assertThat(refusal("run")).contains("bronze/orders.yaml:4", "bronze.nothing");
    }

    @Test
    void aHeldWarehousePointsToTheService() {
        sandbox.load();

        assertThat(refusal("run"))
                .contains("held by another process", "smelter serve")
                .hasLineCount(1);
        assertThat(refusal("sql", "select 1"))
                .contains("held by another process")
                .hasLineCount(1);
    }

    @Test
    void aPortInUseIsOneSentence() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            assertThat(refusal("serve", "--port", String.valueOf(taken.getLocalPort())))
                    .contains("port " + taken.getLocalPort(), "--port")
                    .hasLineCount(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--warehouse=", ""})
    void aPasswordIsNeverShownEvenWhenItsFlagIsForgotten(String flag) throws IOException {
        try (Relay dead =
                new Relay("jdbc:sqlserver://127.0.0.1;databaseName=dw;loginTimeout=1;user=u;password=hunter2")) {
            dead.cut();

            assertThat(refusal("run", flag + dead.url())).contains("127.0.0.1").doesNotContain("hunter2");
        }
    }
}
