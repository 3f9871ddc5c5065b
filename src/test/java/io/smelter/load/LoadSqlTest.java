package io.smelter.load;

import io.smelter.control.RunRequest;
import io.smelter.control.queue.Claim;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.load.merge.Action;
import io.smelter.load.stage.Verdict;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectFiles;
import io.smelter.project.graph.Project;
import io.smelter.project.read.ProjectReader;
import io.smelter.source.SqlBinder;
import io.smelter.source.read.Sources;
import io.smelter.source.spool.Spool;
import io.smelter.sql.Engine;
import io.smelter.testing.Snapshot;
import io.smelter.warehouse.RecordingServer;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The T-SQL of whole loads, held to snapshots, for builds that have no server to try it on. */
class LoadSqlTest {
    private static final String DESCRIBED = "select top (0) * from (";
    private static final String DIMENSION = """
            /*---
            write: merge
            key: [id]
            surrogate_key: store_key
            changed_at: changed
            missing: delete
            columns: {city: {scd: 2}}
            ---*/ select id, city, name, changed from dbo.Stores""";
    private static final String FACT = """
            /*---
            where: amount > 0
            columns: {amount: decimal(8,2)}
            lookups: {store_key: {table: gold.stores, match: {id: store}, as_of: day}}
            checks: [{unique: [store, day]}]
            ---*/ with sold as (select * from dbo.Sales) select store, day, amount from sold order by day;""";

    private final RecordingServer server = serverWithRowsToWrite();

    static RecordingServer serverWithRowsToWrite() {
        return new RecordingServer()
                .answer("count_big(*) from", "n", "0")
                .answer("select max(", "n", "7")
                .answer("count(case", "unknown|corrupt", "0|0")
                .answer("group by " + Verdict.COLUMN, "verdict|rows|keys", Verdict.ACCEPTED.sql() + "|9|9")
                .answer("sum(_sm_rows)", "verdict|rows|keys", Verdict.ACCEPTED.sql() + "|9|8")
                .answer("IsView", "id|view", "41|0")
                .answer("max(\"_valid_to\")", "end", "")
                .answer("i.is_unique = 1", "n", "0")
                .answer(
                        "from sys.columns c",
                        "name|base|max_length|precision|scale|finest_scale|collation_name|is_nullable|is_identity|by_default",
                        "store_key|bigint|8|19|0|0||1|0|",
                        "id|int|4|10|0|0||1|0|",
                        "city|nvarchar|40|0|0|0||1|0|",
                        "name|nvarchar|40|0|0|0||1|0|",
                        "changed|date|3|10|0|0||1|0|",
                        "_valid_from|datetime2|8|27|7|7||1|0|",
                        "_valid_to|datetime2|8|27|7|7||1|0|",
                        "_is_current|bit|1|1|0|0||1|0|",
                        "_is_deleted|bit|1|1|0|0||1|0|");
    }

    static void load(RecordingServer server, Map<String, String> files, String name, Runnable onceInspected) {
        Project project = ProjectReader.parse(
                new ProjectFiles(new TreeMap<>(files)), new ProjectEnvironment(Engine.SQLSERVER, "dw", Map.of()));
        Clock clock = Clock.fixed(Instant.parse("2026-01-02T03:04:05Z"), ZoneOffset.UTC);
        // The server would describe a stage's columns; one name stands for them all.
        server.answer(DESCRIBED + "select", "as_described int")
                .answer(DESCRIBED + "select * from \"gold\".\"sales\"", "store int|day date");
        Session session = server.session();
        try (Spool spool = Spool.open();
                Warehouse intake = Engines.inMemory(new Warehouse.Options(1, List.of(), null, null))) {
            Sources sources = new Sources(spool.folder(), spool, SqlBinder.of(project, session.dialect(), Map.of()));
            TableLoad load = new TableLoad(
                    new LoadContext(intake, sources, RunRequest.EVERYTHING, clock),
                    new Claim(1, List.of(0), List.of(name), 5),
                    session,
                    new TableStateBuffer(session),
                    new StepReport(project.find(name).orElseThrow(), clock));
            onceInspected.run();
            load.run();
        }
    }

    private void load(String name, Runnable onceInspected) {
        load(server, Map.of("gold/stores.sql", DIMENSION, "gold/sales.sql", FACT), name, onceInspected);
        // Temporary tables are numbered through the whole process.
        Snapshot.assertMatches(
                name + ".sql",
                server.transcript()
                        .replaceAll("#smelter_\\d+", "#smelter_N")
                        .replace("\n)", ")")
                        .replaceAll("\n{2,}", " "));
    }

    @Test
    void aTypeTwoMergeIntoTheUsersTable() {
        server.answer(DESCRIBED, "id int|city nvarchar 20|name nvarchar 20|changed date")
                .answer("select top (1) 1 as one from (select * from \"gold\".\"stores\"", "one", "1")
                .answer(
                        "group by " + Action.COLUMN,
                        "action|state|deletion|n|differences",
                        Stream.of(Action.INSERT, Action.UPDATE, Action.VERSION, Action.DELETE)
                                .map(action -> action.sql() + "|1||1|1")
                                .toArray(String[]::new));

        load("gold.stores", () -> {});
    }

    @Test
    void aFactsFirstLoad() {
        server.answer(DESCRIBED, "store int|day date|amount decimal 12 4").answer("IsView", "id|view", "|");

        load("gold.sales", () -> server.answer("IsView", "id|view", "41|0"));
    }
}
