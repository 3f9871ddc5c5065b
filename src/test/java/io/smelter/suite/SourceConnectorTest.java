package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.control.RunRequest;
import io.smelter.control.queue.Claim;
import io.smelter.error.Failure;
import io.smelter.load.Preparation;
import io.smelter.load.UnitLoad;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.StepReport;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.source.Batch;
import io.smelter.source.Connectors;
import io.smelter.source.Extraction;
import io.smelter.source.Position;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.SourceConnector;
import io.smelter.source.SqlBinder;
import io.smelter.source.Workspace;
import io.smelter.source.spool.Spool;
import io.smelter.sql.SqlType;
import io.smelter.testing.EngineSuite;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a load promises any source connector, shown with one that Smelter does not ship. */
class SourceConnectorTest extends EngineSuite {
    private static final Position FAR = new Position("offsets", "0:17,".repeat(2000));

    private final List<Range> asked = new ArrayList<>();
    private final List<String> heard = new ArrayList<>();
    private long runs;

    /** Gives one row with this id, and notes how many rows another session sees when it hears of the commit. */
    private SourceConnector connector(int id) {
        return new SourceConnector() {
            @Override
            public Extraction read(ReadRequest request, Workspace workspace) {
                asked.add(request.range());
                List<Column> columns = List.of(workspace.load().dialect().column("id", SqlType.INT));
                Query rows = workspace.receive(columns, List.<Object[]>of(new Object[] {id}));
                return Extraction.of(Batch.of(new Relation(workspace.load(), rows, columns)), Extraction.Scope.CHANGES)
                        .upTo(FAR);
            }

            @Override
            public void afterCommit(Position position) {
                assertThat(position).isEqualTo(FAR);
                heard.add(sandbox.value("select count(*) from bronze.events"));
            }
        };
    }

    private void load(int id) {
        record Only(SourceConnector connector, SqlBinder binder, Spool spool) implements Connectors {
            @Override
            public SourceConnector of(Table table) {
                return connector;
            }
        }
        Project project = sandbox.smelter().project();
        Warehouse warehouse = sandbox.observer();
        long run = ++runs;
        sandbox.execute(
                "insert into etl.steps (run_id, step, table_name, status, attempt, load_id) values (%d, 0, 'bronze.events', 'running', 1, %1$d)"
                        .formatted(run));
        try (Spool spool = Spool.open()) {
            Connectors connectors =
                    new Only(connector(id), SqlBinder.of(project, warehouse.dialect(), Map.of()), spool);
            StepReport report = new StepReport(
                    project.find("bronze.events").orElseThrow(),
                    sandbox.smelter().clock());
            LoadContext context = new LoadContext(
                    warehouse,
                    connectors,
                    RunRequest.EVERYTHING,
                    sandbox.smelter().clock());
            Preparation.ensure(context, session -> {});
            new UnitLoad(
                            context,
                            new Claim(run, List.of(0), List.of("bronze.events"), run),
                            List.of(report),
                            session -> {})
                    .run();
        }
    }

    @Test
    void aPositionOfAnyLengthComesBackAndTheSourceHearsOnlyOfCommits() {
        sandbox.project("smelter.yaml", "connections: {log: {url: 'jdbc:sqlserver://127.0.0.1:1;databaseName=unused'}}")
                .project("bronze/events.yaml", """
        source: {connection: log, table: dbo.events}
        extract: {cdc: events}
        write: merge
        key: [id]
        checks: [{expect: id > 0}]
        """);
        load(1);
        assertThatThrownBy(() -> load(-1))
                .isInstanceOfSatisfying(
                        Failure.class,
                        failure -> assertThat(failure.getMessage()).contains("id > 0"));
        load(2);

        assertThat(asked.subList(1, 3)).containsOnly(new Range.Since(FAR.text()));
        assertThat(heard).containsExactly("1", "2");
    }
}
