package io.smelter.source;

import static io.smelter.error.Message.safe;

import io.smelter.control.state.SourceMetadata;
import io.smelter.error.CodedMessage;
import io.smelter.error.Failure;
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
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Holds what one table's load uses and has to clean up: the sessions, temporary tables and files, and the warnings. */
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
    private UnaryOperator<String> redaction = UnaryOperator.identity();

    /** Makes a workspace for a source that no table has loaded. */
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

    /** Gives the session of the load's transaction. */
    public Session load() {
        return load;
    }

    /** Gives the DuckDB session in which text is parsed. It is the load's own if the warehouse is DuckDB. */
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
        warnings.accept(warning.map(redaction));
    }

    /** Sets how the source's secrets are taken out of this load's warnings and errors. */
    public void redactWith(UnaryOperator<String> withoutSecrets) {
        redaction = withoutSecrets;
    }

    /** Runs work whose failure may quote the source's secrets. */
    public <T> T redacting(Supplier<T> work) {
        try {
            return work.get();
        } catch (Failure e) {
            CodedMessage redacted = e.error().map(message -> message.map(redaction));
            throw redacted.equals(e.error()) ? e : new Failure(redacted, null);
        }
    }

    public void warnOfCutDigits(String column) {
        warn(Message.of(
                "Column '{}' has more digits of a second than the {} that the warehouse keeps; the rest are cut.",
                safe(column),
                load.dialect().capabilities().fractionDigits()));
    }

    /** Streams rows into a temporary table of the session. */
    public Relation receive(Session session, List<Column> columns, Rows rows) {
        String table = session.catalog().createTemporary(columns);
        if (session == load) {
            temporaryTables.add(table);
        }
        session.bulkLoader().load(table, columns, rows);
        return new Relation(session, Query.allOf(table), columns);
    }

    /** Copies another session's rows into a temporary table of the load's session. */
    public Query receive(Relation rows) {
        String table = load.catalog().createTemporary(rows.columns());
        temporaryTables.add(table);
        load.bulkLoader().load(table, rows);
        return Query.allOf(table);
    }

    /** Puts a few rows into a temporary table of the load's session. */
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

    /** Puts a query's rows into a temporary table of the load's session, and gives its name. */
    public String materialise(Query query) {
        return dropAtEnd(load.catalog().materialise(query));
    }

    /** Takes over a temporary table of the load's session, and gives its name. */
    public String dropAtEnd(String table) {
        temporaryTables.add(table);
        return table;
    }

    /** Makes an empty file that intake may read, and that is deleted however the load ends. */
    public Path temporaryFile() {
        Path file = spool.newFile();
        temporaryFiles.add(file);
        return file;
    }

    /** Registers a check that can run only once all rows have been read. It throws if it fails. */
    public void checkAtEnd(Runnable check) {
        finalChecks.add(check);
    }

    /** Registers a check that runs only if the load updates or deletes stored rows. It throws if it fails. */
    public void checkOnOverwrite(Runnable check) {
        overwriteChecks.add(check);
    }

    /** Notes that the load has updated or deleted stored rows, and runs the checks for that. */
    public void overwrote() {
        overwriteChecks.forEach(Runnable::run);
    }

    /** Runs the final checks and drops the temporary tables, before a commit. A rollback drops them by itself. */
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
