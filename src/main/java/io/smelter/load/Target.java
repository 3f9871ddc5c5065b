package io.smelter.load;

import io.smelter.control.TableState;
import io.smelter.control.TableStates;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.UserSql;
import io.smelter.project.Write;
import io.smelter.source.PlacedFailure;
import io.smelter.source.SqlBinder;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A table's place in the warehouse, as the load found it, and the changes to its definition. */
final class Target {
    private final Session session;
    private final Table table;
    private final @Nullable TableState state;
    private final boolean isSmelters;
    private final long rowsBefore;
    private @Nullable StoredTable stored;

    private Target(Session session, Table table, @Nullable StoredTable stored, @Nullable TableState state) {
        this.session = session;
        this.table = table;
        this.stored = stored;
        this.state = stored == null ? null : state;
        // A table that the user dropped and made again is the user's.
        this.isSmelters = stored == null
                || (state != null
                        && state.madeBySmelter()
                        && (stored.isView() || stored.column(Stamp.LOAD_ID).isPresent()));
        this.rowsBefore = stored != null && !stored.isView() && isGuarded()
                ? session.count(Query.allOf(table.target().quoted()))
                : 0;
    }

    static Target inspect(Session session, Table table) {
        return new Target(
                session,
                table,
                session.catalog().table(table.target()).orElse(null),
                new TableStates(session).find(table.target()).orElse(null));
    }

    Table table() {
        return table;
    }

    TableName name() {
        return table.target();
    }

    Dialect dialect() {
        return session.dialect();
    }

    Catalog catalog() {
        return session.catalog();
    }

    /** The table, if there is one whose columns carry over into this load. */
    Optional<StoredTable> stored() {
        return Optional.ofNullable(stored)
                .filter(found -> !found.isView() && !(table.write() instanceof Write.Recreate));
    }

    boolean isSmelters() {
        return isSmelters;
    }

    /** Whether its rows come from outside, where a source can be cut short without an error. */
    boolean isGuarded() {
        return !(table.source() instanceof Source.Model);
    }

    /** Of a guarded table. */
    long rowsBefore() {
        return rowsBefore;
    }

    List<String> loadedBefore() {
        return state == null ? List.of() : state.columns();
    }

    boolean truncates() {
        return !(table.write() instanceof Write.Replace replace) || replace.truncate();
    }

    /** Refuses a load that would have to drop or redefine something of the user's. */
    void requireWritable() {
        if (!isSmelters && (stored().isEmpty() || table.write() instanceof Write.View)) {
            throw new PlacedFailure(
                    table.place(),
                    name() + " was not made by Smelter, which will not drop or redefine it."
                            + " Drop it yourself, choose another target, or load a table with write: replace.");
        }
    }

    List<Column> defineView(SqlBinder binder) {
        requireWritable();
        UserSql sql = ((Source.Model) table.source()).sql();
        List<Column> columns = binder.describe(session, sql);
        boolean isView = stored != null && stored.isView();
        if (stored != null && !isView) {
            catalog().drop(stored);
        }
        catalog().defineView(name(), binder.query(sql), isView);
        return columns;
    }

    /** Leaves the table empty, with these columns. */
    void empty(List<Column> shape) {
        Optional<StoredTable> kept = stored();
        if (kept.isEmpty()) {
            create(shape);
            return;
        }
        catalog().clear(name(), truncates());
        if (!kept.get().columns().equals(shape)) {
            catalog().reshape(kept.get(), shape);
            stored = new StoredTable(name(), false, shape, Set.of(), null);
        }
    }

    /** Makes the table afresh. */
    void create(List<Column> shape) {
        if (stored != null) {
            catalog().drop(stored);
        }
        catalog().createTable(name(), shape);
        stored = new StoredTable(name(), false, shape, Set.of(), null);
    }

    void index() {
        if (isSmelters) {
            catalog()
                    .index(
                            name(),
                            table.rules().key(),
                            table.storage().indexes(),
                            table.storage().columnstore());
        }
    }
}
