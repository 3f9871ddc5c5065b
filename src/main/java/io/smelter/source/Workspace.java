package io.smelter.source;

import static io.smelter.error.Message.safe;

import io.smelter.control.state.SourceMetadata;
import io.smelter.error.Message;
import io.smelter.source.spool.Spool;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What reading one table's source uses and leaves to tidy: the sessions, their temporary tables, and warnings. */
public final class Workspace implements AutoCloseable {
    private final Warehouse warehouse;
    private final Spool spool;
    private final Session load;
    private final Consumer<Message> warnings;
    private final List<String> temporaryTables = new ArrayList<>();
    private final List<Path> temporaryFiles = new ArrayList<>();
    private final List<Runnable> finalChecks = new ArrayList<>();
    private final List<Runnable> overwriteChecks = new ArrayList<>();
    private final Observations observations;
    private @Nullable Session intake;

    /** For a source that no table has loaded. */
    public Workspace(Warehouse warehouse, Spool spool, Session load, Consumer<Message> warnings) {
        this(warehouse, spool, load, warnings, SourceMetadata.NONE);
    }

    public Workspace(
            Warehouse warehouse, Spool spool, Session load, Consumer<Message> warnings, SourceMetadata remembered) {
        this.observations = new Observations(remembered);
        this.warehouse = warehouse;
        this.spool = spool;
        this.load = load;
        this.warnings = warnings;
    }

    /** The load's own transaction. */
    public Session load() {
        return load;
    }

    /** The DuckDB session in which text is parsed: the load's own, where the warehouse is DuckDB. */
    public Session intake() {
        if (intake == null) {
            // Its transaction never commits, which is what drops its temporary tables.
            intake = warehouse
                    .separateIntake()
                    .map(Session::begin)
                    .map(load::alsoCancel)
                    .orElse(load);
        }
        return intake;
    }

    public Observations observations() {
        return observations;
    }

    public void warn(Message warning) {
        warnings.accept(warning);
    }

    // TRANSITIONAL
    public void warn(String sentence) {
        warn(Message.data(sentence));
    }

    public void warnOfCutDigits(String column) {
        warn(Message.of(
                "Column '{}' has more digits of a second than the {} that the warehouse keeps; the rest are cut.",
                safe(column),
                load.dialect().fractionDigits()));
    }

    /** Streams rows into a temporary table of the session. */
    public Relation receive(Session session, List<Column> columns, Rows rows) {
        String table = session.catalog().createTemporary(columns);
        if (session == load) {
            temporaryTables.add(table);
        }
        session.catalog().receive(table, columns, rows);
        return new Relation(session, Query.allOf(table), columns);
    }

    /** A few rows as a temporary table of the load's session. */
    public Query receive(List<Column> columns, List<Object[]> rows) {
        Iterator<Object[]> rest = rows.iterator();
        return receive(load, columns, new Rows() {
                    @Override
                    public List<Column> columns() {
                        return columns;
                    }

                    @Override
                    public @Nullable Object @Nullable [] next() {
                        return rest.hasNext() ? rest.next() : null;
                    }

                    @Override
                    public void close() {}
                })
                .query();
    }

    /** The name of a temporary table, in the load's session, of the query's rows. */
    public String materialise(Query query) {
        String table = load.catalog().materialise(query);
        temporaryTables.add(table);
        return table;
    }

    /** An empty file that intake may read, and that is deleted however the load ends. */
    public Path temporaryFile() {
        Path file = spool.newFile();
        temporaryFiles.add(file);
        return file;
    }

    /** Something that can be known only once the rows have been read, and that throws if it is amiss. */
    public void checkAtEnd(Runnable check) {
        finalChecks.add(check);
    }

    /** Something that throws if the batch, which may add rows, has no right to change stored ones. */
    public void checkOnOverwrite(Runnable check) {
        overwriteChecks.add(check);
    }

    /** The load has updated or deleted stored rows. */
    public void overwrote() {
        overwriteChecks.forEach(Runnable::run);
    }

    /** For a load that goes on to commit; a rollback tidies by itself. */
    public void finish() {
        finalChecks.forEach(Runnable::run);
        temporaryTables.forEach(load.catalog()::dropTemporary);
    }

    @Override
    public void close() {
        temporaryFiles.forEach(Spool::remove);
        if (intake != null && intake != load) {
            intake.close();
        }
    }
}
