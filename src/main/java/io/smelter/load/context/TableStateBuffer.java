package io.smelter.load.context;

import io.smelter.control.state.LoadedFiles;
import io.smelter.control.state.TableRecords;
import io.smelter.control.state.TableState;
import io.smelter.control.state.TableStates;
import io.smelter.control.state.Watermarks;
import io.smelter.project.Extract;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Reads and writes the tables' states for one transaction. The writes wait until its end, so that their locks are held
 * only briefly. Until then, reads see the pending states, so a group's later tables see what the earlier ones did.
 */
public final class TableStateBuffer {
    private final Session session;
    private final Function<List<TableName>, Map<String, TableState>> stored;
    private final Map<String, TableState> pending = new HashMap<>();
    /** Maps each table that this transaction renames to its old target, which has its records until the end. */
    private final Map<TableName, TableName> moved = new HashMap<>();

    private final List<Runnable> writes = new ArrayList<>();

    public TableStateBuffer(Session session) {
        this(session, new TableStates(session)::find);
    }

    private TableStateBuffer(Session session, Function<List<TableName>, Map<String, TableState>> stored) {
        this.session = session;
        this.stored = stored;
    }

    /** Makes a buffer that reads all states at once, for a transaction that asks about many tables. */
    public static TableStateBuffer ofAllTables(Session session) {
        Map<String, TableState> all = new TableStates(session).all();
        return new TableStateBuffer(session, targets -> all);
    }

    /** Gives the last load of a table and of its inputs. A table that is not yet renamed has that of its old name. */
    public PreviousLoad previousLoadOf(Table table, Project project) {
        Collection<Table> inputs = project.graph().inputs(table);
        Function<TableName, Optional<TableState>> states = readStates(Stream.concat(Stream.of(table), inputs.stream()));
        Map<Table, Optional<TableState>> ofInputs = new LinkedHashMap<>();
        inputs.forEach(input -> ofInputs.put(input, states.apply(recordedAs(input, states))));
        TableName recorded = recordedAs(table, states);
        TableName written = moved.getOrDefault(recorded, recorded);
        return new PreviousLoad(
                written,
                states.apply(recorded),
                table.extract().watermarkOf().flatMap(cursor -> new Watermarks(session).find(written)),
                table.extract() instanceof Extract.NewFiles ? new LoadedFiles(session).of(written) : List.of(),
                ofInputs);
    }

    /** Gives the target that a table's state is stored under: its own, unless it is not yet renamed. */
    public TableName recordedAs(Table table) {
        return table.renamedFrom() == null ? table.target() : recordedAs(table, readStates(Stream.of(table)));
    }

    private static TableName recordedAs(Table table, Function<TableName, Optional<TableState>> states) {
        TableName former = table.renamedFrom();
        return former != null
                        && states.apply(table.target()).isEmpty()
                        && states.apply(former).map(TableState::rowCount).isPresent()
                ? former
                : table.target();
    }

    /** Reads the states of these tables, under their present and their former targets, in one query. */
    private Function<TableName, Optional<TableState>> readStates(Stream<Table> tables) {
        Map<String, TableState> states = stored.apply(tables.flatMap(
                        table -> Stream.concat(Stream.of(table.target()), Stream.ofNullable(table.renamedFrom())))
                .toList());
        return target -> Optional.ofNullable(pending.getOrDefault(target.key(), states.get(target.key())));
    }

    public Optional<TableState> stateOf(TableName target) {
        return Optional.ofNullable(pending.get(target.key()))
                .or(() -> Optional.ofNullable(stored.apply(List.of(target)).get(target.key())));
    }

    /** Gives every table's state, by its target in lower case. */
    public Map<String, TableState> states() {
        Map<String, TableState> all = new TreeMap<>(new TableStates(session).all());
        all.putAll(pending);
        moved.values().forEach(former -> all.remove(former.key()));
        return all;
    }

    /** Moves all records from one target to another. {@code state} is that of the old target. */
    public void move(TableName from, TableName to, TableState state) {
        moved.put(to, from);
        pending.put(to.key(), state);
        defer(() -> new TableRecords(session).move(from, to));
    }

    /** Changes another table's layout. Its state is read again for the write, since it may have loaded meanwhile. */
    public void changeLayout(TableName target, UnaryOperator<TableState.Layout> change) {
        UnaryOperator<TableState> amended = state -> state.with(change.apply(state.layout()));
        stateOf(target).map(amended).ifPresent(state -> pending.put(target.key(), state));
        TableStates states = new TableStates(session);
        defer(() -> states.find(List.of(target)).values().forEach(state -> states.save(target, amended.apply(state))));
    }

    public void record(TableName target, TableState state) {
        pending.put(target.key(), state);
        defer(() -> new TableStates(session).save(target, state));
    }

    public void defer(Runnable write) {
        writes.add(write);
    }

    public void write() {
        writes.forEach(Runnable::run);
    }
}
