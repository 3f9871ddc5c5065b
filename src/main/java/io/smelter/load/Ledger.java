package io.smelter.load;

import io.smelter.control.LoadedFiles;
import io.smelter.control.TableState;
import io.smelter.control.TableStates;
import io.smelter.control.Watermarks;
import io.smelter.project.Extract;
import io.smelter.project.Project;
import io.smelter.project.Table;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What the control tables know of the tables, for one transaction. Its writes wait until the end, so that their locks are
 * held only for a moment; meanwhile the later tables of a group see what the earlier ones did.
 */
public final class Ledger {
    private final Session session;
    private final Function<List<TableName>, Map<String, TableState>> stored;
    private final Map<String, TableState> pending = new HashMap<>();
    private final List<Runnable> writes = new ArrayList<>();

    public Ledger(Session session) {
        this(session, new TableStates(session)::find);
    }

    private Ledger(Session session, Function<List<TableName>, Map<String, TableState>> stored) {
        this.session = session;
        this.stored = stored;
    }

    /** For a transaction that asks about many tables: it reads their states once. */
    public static Ledger ofAllTables(Session session) {
        Map<String, TableState> all = new TableStates(session).all();
        return new Ledger(session, targets -> all);
    }

    /** The last loads of a table and of those that it reads. */
    public Past pastOf(Table table, Project project) {
        Collection<Table> inputs = project.graph().inputs(table);
        Map<String, TableState> states = stored.apply(Stream.concat(Stream.of(table), inputs.stream())
                .map(Table::target)
                .toList());
        Function<Table, Optional<TableState>> stateOf = each -> Optional.ofNullable(pending.getOrDefault(
                each.target().key(), states.get(each.target().key())));
        Map<Table, Optional<TableState>> ofInputs = new LinkedHashMap<>();
        inputs.forEach(input -> ofInputs.put(input, stateOf.apply(input)));
        return new Past(
                stateOf.apply(table),
                table.extract().watermarkOf().flatMap(cursor -> new Watermarks(session).find(table.target())),
                table.extract() instanceof Extract.NewFiles ? new LoadedFiles(session).of(table.target()) : List.of(),
                ofInputs);
    }

    void record(TableName target, TableState state) {
        pending.put(target.key(), state);
        later(() -> new TableStates(session).save(target, state));
    }

    void later(Runnable write) {
        writes.add(write);
    }

    void write() {
        writes.forEach(Runnable::run);
    }
}
