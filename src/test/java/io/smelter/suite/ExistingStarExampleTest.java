package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.control.RunRequest;
import io.smelter.control.history.Run;
import io.smelter.testing.ServerSuite;
import io.smelter.testing.TestEngine.Feature;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code examples/existing-star}, as the manual runs it. */
class ExistingStarExampleTest extends ServerSuite {
    @BeforeEach
    void needsTransactSql() {
        engine.assume(Feature.T_SQL);
    }

    private static final Path EXAMPLE = Path.of("examples/existing-star");

    private Run loadFor(String batchDate) {
        return sandbox.load(RunRequest.EVERYTHING.withParams(Map.of("batch_date", batchDate)));
    }

    @Test
    void theStarIsFilledAgainAndAgainAndTheProcedureFollowsIt() throws IOException {
        sandbox.using(EXAMPLE.resolve("project"), EXAMPLE)
                .execute(Files.readString(EXAMPLE.resolve("existing.sql")).split("(?m)^GO\\R"));

        loadFor("2026-03-01");
        Run run = loadFor("2026-03-02");

        assertThat(run.step("gold.daily_totals").orElseThrow().messages())
                .containsExactly("Daily totals are up to date");
        assertThat(sandbox.rows("select BatchDate, Amount from dbo.DailyTotals order by 1"))
                .containsExactly("2026-03-01|124.9500", "2026-03-02|50.0000");
        assertThat(sandbox.rows("select s.StateName, sum(f.Quantity) from dbo.FactSales f"
                        + " join dbo.DimStores s on s.StoreKey = f.StoreKey group by s.StateName order by 1"))
                .containsExactly("Unknown|4", "WA|7");
        assertThat(sandbox.value("select max(StoreKey) from dbo.DimStores")).isEqualTo("2");

        sandbox.execute("insert into shop.Sales values ('9999', 'BU1032', '2026-03-02', 1)");
        assertThat(sandbox.failure()).containsIgnoringCase("StoreKey is missing. 1 of 4 rows");
        assertThat(sandbox.value("select count(*) from dbo.FactSales")).isEqualTo("3");
    }
}
