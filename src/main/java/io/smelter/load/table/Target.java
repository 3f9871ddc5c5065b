package io.smelter.load.table;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

import io.smelter.control.state.TableState;
import io.smelter.control.state.TableStates;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.context.PreviousLoad;
import io.smelter.project.SourceTrait;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.source.SqlBinder;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The warehouse table that a load writes to. It is used in this order, and its answers change along the way:
 *
 * <ol>
 *   <li>{@link #inspect} finds the stored table, who made it, and whether the recorded state still describes it.
 *   <li>A rebuild calls {@link #drop}, after which there is no table and no state.
 *   <li>{@link ColumnMapping} plans the new columns from {@link #stored} and {@link #layout}.
 *   <li>{@link #prepare} counts the old rows, and then creates, empties or alters the table. From then on, {@link
 *       #stored} has the new columns.
 *   <li>The load asks what was done ({@link #wasAltered}, {@link #rewroteRows}), to record it.
 * </ol>
 */
public final class Target {
    private static final long SMALL_TABLE_ROWS = 100_000;
    private static final int EARLIEST_OPEN_END_YEAR = 2099;
    private final Session session;
    private final Table table;
    private final PreviousLoad previousLoad;
    private final boolean isMadeBySmelter;
    private final List<String> addedColumns = new ArrayList<>();
    private final Map<String, TableState.FormerType> formerTypes = new TreeMap<>();
    private @Nullable StoredTable stored;
    private @Nullable TableState state;
    private @Nullable TypedValue openEnd;
    private boolean isEmpty;
    private @Nullable Long rowsBefore;
    private boolean startsOver;
    private boolean prepared;
    private boolean altered;
    private boolean rewroteRows;
    private boolean truncateForbidden;
    private @Nullable Placement placement;

    private Target(Session session, Table table, PreviousLoad previousLoad) {
        this.session = session;
        this.table = table;
        this.previousLoad = previousLoad;
        this.stored = table.has(WriteTrait.UNMANAGED)
                ? null
                : findOwnTable()
                        .or(() -> session.catalog().table(table.target()))
                        .orElse(null);
        this.state = stored == null ? null : previousLoad.state().orElse(null);
        // A table that the user dropped and made again is the user's.
        this.isMadeBySmelter = stored == null
                || (state != null
                        && state.madeBySmelter()
                        && (stored.isView()
                                ? state.rowCount() == null
                                : stored.column(StampColumns.LOAD_ID).isPresent()));
    }

    /** Looks up a table that Smelter loaded last time. That is the usual case, and takes fewer catalog queries. */
    private Optional<StoredTable> findOwnTable() {
        return previousLoad
                .state()
                .filter(last -> last.madeBySmelter() && last.rowCount() != null)
                .flatMap(last -> session.catalog().formerTable(table.target()))
                .filter(found -> found.column(StampColumns.LOAD_ID).isPresent());
    }

    public static Target inspect(Session session, Table table, PreviousLoad previousLoad) {
        session.dialect().capabilities().requireKeepsName(table.target().schema());
        session.dialect().capabilities().requireKeepsName(table.target().table());
        Target target = new Target(session, table, previousLoad);
        boolean hasRows = target.stored != null && !target.stored.isView();
        Query rows = Query.allOf(target.quoted());
        target.isEmpty = !hasRows || (!table.isEmptiedEachLoad() && !session.exists(rows));
        // If the rows were dropped or deleted outside Smelter, they have to be read again.
        target.startsOver = previousLoad
                .state()
                .filter(last -> last.rowCount() == null
                        ? target.stored == null && !table.has(WriteTrait.UNMANAGED)
                        : target.isEmpty && (last.rowCount() > 0 || !hasRows))
                .isPresent();
        if (target.isMadeBySmelter) {
            target.layout().ifPresent(layout -> target.formerTypes.putAll(layout.formerTypes()));
        }
        return target;
    }

    public Table table() {
        return table;
    }

    public TableName name() {
        return table.target();
    }

    public String quoted() {
        return dialect().quote(name());
    }

    /** Quotes one of its columns. */
    public String quote(String column) {
        return dialect().quote(name(), column);
    }

    public Validity validity() {
        return new Validity(table, dialect());
    }

    /**
     * Gives the end of a current version. A user's table keeps the one that its current rows have, such as 9999-12-31
     * 23:59:59.9999999, because its readers may compare with that.
     */
    public TypedValue openEnd() {
        if (openEnd == null) {
            openEnd = isMadeBySmelter || isEmpty || !table.isVersioned()
                    ? Validity.END
                    : session.query(
                                    "select "
                                            + dialect()
                                                    .inUtc(
                                                            "max(" + validity().to() + ")",
                                                            stored().orElseThrow()
                                                                    .column(validity()
                                                                            .names()
                                                                            .validTo())
                                                                    .orElseThrow()
                                                                    .type())
                                            + " from " + quoted() + " where "
                                            + validity().isCurrent(""),
                                    row -> Optional.ofNullable(row.getObject(1, LocalDateTime.class)))
                            .get(0)
                            .filter(end -> end.getYear() >= EARLIEST_OPEN_END_YEAR)
                            .map(end -> new TypedValue(SqlType.TIMESTAMP, end))
                            .orElse(Validity.END);
        }
        return openEnd;
    }

    /** Looks again whether an empty table has rows, after statements of the user's have run. */
    public void noteForeignWrite() {
        isEmpty = isEmpty && (stored().isEmpty() || !session.exists(Query.allOf(quoted())));
    }

    public Dialect dialect() {
        return session.dialect();
    }

    public Placement placement() {
        if (placement == null) {
            placement = new Placement(this);
        }
        return placement;
    }

    Catalog catalog() {
        return session.catalog();
    }

    /** Gives the last load's state, as it was read for the inspection. */
    public PreviousLoad previousLoad() {
        return previousLoad;
    }

    /** Says whether the recorded state is to be ignored, because the rows that it describes are gone. */
    public boolean startsOver() {
        return startsOver;
    }

    /** Gives the stored table, unless there is none, it is a view, or this load has yet to recreate it. */
    public Optional<StoredTable> stored() {
        return Optional.ofNullable(stored)
                .filter(found -> !found.isView() && (prepared || !table.has(WriteTrait.DROPS_TABLE)));
    }

    public boolean isMadeBySmelter() {
        return isMadeBySmelter;
    }

    /** Says whether the table is empty when the write starts. */
    public boolean startsEmpty() {
        return isEmpty || table.isEmptiedEachLoad();
    }

    /** Says whether the last load left few rows. */
    boolean wasSmall() {
        return isSmall(previousLoad.state());
    }

    static boolean isSmall(Optional<TableState> state) {
        return state.map(TableState::rowCount)
                .filter(rows -> rows < SMALL_TABLE_ROWS)
                .isPresent();
    }

    /** Says whether the rows come from outside the warehouse, where a source can be cut short without an error. */
    public boolean hasExternalSource() {
        return !table.has(SourceTrait.IN_WAREHOUSE);
    }

    /**
     * Gives how many rows this load replaces, if it empties the table and has an external source, and otherwise 0. The
     * rows are counted at the first call, so that must come before the table is emptied.
     */
    public long rowsBefore() {
        if (rowsBefore == null) {
            rowsBefore = hasExternalSource() && table.isEmptiedEachLoad() && !isEmpty ? session.count(memberRows()) : 0;
        }
        return rowsBefore;
    }

    /** Gives the layout that the stored rows were written with, if any that Smelter wrote are still there. */
    public Optional<TableState.Layout> layout() {
        return Optional.ofNullable(state)
                .filter(last -> !isEmpty || table.has(WriteTrait.VIRTUAL))
                .map(TableState::layout);
    }

    public List<String> previousSourceColumns() {
        return state == null ? List.of() : state.layout().columns();
    }

    /** Says whether deleted rows are flagged and kept. Once a table has flags it keeps them, as a mix would mislead. */
    public boolean flagsDeletes() {
        boolean flaggedBefore = isMadeBySmelter
                && !table.isEmptiedEachLoad()
                && stored().flatMap(found -> found.column(validity().names().isDeleted()))
                        .isPresent()
                && !Names.contains(previousSourceColumns(), validity().names().isDeleted());
        return table.flagsDeletes() || flaggedBefore;
    }

    private Query memberRows() {
        boolean hasKey = stored != null
                && Optional.ofNullable(table.dimension().surrogateKey())
                        .flatMap(stored::column)
                        .isPresent();
        return Query.of("select * from " + quoted() + (hasKey ? " where " + isRealMember() : ""));
    }

    /** Selects the latest row of each key, even if it is flagged as deleted. */
    public Query latestRows() {
        return memberRows().select("*", "where " + validity().isLatest(flagsDeletes()));
    }

    /** Selects the latest row of each key that is not deleted. */
    public Query liveRows() {
        return flagsDeletes() ? latestRows().select("*", "where " + validity().isDeleted("", false)) : latestRows();
    }

    /** Gives a condition that leaves out the members -1 and -2. */
    public String isRealMember() {
        return SystemColumns.isRealMember(table, dialect());
    }

    public boolean truncates() {
        return !truncateForbidden && table.write().truncate();
    }

    /** Makes the load delete the rows instead of truncating, because foreign keys to the table stay in force. */
    public void forbidTruncate() {
        truncateForbidden = true;
    }

    public boolean wasAltered() {
        return altered;
    }

    /** Says whether this load changed the type or the format of stored values. */
    public boolean rewroteRows() {
        return rewroteRows;
    }

    public void noteRewrittenRows() {
        rewroteRows = true;
    }

    /** Gives the former types of the columns that were converted to text, by their names in lower case. */
    public Map<String, TableState.FormerType> formerTypes() {
        return startsEmpty() ? Map.of() : formerTypes;
    }

    /** Notes that this load has converted some columns. {@code columns} are all the table's columns afterwards. */
    public void retyped(List<Column> columns, List<TypeChange> changes, long loadId) {
        setColumns(columns);
        noteRewrittenRows();
        for (TypeChange change : changes) {
            String name = Names.fold(change.to().name());
            formerTypes.remove(name);
            if (change.to().type().isText()) {
                formerTypes.put(
                        name, new TableState.FormerType(change.from().type().toString(), loadId));
            }
        }
    }

    /** Says whether this load added the column to a table that had rows. */
    public boolean addedColumn(String column) {
        return Names.contains(addedColumns, column);
    }

    /** Refuses a load that would have to drop or redefine a table or a view that Smelter did not make. */
    void requireWritable() {
        if (hasStampsButNoState() || (!isMadeBySmelter && (stored().isEmpty() || table.has(WriteTrait.VIRTUAL)))) {
            throw notOwned();
        }
    }

    /** Says whether Smelter's rows are there with no state. They would count as the user's, and be loaded again. */
    private boolean hasStampsButNoState() {
        return state == null
                && stored != null
                && !stored.isView()
                && stored.column(StampColumns.LOAD_ID).isPresent();
    }

    /** Guesses the table's name before the user renamed it: that of the only vanished table with matching columns. */
    private Optional<String> likelyFormerTarget() {
        StoredTable found = requireNonNull(stored);
        List<String> vanished = new TableStates(session)
                .all().entrySet().stream()
                        .filter(other -> other.getValue().layout().columns().stream()
                                .allMatch(column -> found.column(column).isPresent()))
                        .filter(other -> other.getValue().rowCount() != null)
                        .map(Map.Entry::getKey)
                        .filter(other -> catalog().table(TableName.ofKey(other)).isEmpty())
                        .toList();
        return vanished.stream().findFirst().filter(only -> vanished.size() == 1);
    }

    private Failure notOwned() {
        if (hasStampsButNoState()) {
            return new Failure(
                    ErrorCode.RENAME_REFUSED,
                    "{} has a column _load_id, but Smelter has no record of loading it. If it was renamed, add"
                            + " renamed_from: {} to its definition. If it is a table of your own, remove its column _load_id.",
                    name(),
                    safe(likelyFormerTarget().orElse("SCHEMA.OLD_NAME")));
        }
        return new Failure(
                ErrorCode.TABLE_NOT_OWNED,
                "{} was not made by Smelter, which will not drop or redefine it. Drop it yourself, choose another"
                        + " target, or load a table with write: replace.",
                name());
    }

    /** Drops the table for a rebuild. */
    public void drop() {
        if (!isMadeBySmelter) {
            throw notOwned();
        }
        Optional.ofNullable(stored).ifPresent(catalog()::drop);
        stored = null;
        state = null;
        isEmpty = true;
        startsOver = true;
    }

    public List<Column> defineView(SqlBinder binder) {
        requireWritable();
        DefinitionChangeGuard.requireNoHistoryLost(this);
        Relation rows = binder.model(session, table);
        boolean isView = stored != null && stored.isView();
        if (stored != null && !isView) {
            catalog().drop(stored);
        }
        catalog().defineView(name(), rows.query(), isView);
        return rows.columns();
    }

    /**
     * Creates or alters the table, and empties it if each load replaces its rows. Only the first call does anything.
     */
    public void prepare(ColumnMapping mapping) {
        if (prepared) {
            return;
        }
        List<Column> columns = mapping.tableColumns();
        Optional<StoredTable> kept = stored();
        long rows = Math.max(
                rowsBefore(), previousLoad.state().map(TableState::rowCount).orElse(0L));
        openEnd();
        prepared = true;
        if (kept.isEmpty()) {
            create(columns);
            return;
        }
        if (table.isEmptiedEachLoad()) {
            catalog().clear(name(), truncates(), rows);
        }
        if (!kept.get().columns().equals(columns)) {
            if (startsEmpty()) {
                catalog().reshape(kept.get(), columns);
            } else {
                addedColumns.addAll(new SchemaEvolution(session, kept.get(), validity()).alterTo(columns));
            }
            setColumns(columns);
        }
        placement().apply(session, columns);
    }

    /** Drops the table if it exists, and creates it with these columns. */
    public void create(List<Column> columns) {
        if (stored == null) {
            catalog().createTable(name(), columns);
        } else {
            catalog().recreate(stored, columns);
        }
        setColumns(columns);
        placement().apply(session, columns);
    }

    /** Notes that this load has changed the table's columns to these. */
    private void setColumns(List<Column> columns) {
        stored = StoredTable.plain(name(), columns);
        altered = true;
    }
}
