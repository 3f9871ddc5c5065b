package io.smelter.app;

import io.smelter.control.Status;
import io.smelter.control.history.Reject;
import io.smelter.control.history.Rejects;
import io.smelter.control.history.RunHistory;
import io.smelter.control.history.TableHistory;
import io.smelter.control.state.TableState;
import io.smelter.control.state.TableStates;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.RequestException;
import io.smelter.load.table.RowOrder;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.run.plan.Projects;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the project's tables: their definitions, loads, rows and rejects. */
public final class Tables {
    /** A table's page waits only a moment for its columns, and a little longer for its rows. */
    private static final Duration TIME_TO_LOCK_COLUMNS = Duration.ofMillis(250);

    private static final Duration TIME_TO_LOCK_ROWS = Duration.ofSeconds(5);

    private final Warehouse warehouse;
    private final Projects projects;
    private final Clock clock;

    Tables(Warehouse warehouse, Projects projects, Clock clock) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.clock = clock;
    }

    /** Lists the tables in load order. */
    public List<TableView> list() {
        Project project = projects.current();
        return warehouse.read(session -> views(session, project, project.tables(), null));
    }

    public TableView get(String name) {
        Project project = projects.current();
        Table table = find(project, name);
        List<TableView.TypedColumn> columns = columns(table);
        return warehouse
                .read(session -> views(session, project, List.of(table), columns))
                .get(0);
    }

    public ProjectView project() {
        return ProjectView.of(projects.current());
    }

    /** Lists a table's loads, newest first. The page's cursor is the {@code before} of the next page. */
    public Page<TableHistory.PastLoad> loads(String name, @Nullable Long before, int limit) {
        TableName table = find(projects.current(), name).name();
        return Page.of(
                warehouse.read(session -> new TableHistory(session).loads(table, before, limit + 1)),
                limit,
                TableHistory.PastLoad::runId);
    }

    /** Gives the project's name for a table that is named in any letter case, or by its target. */
    public String nameOf(String name) {
        return find(projects.current(), name).name().key();
    }

    /**
     * Reads a page of rows, in the order of the key if there is one. The page's cursor is the offset of the next page.
     */
    public Page<Map<String, @Nullable Object>> rows(String name, long offset, int limit) {
        Table table = find(projects.current(), name);
        return warehouse.readAside(session -> {
            session.limitLockWaits(TIME_TO_LOCK_ROWS);
            StoredTable stored = stored(session, table);
            List<String> order = RowOrder.of(table, stored);
            try (Rows rows = session.stream("select * from " + session.dialect().quote(stored.name())
                    + session.dialect().page(order, offset, limit + 1))) {
                return Page.of(rows.toMaps(limit + 1), limit, last -> offset + limit);
            }
        });
    }

    /** Reads a page of the rejects of the given run, or else of the table's latest load that has ended, failed or not. */
    public Page<Reject> rejects(String name, @Nullable Long runId, long offset, int limit) {
        Table table = find(projects.current(), name);
        return warehouse.read(session -> {
            List<Reject> found = runOfRejects(session, table, runId)
                    .map(run -> new Rejects(session).page(run, table.name(), offset, limit + 1))
                    .orElse(List.of());
            return Page.of(found, limit, last -> offset + limit);
        });
    }

    /** Gives the run whose rejects to read. It is never one that is still loading the table, and so has them locked. */
    Optional<Long> runOfRejects(Session session, Table table, @Nullable Long runId) {
        if (runId == null) {
            return new TableHistory(session).latestEndedRun(table);
        }
        if (new RunHistory(session, clock.instant()).find(runId).isEmpty()) {
            throw RequestException.notFound("There is no run " + runId + ".");
        }
        return Optional.of(runId).filter(run -> new Rejects(session).areCommitted(run, table.name()));
    }

    /** Finds the table in the warehouse, and refuses the request if it has not been loaded. */
    static StoredTable stored(Session session, Table table) {
        return session.catalog()
                .table(table.outputs().get(0))
                .orElseThrow(() -> RequestException.notFound(table.name() + " has not been loaded yet. "
                        + (table.source() instanceof Source.Push
                                ? "Push rows to it first."
                                : "Start a run of it first.")));
    }

    static Table find(Project project, String name) {
        return project.find(name)
                .orElseThrow(() -> RequestException.notFound(project.resolver().unknown(name)));
    }

    /** Gives the tables' views. With {@code columns}, it gives the full view of one table. */
    private List<TableView> views(
            Session session, Project project, List<Table> tables, @Nullable List<TableView.TypedColumn> columns) {
        Map<String, TableState> states = new TableStates(session).all();
        Map<String, TableHistory.LatestStep> steps = new TableHistory(session).latestSteps(tables, states);

        List<TableView> views = new ArrayList<>();
        for (Table table : tables) {
            Optional<TableState> state =
                    Optional.ofNullable(states.get(table.target().key()));
            Optional<TableHistory.LatestStep> step =
                    Optional.ofNullable(steps.get(table.name().key()));

            views.add(new TableView(
                    table.name().key(),
                    table.layer(),
                    table.target().toString(),
                    table.place().file(),
                    table.description(),
                    table.source().kind(),
                    table.write().mode(),
                    table.rules().key(),
                    table.extract().watermarkOf().orElse(null),
                    names(project.graph().upstream(table)),
                    names(project.graph().downstream(table)),
                    step.map(TableHistory.LatestStep::status).orElse(null),
                    step.map(TableHistory.LatestStep::error).orElse(null),
                    step.map(TableHistory.LatestStep::errorCode).orElse(null),
                    step.map(TableHistory.LatestStep::errorWithoutData).orElse(null),
                    step.filter(latest -> latest.status() == Status.FAILED)
                            .map(latest -> new TableView.FailedLoad(latest.runId(), latest.rejected()))
                            .orElse(null),
                    state.map(load -> new TableView.Load(load.runId(), load.loadId(), load.loadedAt()))
                            .orElse(null),
                    state.map(TableState::rowCount).orElse(null),
                    columns != null ? DefinitionText.withoutSecrets(table) : null,
                    columns));
        }
        return views;
    }

    /** Reads a table's columns. While a load has its definition locked, it gives the names that the last load recorded. */
    private List<TableView.TypedColumn> columns(Table table) {
        try {
            return warehouse.readAside(session -> {
                session.limitLockWaits(TIME_TO_LOCK_COLUMNS);
                return columns(session, table.outputs().get(0));
            });
        } catch (Failure e) {
            if (e.code() != ErrorCode.LOCK_TIMEOUT) {
                throw e;
            }
            return warehouse.read(session -> new TableStates(session).find(List.of(table.target()))).values().stream()
                    .flatMap(state -> state.layout().columns().stream())
                    .map(name -> new TableView.TypedColumn(name, "unknown"))
                    .toList();
        }
    }

    private static List<TableView.TypedColumn> columns(Session session, TableName stored) {
        List<Column> columns = session.catalog()
                .table(stored)
                .map(table -> table.isView()
                        ? session.catalog()
                                .describe(Query.allOf(session.dialect().quote(stored)))
                        : table.columns())
                .orElse(List.of());
        return columns.stream()
                .map(column -> new TableView.TypedColumn(
                        column.name(),
                        column.type().is(SqlType.Kind.OTHER)
                                ? column.nativeType()
                                : column.type().toString()))
                .toList();
    }

    private static List<String> names(Collection<Table> tables) {
        return tables.stream().map(table -> table.name().key()).toList();
    }
}
