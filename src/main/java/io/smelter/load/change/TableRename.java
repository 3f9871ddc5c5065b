package io.smelter.load.change;

import io.smelter.control.history.TableHistory;
import io.smelter.control.state.TableRecords;
import io.smelter.control.state.TableState;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Carries out {@code renamed_from} at the start of a load's transaction.
 *
 * <p>A rename is due while the old name has a state. The table is then renamed, unless the user has done that, and its
 * records move to the new name. The states of the tables that look it up are rewritten in the same commit, so that their
 * keys stay valid whenever they load next. After that the old name has no state, and the key does nothing.
 */
public record TableRename(Session session, Project project, TableStateBuffer stateBuffer) {
    /** Prefixes lookups into an older table of the new name, so that its keys are not taken for the renamed table's. */
    private static final String REPLACED = "an earlier ";

    /** Renames the table if that is due, and says whether it was. */
    public boolean apply(Table table) {
        TableName former = table.renamedFrom();
        if (former == null) {
            return false;
        }
        // A view has a state too, but nothing to carry over.
        Optional<TableState> due =
                stateBuffer.stateOf(former).filter(state -> state.rowCount() != null && !former.equals(table.target()));
        if (due.isPresent()) {
            rename(table, former, due.get());
        } else if (stateBuffer.stateOf(table.target()).isEmpty()
                && find(table.target()).isEmpty()) {
            requireNoRowsElsewhere(table, former);
        }
        moveHistory(table, former);
        return due.isPresent();
    }

    private void rename(Table table, TableName former, TableState state) {
        TableName target = table.target();
        Optional<StoredTable> old = find(former);
        if (old.isPresent()) {
            if (session.catalog().table(target).isPresent()) {
                throw new Failure(
                        ErrorCode.RENAME_REFUSED,
                        "{} cannot be renamed, because {} exists too. To go on with the history of {}, drop"
                                + " or rename {}. To go on with {} as it is, remove renamed_from.",
                        former,
                        target,
                        former,
                        target,
                        target);
            }
            if (!state.madeBySmelter()) {
                throw new Failure(
                        ErrorCode.TABLE_NOT_OWNED,
                        "{} was not made by Smelter, which will not rename it. Rename it to {}"
                                + " yourself, and keep renamed_from for the next load.",
                        former,
                        target);
            }
            session.catalog().rename(former, target);
        } else if (matchesItsOwnState(target)) {
            stateBuffer.defer(() -> new TableRecords(session).forget(former));
            return;
        }
        stateBuffer.move(former, target, state);
        repointLookups(former, target);
    }

    /**
     * Says whether the table is the one that Smelter loaded under this name. If it has rows that are older than that
     * table, the user has put the old table in its place.
     */
    private boolean matchesItsOwnState(TableName target) {
        Optional<TableState> own = stateBuffer.stateOf(target);
        Optional<StoredTable> stored = find(target);
        if (own.isEmpty() || stored.isEmpty()) {
            return false;
        }
        return !own.get().madeBySmelter()
                || stored.get().column(StampColumns.LOAD_ID).isEmpty()
                || !session.exists(Query.of(
                        "select 1 as found from " + session.dialect().quote(target) + " where " + StampColumns.LOAD_ID
                                + " < " + own.get().lineage().createdIn()));
    }

    /** Refuses to start an empty table while the rows that {@code renamed_from} should carry over are elsewhere. */
    private void requireNoRowsElsewhere(Table table, TableName former) {
        if (find(former).isPresent()) {
            throw new Failure(
                    ErrorCode.RENAME_REFUSED,
                    "{} cannot be renamed, because Smelter has no record of loading it. Rename it to {}"
                            + " yourself, or remove renamed_from.",
                    former,
                    table.target());
        }
        if (new TableHistory(session)
                .loads(former, null, Integer.MAX_VALUE).stream()
                        .anyMatch(load -> load.rows().inserted() > 0)) {
            throw new Failure(
                    ErrorCode.RENAME_REFUSED,
                    "{} cannot be renamed, because its rows were kept under another target."
                            + " Give that target as renamed_from.",
                    former);
        }
    }

    private void repointLookups(TableName former, TableName target) {
        stateBuffer.states().forEach((fact, state) -> {
            Map<String, String> lookups = new LinkedHashMap<>(state.layout().lookups());
            lookups.replaceAll((column, signature) -> {
                String dimension = DimensionSwitch.dimensionIn(signature);
                return dimension.equals(former.key())
                        ? target.key() + signature.substring(dimension.length())
                        : dimension.equals(target.key()) ? REPLACED + signature : signature;
            });
            if (!lookups.equals(state.layout().lookups())) {
                stateBuffer.changeLayout(TableName.ofKey(fact), layout -> layout.withLookups(lookups));
            }
        });
    }

    /**
     * Moves the run history, which is kept by the table's name and not by its target. Steps that cannot move yet are
     * moved by a later load.
     */
    private void moveHistory(Table table, TableName former) {
        TableRecords records = new TableRecords(session);
        List<TableName> lastLoaded =
                stateBuffer.stateOf(table.target()).map(records::loadedWith).orElse(List.of());
        List<TableName> undefined = lastLoaded.stream()
                .filter(name -> project.resolver().find(name).isEmpty())
                .toList();
        boolean hadAnotherName =
                undefined.size() == 1 && !lastLoaded.contains(table.name()) && !lastLoaded.contains(former);
        TableName name = hadAnotherName ? undefined.get(0) : former;
        if (!name.equals(table.name()) && records.hasHistory(name)) {
            stateBuffer.defer(() -> records.moveHistory(name, table.name()));
        }
    }

    private Optional<StoredTable> find(TableName name) {
        return session.catalog().table(name).filter(stored -> !stored.isView());
    }
}
