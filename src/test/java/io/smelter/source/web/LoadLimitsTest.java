package io.smelter.source.web;

import static io.smelter.testing.WebServer.Answer.csv;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.spool.Spool;
import io.smelter.source.store.FileSet;
import io.smelter.source.web.UrlSource.LoadLimits;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import io.smelter.testing.WebServer;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The limits on one load from a URL, scaled down. */
class LoadLimitsTest {

    @Test
    void aLoadMayReachItsLimitsButNotPassThem(@TempDir Path folder) {
        try (WebServer api = new WebServer();
                Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder);
                Spool spool = Spool.open();
                Warehouse warehouse = Engines.inMemory(new Warehouse.Options(1, List.of(), null, null));
                Session session = warehouse.session()) {
            Table table = sandbox.project(
                            "bronze/t.yaml", "source: {url: '" + api.url("/t") + "', paging: {type: link}}")
                    .smelter()
                    .project()
                    .find("bronze.t")
                    .orElseThrow();
            Function<LoadLimits, Long> rowsWithin = limits -> {
                api.answersInTurn(csv("id\n1\n").next("?p=2"), csv("id\n2\n").next("?p=3"), csv("id\n3\n"));
                ReadRequest request =
                        new ReadRequest(table, new Range.All("a test"), FileSet.NONE, List.of(), Instant.EPOCH);
                try (Workspace workspace = new Workspace(warehouse, spool, session, warning -> {})) {
                    return new UrlSource((Source.Url) table.source(), request, Map.of(), workspace, limits)
                            .read()
                            .size()
                            .orElseThrow();
                }
            };

            assertThat(rowsWithin.apply(new LoadLimits(3, 15))).isEqualTo(3);

            assertThatThrownBy(() -> rowsWithin.apply(new LoadLimits(2, 15))).hasMessageContaining("more than 2 pages");
            assertThat(api.asked()).hasSize(2);

            assertThatThrownBy(() -> rowsWithin.apply(new LoadLimits(3, 14)))
                    .hasMessageContaining("GiB, which is the limit for one load");
            assertThat(api.asked()).hasSize(3);
        }
    }
}
