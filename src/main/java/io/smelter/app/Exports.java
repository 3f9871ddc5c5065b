package io.smelter.app;

import io.smelter.control.history.Rejects;
import io.smelter.load.table.RowOrder;
import io.smelter.project.Format;
import io.smelter.project.Table;
import io.smelter.run.plan.Projects;
import io.smelter.source.spool.Spool;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import io.smelter.warehouse.Warehouse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Exports whole tables as files. Each is written to the spool before its first byte is sent, so that an error is never
 * mistaken for the end of the rows, and a slow client holds no lock.
 */
public final class Exports {
    public static final List<Format> FORMATS = List.of(Format.CSV, Format.PARQUET);

    /** An exported file, which is deleted when {@code content} is closed. */
    public record Export(String name, long size, InputStream content) {}

    private final Warehouse warehouse;
    private final Projects projects;
    private final Tables tables;
    private final Spool spool;

    Exports(Warehouse warehouse, Projects projects, Tables tables, Spool spool) {
        this.warehouse = warehouse;
        this.projects = projects;
        this.tables = tables;
        this.spool = spool;
    }

    /** Exports a table's rows, in the order of its key if it has one. */
    public Export rows(String name, Format format) {
        Table table = Tables.find(projects.current(), name);
        return export(table.name().key(), format, session -> {
            StoredTable stored = Tables.stored(session, table);
            List<String> order = RowOrder.of(table, stored);
            return "select * from " + session.dialect().quote(stored.name())
                    + (order.isEmpty() ? "" : " order by " + String.join(", ", order));
        });
    }

    /** Exports the rejects of the given run, or else of the table's latest load. */
    public Export rejects(String name, @Nullable Long runId, Format format) {
        Table table = Tables.find(projects.current(), name);
        return export(
                table.name().key() + ".rejects",
                format,
                // No run has the id 0, so a table that was never loaded gives only the columns.
                session -> new Rejects(session)
                        .select(tables.runOfRejects(session, table, runId).orElse(0L), table.name()));
    }

    private Export export(String name, Format format, Function<Session, String> select) {
        Path file = spool.newFile();
        // Some drivers stream rows only inside a transaction.
        try (Session session = warehouse.privateSession().begin()) {
            if (format == Format.PARQUET) {
                new ParquetExport(warehouse, session).write(select.apply(session), file);
            } else {
                CsvExport.write(session, select.apply(session), file);
            }
            return new Export(
                    name + "." + format,
                    Files.size(file),
                    Files.newInputStream(file, StandardOpenOption.DELETE_ON_CLOSE));
        } catch (IOException e) {
            Spool.remove(file);
            throw new UncheckedIOException(e);
        } catch (RuntimeException e) {
            Spool.remove(file);
            throw e;
        }
    }
}
