package io.smelter.warehouse.duckdb;

import io.smelter.sql.Names;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replaces a DuckDB file by a fresh copy. Deleted rows stay in a file's bytes until their blocks happen to be reused. */
public final class DuckDbCopy {
    private static final Logger LOG = LoggerFactory.getLogger(DuckDbCopy.class);

    private DuckDbCopy() {}

    /** The warehouse must be closed. If anything goes wrong, the file stays as it is, and the log says so. */
    public static void eraseDeletedRows(Address.DuckDb address, Warehouse.Options options) {
        Warehouse.Options unconfined = new Warehouse.Options(1, List.of(), null, options.memory());
        try (Warehouse warehouse = DuckDbWarehouse.at(address.file(), unconfined)) {
            replace(address.file().toRealPath(), warehouse);
        } catch (IOException | SqlFailure e) {
            LOG.warn(
                    "Secrets were removed from the control tables, but may remain in the bytes of {}, which could not be"
                            + " copied afresh. Change them. The cause: {}",
                    address,
                    e.getMessage());
        }
    }

    /** The old file is held until the copy has its name, so that no other process can write to it in between. */
    private static void replace(Path file, Warehouse warehouse) throws IOException {
        Path copy = Path.of(file + ".smelter-copy");
        try (Session session = warehouse.privateSession()) {
            delete(copy);
            Dialect dialect = session.dialect();
            String original = session.first("select current_database()", row -> row.getString(1))
                    .orElseThrow();
            // With nothing in the log, closing the old file writes nothing.
            session.execute("checkpoint");
            session.execute("attach " + dialect.text(copy.toString()) + " as smelter_fresh_copy");
            copyPermissions(file, copy);
            session.execute("copy from database " + Names.quote(original) + " to smelter_fresh_copy");
            session.execute("checkpoint smelter_fresh_copy");
            session.execute("detach smelter_fresh_copy");
            Files.move(copy, file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            delete(copy);
        }
    }

    private static void copyPermissions(Path from, Path to) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(to, PosixFileAttributeView.class);
        if (view != null) {
            PosixFileAttributes before = Files.readAttributes(from, PosixFileAttributes.class);
            view.setPermissions(before.permissions());
            view.setOwner(before.owner());
            view.setGroup(before.group());
        }
    }

    private static void delete(Path database) throws IOException {
        Files.deleteIfExists(database);
        Files.deleteIfExists(Path.of(database + ".wal"));
    }
}
