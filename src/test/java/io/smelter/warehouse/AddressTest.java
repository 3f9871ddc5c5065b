package io.smelter.warehouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.warehouse.engine.Engines;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Addresses that lead to no server. */
class AddressTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:sqlserver://etl:hunter2@127.0.0.1;databaseName=dw",
                "jdbc:sqlserver://etl:hunter2;x@127.0.0.1;databaseName=dw",
                "jdbc:sqlserver://127.0.0.1:1?password=hunter2;databaseName=dw",
                "jdbc:sqlserver:127.0.0.1;password=hunter2;databaseName=dw"
            })
    void aUrlInAnotherStyleIsRefusedUnquoted(String url) {
        assertThatThrownBy(() -> Address.parse(url, null, null))
                .hasMessageContaining("settings after semicolons")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void theDatabaseMustBeNamed() {
        assertThatThrownBy(() -> Address.parse("jdbc:sqlserver://db\\reports", null, null))
                .hasMessageContaining("Name the warehouse's database");
        assertThat(Address.parse("jdbc:sqlserver://db\\reports;password=hunter2;database={dw}", null, null))
                .hasToString("jdbc:sqlserver://db\\reports;databaseName=dw");
    }

    @Test
    void aClosedPortGetsItsRemedy() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Address address = Address.parse(
                "jdbc:sqlserver://127.0.0.1:" + port + ";databaseName=dw;loginTimeout=1;user=etl;password=hunter2",
                null,
                null);

        assertThatThrownBy(() -> Engines.open(address, new Warehouse.Options(1, List.of(), null, null)))
                .hasMessageContainingAll("127.0.0.1:" + port, "Check the host and port")
                .hasMessageNotContaining("hunter2");
    }
}
