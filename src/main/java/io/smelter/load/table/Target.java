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
import io.smelter.sql.TableName;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A table's place in the warehouse, as the load found it, and the changes to its definition. */
public final class Target {
    private static final long SMALL_TABLE_ROWS = 100_000;
    private final Session session;
    private final Table table;
    private final PreviousLoad previousLoad;
    private final boolean isMadeBySmelter;
    private final List<String> addedColumns = new ArrayList<>();
    private final Map<String, TableState.FormerType> formerTypes = new TreeMap<>();
    private @Nullable StoredTable stored;
    private @Nullable TableState state;
    private boolean isEmpty;
    private @Nullable Long rowsBefore;
    private boolean startsOver;
    private boolean prepared;
    private boolean altered;
    private boolean rewroteRows;
    private boolean truncateForbidden;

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

    /** The usual case, which takes fewer questions. */
    private Optional<StoredTable> findOwnTable() {
        return previousLoad
                .state()
                .filter(last -> last.madeBySmelter() && last.rowCount() != null)
                .flatMap(last -> session.catalog().formerTable(table.target()))
                .filter(found -> found.column(StampColumns.LOAD_ID).isPresent());
    }

    public static Target inspect(Session session, Table table, PreviousLoad previousLoad) {
        Target target = new Target(session, table, previousLoad);
        boolean hasRows = target.stored != null && !target.stored.isView();
        Query rows = Query.allOf(target.quoted());
        target.isEmpty = !hasRows || (!table.isEmptiedEachLoad() && !session.exists(rows));
        // Rows that were dropped or deleted behind Smelter's back have to be read again.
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

    public Dialect dialect() {
        return session.dialect();
    }

    Catalog catalog() {
        return session.catalog();
    }

    /** As it was when the table was inspected. */
    public PreviousLoad previousLoad() {
        return previousLoad;
    }

    /** Whether what is on record is of rows that are no longer there. */
    public boolean startsOver() {
        return startsOver;
    }

    /** The table, if there is one whose columns carry over into this load. */
    public Optional<StoredTable> stored() {
        return Optional.ofNullable(stored)
                .filter(found -> !found.isView() && (prepared || !table.has(WriteTrait.DROPS_TABLE)));
    }

    public boolean isMadeBySmelter() {
        return isMadeBySmelter;
    }

    /** Whether none of its rows outlast the start of the write. */
    public boolean startsEmpty() {
        return isEmpty || table.isEmptiedEachLoad();
    }

    /** As its last load left it. */
    boolean wasSmall() {
        return isSmall(previousLoad.state());
    }

    static boolean isSmall(Optional<TableState> state) {
        return state.map(TableState::rowCount)
                .filter(rows -> rows < SMALL_TABLE_ROWS)
                .isPresent();
    }

    /** Whether its rows come from outside, where a source can be cut short without an error. */
    public boolean hasExternalSource() {
        return !table.has(SourceTrait.IN_WAREHOUSE);
    }

    /** Of a guarded table that is flushed. They are counted at the first call, which has to come before they go. */
    public long rowsBefore() {
        if (rowsBefore == null) {
            rowsBefore = hasExternalSource() && table.isEmptiedEachLoad() && !isEmpty ? session.count(memberRows()) : 0;
        }
        return rowsBefore;
    }

    /** How its rows were written, if Smelter wrote any that are still there. */
    public Optional<TableState.Layout> layout() {
        return Optional.ofNullable(state)
                .filter(last -> !isEmpty || table.has(WriteTrait.VIRTUAL))
                .map(TableState::layout);
    }

    public List<String> previousSourceColumns() {
        return state == null ? List.of() : state.layout().columns();
    }

    /** Once rows have been flagged, later ones are too: a mix of both ways would mean nothing. */
    public boolean flagsDeletes() {
        boolean flaggedBefore = isMadeBySmelter
                && !table.isEmptiedEachLoad()
                && stored().flatMap(found -> found.column(SystemColumns.IS_DELETED))
                        .isPresent()
                && !Names.contains(previousSourceColumns(), SystemColumns.IS_DELETED);
        return table.flagsDeletes() || flaggedBefore;
    }

    private Query memberRows() {
        boolean hasKey = stored != null
                && Optional.ofNullable(table.dimension().surrogateKey())
                        .flatMap(stored::column)
                        .isPresent();
        return Query.of("select * from " + quoted() + (hasKey ? " where " + isRealMember() : ""));
    }

    /** Each key's last row, be it deleted or not. */
    public Query latestRows() {
        return memberRows()
                .select("*", "where " + SystemColumns.isLatest(dialect(), table.isVersioned(), flagsDeletes()));
    }

    /** The rows that stand for what the source has now. */
    public Query liveRows() {
        return flagsDeletes()
                ? latestRows()
                        .select(
                                "*",
                                "where " + SystemColumns.IS_DELETED + " = "
                                        + dialect().truth(false))
                : latestRows();
    }

    /** Gives a condition that leaves out the members -1 and -2. */
    public String isRealMember() {
        return SystemColumns.isRealMember(table, dialect());
    }

    public boolean truncates() {
        return !truncateForbidden && table.write().truncate();
    }

    /** Foreign keys to it stay in force, so it can only be deleted from. */
    public void forbidTruncate() {
        truncateForbidden = true;
    }

    public boolean wasAltered() {
        return altered;
    }

    /** Whether this load gave stored rows another type or spelling. */
    public boolean rewroteRows() {
        return rewroteRows;
    }

    public void noteRewrittenRows() {
        rewroteRows = true;
    }

    /** Of the columns whose stored values were converted to text, by their names in lower case. */
    public Map<String, TableState.FormerType> formerTypes() {
        return startsEmpty() ? Map.of() : formerTypes;
    }

    /** Takes note that this load has converted some of the columns, which are now these. */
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

    /** Whether this load added the column to rows that were there. */
    public boolean addedColumn(String column) {
        return Names.contains(addedColumns, column);
    }

    /** Refuses a load that would have to drop or redefine something of the user's. */
    void requireWritable() {
        if (hasStampsButNoState() || (!isMadeBySmelter && (stored().isEmpty() || table.has(WriteTrait.VIRTUAL)))) {
            throw notOwned();
        }
    }

    /** Such a table would pass for the user's, and get the rows that it has a second time. */
    private boolean hasStampsButNoState() {
        return state == null
                && stored != null
                && !stored.isView()
                && stored.column(StampColumns.LOAD_ID).isPresent();
    }

    /** The target that this table had before the user renamed it, if just one table with its columns has vanished. */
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

    /** For a rebuild. */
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

    /** Gives the table its columns, and empties one that is flushed. Only the first call does anything. */
    public void prepare(ColumnMapping mapping) {
        if (prepared) {
            return;
        }
        List<Column> shape = mapping.tableColumns();
        Optional<StoredTable> kept = stored();
        long rows = Math.max(
                rowsBefore(), previousLoad.state().map(TableState::rowCount).orElse(0L));
        prepared = true;
        if (kept.isEmpty()) {
            create(shape);
            return;
        }
        if (table.isEmptiedEachLoad()) {
            catalog().clear(name(), truncates(), rows);
        }
        if (!kept.get().columns().equals(shape)) {
            if (startsEmpty()) {
                catalog().reshape(kept.get(), shape);
            } else {
                addedColumns.addAll(new SchemaEvolution(session, kept.get()).alterTo(shape));
            }
            setColumns(shape);
        }
    }

    /** Makes the table afresh. */
    public void create(List<Column> shape) {
        Optional.ofNullable(stored).ifPresent(catalog()::drop);
        catalog().createTable(name(), shape);
        setColumns(shape);
    }

    private void setColumns(List<Column> shape) {
        stored = StoredTable.plain(name(), shape);
        altered = true;
    }
}
