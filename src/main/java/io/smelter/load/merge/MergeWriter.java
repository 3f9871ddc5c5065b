package io.smelter.load.merge;

import static io.smelter.error.Message.safe;
import static io.smelter.load.table.Conditions.ALWAYS;
import static io.smelter.load.table.StoredRows.copyAssignments;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.lookup.Lookups;
import io.smelter.load.stage.DeleteReason;
import io.smelter.load.stage.Stage;
import io.smelter.load.stage.Verdict;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.DefinitionChangeGuard;
import io.smelter.load.table.Inserter;
import io.smelter.load.table.KeyIntegrityCheck;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Target;
import io.smelter.load.table.WriteResult;
import io.smelter.project.Scd;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.WriteTrait;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Writes a batch by key, for a merge or an append with a key. Each step is a few set-based statements.
 *
 * <ol>
 *   <li>{@link Classifier} gives each row its {@link Action}, and a {@link ChangeSet} holds the rows that need one.
 *   <li>{@link LateChangeCheck} fails or warns if a late row contradicts the stored versions.
 *   <li>After a complete read, {@link MissingKeys} deletes or reports the stored keys that the batch lacks.
 *   <li>A table with versions is written by {@link VersionWriter}, and then its type 1 and 3 columns are overwritten in
 *       every version. Any other table gets inserts, updates and deletes in place.
 *   <li>Type 3 columns get their previous values, and flagged rows get the ordering values of their deletes.
 * </ol>
 */
public final class MergeWriter {
    private static final Action[] OVERWRITING = {Action.UPDATE, Action.VERSION};

    private final Workspace workspace;
    private final Target target;
    private final Table table;
    private final ColumnMapping mapping;
    private final Inserter inserter;
    private final Lookups lookups;
    private final StoredRows stored;

    public MergeWriter(
            Workspace workspace,
            Target target,
            ColumnMapping mapping,
            Inserter inserter,
            Lookups lookups,
            Stamp stamp) {
        this.workspace = workspace;
        this.target = target;
        this.table = target.table();
        this.mapping = mapping;
        this.inserter = inserter;
        this.lookups = lookups;
        this.stored = new StoredRows(workspace.load(), target, mapping, stamp);
    }

    /**
     * Merges the accepted rows into the table.
     *
     * @param batchWins whether the batch has all that the source holds for its keys, and the table is to follow it. Each
     *     key's last row then wins even over a stored row that is newer
     */
    public WriteResult write(Stage stage, Extraction.Scope scope, Range range, boolean batchWins) {
        requireUniqueKeys();
        ColumnPolicies policies = new ColumnPolicies(target, mapping, range);
        LateRows lateRows = new LateRows(stored, policies, stage.accepted(), batchWins);
        ChangeSet changes = new ChangeSet(
                workspace,
                target,
                policies,
                new Classifier(stored, policies, lateRows, lookups).changes(stage.accepted()));
        if (table.isVersioned() && policies.changedAt().isPresent()) {
            new LateChangeCheck(workspace, stored, policies, stage.accepted(), changes, range instanceof Range.All)
                    .check(batchWins);
        }
        MissingKeys missing = new MissingKeys(stored, workspace::warn);
        if (table.has(WriteTrait.UPDATES_BY_KEY) && !target.startsEmpty()) {
            if (!table.write().within().isEmpty()) {
                missing.deleteWithinParents(stage);
            } else if (scope == Extraction.Scope.COMPLETE) {
                missing.handle(table.write().missing(), stage, changes);
            } else if (table.write().missing() == Write.Missing.UNSTATED && !table.has(SourceTrait.DELIVERIES)) {
                missing.warnOfFiltered(stage);
            }
        }
        long retimed;
        if (table.isVersioned()) {
            retimed = new VersionWriter(stored, inserter, policies, changes, lateRows).write();
            overwriteEveryVersion(policies, changes);
        } else {
            writeInPlace(policies, changes);
            retimed = storeLastChangedAt(policies, changes);
        }
        policies.attributes(Scd.WITH_PREVIOUS).forEach(column -> storePreviousValue(column, policies, changes));
        retimed += storeOrderOfDeletes(policies, changes);
        long lost = changes.count(Action.DELETE) + missing.deleted();
        boolean keepsDeleted = target.flagsDeletes() || table.isVersioned();
        return new WriteResult(
                changes.counts(stage.count(Verdict.ACCEPTED), missing.found()),
                changes.count(Action.INSERT) + changes.returns(),
                lost,
                // A delete that is undone within the batch removes nothing.
                lost > 0 && changes.severalPerKey()
                        ? OptionalLong.empty()
                        : OptionalLong.of(changes.count(Action.INSERT, Action.VERSION) - (keepsDeleted ? 0 : lost)),
                retimed > 0 || changes.include(OVERWRITING));
    }

    /** Fails on duplicate stored keys. An update would change all their rows, and the counts would multiply. */
    private void requireUniqueKeys() {
        KeyIntegrityCheck integrity =
                new KeyIntegrityCheck(workspace.load(), table, mapping.key(), target.flagsDeletes());
        if (!DefinitionChangeGuard.isKeyKnownUnique(target)) {
            integrity.findViolation().ifPresent(violation -> {
                throw new Failure(
                        ErrorCode.DUPLICATE_KEY,
                        "{} Correct them, or choose another key{}.",
                        violation,
                        safe(target.isMadeBySmelter() ? ", or rebuild the table" : ""));
            });
        }
        if (!target.startsEmpty()) {
            integrity.requireNoCollision();
        }
    }

    /** Applies the changes to a table with one row for each key. */
    private void writeInPlace(ColumnPolicies policies, ChangeSet changes) {
        if (changes.include(Action.INSERT)) {
            inserter.insert(new Relation(stored.session(), changes.with(Action.INSERT), mapping.writtenColumns()));
        }
        if (changes.include(Action.UPDATE)) {
            Map<String, String> assignments = copyAssignments(changes.updatedColumns());
            assignments.putAll(copyAssignments(policies.changedAt().stream().toList()));
            if (target.flagsDeletes()) {
                assignments.put(
                        stored.validity().names().isDeleted(), stored.dialect().truth(false));
            }
            stored.update(assignments, changes.lastOfEachKey(changes.with(Action.UPDATE)), ALWAYS);
        }
        if (changes.include(Action.DELETE)) {
            stored.delete(stored.hasKeyIn(changes.lastOfEachKey(changes.with(Action.UPDATE, Action.DELETE))
                    .select("*", "where " + Action.isAny(Action.DELETE))));
        }
    }

    /** Stores the {@code changed_at} of each key's last row, by which later loads tell which rows are late. */
    private long storeLastChangedAt(ColumnPolicies policies, ChangeSet changes) {
        List<Column> changedAt = policies.changedAt().stream().toList();
        if (changedAt.isEmpty() || !changes.include(Action.RETIME, Action.DELETE, Action.DELETE_ABSENT)) {
            return 0;
        }
        Query timed = DeleteReason.withEventTime(
                changes.with(Action.UPDATE, Action.RETIME, Action.DELETE, Action.DELETE_ABSENT));
        return stored.update(copyAssignments(changedAt), changes.lastOfEachKey(timed), stored.differIn(changedAt));
    }

    /** Writes each key's last values of its type 1 and type 3 columns to all its versions. */
    private void overwriteEveryVersion(ColumnPolicies policies, ChangeSet changes) {
        List<Column> columns = policies.attributes(Scd.OVERWRITTEN, Scd.WITH_PREVIOUS);
        if (!columns.isEmpty() && changes.include(OVERWRITING)) {
            stored.update(
                    copyAssignments(columns),
                    changes.lastOfEachKey(changes.with(OVERWRITING)),
                    stored.differIn(columns));
        }
    }

    private void storePreviousValue(Column column, ColumnPolicies policies, ChangeSet changes) {
        if (changes.include(OVERWRITING)) {
            Query changed = changes.with(OVERWRITING).select("*", "where " + policies.isChanged(column));
            stored.update(
                    Map.of(SystemColumns.previous(column.name()), policies.before(column)),
                    changes.lastOfEachKey(changed),
                    ALWAYS);
        }
    }

    private long storeOrderOfDeletes(ColumnPolicies policies, ChangeSet changes) {
        List<Column> columns = policies.takenFromDeletes();
        if (!target.flagsDeletes() || columns.isEmpty() || !changes.include(Action.DELETE, Action.DELETE_ABSENT)) {
            return 0;
        }
        return stored.update(
                copyAssignments(columns),
                changes.lastOfEachKey(DeleteReason.withEventTime(changes.with(Action.DELETE, Action.DELETE_ABSENT))),
                stored.isDeleted() + " and " + stored.differIn(columns));
    }
}
