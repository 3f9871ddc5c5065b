package io.smelter.project.validate;

import io.smelter.project.ColumnRule;
import io.smelter.project.Extract;
import io.smelter.project.Mask;
import io.smelter.project.Members;
import io.smelter.project.Rules;
import io.smelter.project.Scd;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.UrlTemplate;
import io.smelter.project.Write;
import io.smelter.project.graph.Project;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Engine;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Reports the keys of one definition that cannot be combined, especially those that would lose or duplicate rows. */
public record TableValidator(Table table, Setting root) {

    public void report() {
        checkGeneral();
        checkPushAndUrl();
        checkExtract();
        checkWrite();
        checkDimension();
        checkConventions();
        checkWithin();
        checkMasks();
        table.storage().distribution().conflictWith(table).ifPresent(root.get("distribute_by")::problem);
    }

    private void checkGeneral() {
        Rules rules = table.rules();
        boolean isSql = table.write() instanceof Write.View || table.write() instanceof Write.Script;
        reportIf(
                isSql && !(table.source() instanceof Source.Model),
                "write",
                "'write: " + table.write().mode() + "' is for SQL files. Use replace to bring data from outside.");
        reportIf(
                table.target().schema().equalsIgnoreCase(Project.CONTROL_SCHEMA),
                "target",
                "The schema etl holds Smelter's control tables. Choose another target.");
        reportIf(
                table.write() instanceof Write.Script script
                        && script.produces().isEmpty()
                        && root.get("checks").isPresent(),
                "checks",
                "Checks look at the first table in 'produces'. Add it.");
        reportIf(
                rules.latestBy() != null && rules.key().isEmpty(),
                "latest_by",
                "'latest_by' picks among the rows of one key. Add key: [column].");
        reportIf(
                !(table.source() instanceof Source.Files)
                        && rules.columns().stream().anyMatch(ColumnRule::isFileName),
                "columns",
                "Only rows from files have a _file. Remove 'from: _file'.");
        reportIf(
                table.source() instanceof Source.Calendar
                        && (root.get("key").isPresent()
                                || root.get("surrogate_key").isPresent()
                                || !table.isEmptiedEachLoad()),
                "source",
                "A calendar has its own keys, and is replaced. Remove 'key', 'surrogate_key' and 'write'.");
        List<String> needed = new ArrayList<>(rules.key());
        if (table.write() instanceof Write.Merge) {
            Stream.of(rules.latestBy(), table.dimension().changedAt())
                    .filter(Objects::nonNull)
                    .forEach(needed::add);
        } else if (table.write() instanceof Write.Window && table.extract() instanceof Extract.Cursor cursor) {
            needed.add(cursor.column());
        }
        for (String column : needed) {
            reportIf(
                    !rules.isStored(column),
                    "columns",
                    "Later loads compare the stored '" + column + "'. Remove its 'store: false'.");
            reportIf(
                    rules.isRetired(column),
                    "retired",
                    "Every load needs '" + column + "'. Map its new name with 'from' instead.");
        }
    }

    private void checkPushAndUrl() {
        if (table.source() instanceof Source.Push) {
            reportIf(
                    !root.get("write").isPresent(),
                    "source",
                    "Say what a push does to the rows that are there. Add write: append, merge or replace.");
            reportIf(root.get("extract").isPresent(), "extract", "All of a push is read. Remove 'extract'.");
            reportIf(
                    table.write() instanceof Write.Merge merge
                            && merge.missing() == Write.Missing.DELETE
                            && merge.within().isEmpty(),
                    "missing",
                    "A push is never all the rows, so no key can be known to be missing. Use 'deleted_when', or write: replace.");
        } else if (table.source() instanceof Source.Url source) {
            reportIf(
                    source.placeholders().anyMatch(UrlTemplate.Placeholder::isWatermark)
                            && !(table.extract() instanceof Extract.Cursor cursor
                                    && table.rules()
                                            .column(cursor.column())
                                            .map(ColumnRule::type)
                                            .isPresent()),
                    "source",
                    "{watermark} needs a cursor whose type is known. Add extract: {cursor: column}, and its type under 'columns'.");
        }
    }

    private void checkExtract() {
        Extract extract = table.extract();
        Write write = table.write();
        if (extract instanceof Extract.Cursor cursor) {
            boolean keyedAppend = write instanceof Write.Append && !table.isKeylessAppend();
            reportIf(
                    !(write instanceof Write.Merge || write instanceof Write.Window || keyedAppend),
                    "extract",
                    "A cursor reads only recent rows, and some of them again, so "
                            + (table.isEmptiedEachLoad()
                                    ? "replacing the table would lose rows"
                                    : "an append would repeat rows")
                            + ". Use write: merge or append with a key, or write: window.");
            reportIf(
                    cursor.isLoadId()
                            && (write instanceof Write.Window
                                    || cursor.lookback() != null
                                    || !(table.source() instanceof Source.Model)),
                    "extract",
                    "_load_id is an exact cursor for a model that merges or appends. Use it with no lookback and no window, or choose another column.");
            reportIf(
                    table.source() instanceof Source.Database
                            && table.rules()
                                    .column(cursor.column())
                                    .filter(ColumnRule::rewrites)
                                    .isPresent(),
                    "columns",
                    "The database filters by '" + cursor.column()
                            + "' before any rule changes it. Move its rules into a query.");
        } else if (extract instanceof Extract.ChangeFeed) {
            reportIf(
                    !(table.source() instanceof Source.Database database
                            && !database.isQuery()
                            && database.connection().engine() == Engine.SQLSERVER),
                    "extract",
                    "CDC and change tracking read one table of a SQL Server. Use source: {connection: C, table: T} with a jdbc:sqlserver: URL.");
            reportIf(
                    !(write instanceof Write.Merge),
                    "extract",
                    "Changes update and delete rows, which only a merge can follow. Use write: merge, with a key.");
        } else if (extract instanceof Extract.NewFiles) {
            reportIf(
                    !(table.source() instanceof Source.File),
                    "extract",
                    "'new_files' is for file sources. Use a cursor.");
            reportIf(
                    !(write instanceof Write.Merge || write instanceof Write.Append),
                    "extract",
                    "'new_files' reads each file once, so replacing would lose the earlier files' rows. Use write: append or merge.");
            reportIf(
                    write instanceof Write.Merge merge
                            && merge.missing() == Write.Missing.DELETE
                            && merge.within().isEmpty(),
                    "missing",
                    "New files are never all the rows, so no key can be known to be missing. Remove 'extract' to read all files, or use 'deleted_when'.");
        }
    }

    private void checkWrite() {
        Write write = table.write();
        reportIf(
                write instanceof Write.Merge && table.rules().key().isEmpty(),
                "write",
                "A merge matches rows by their key. Add key: [column].");
        reportIf(
                write instanceof Write.Merge merge && merge.flagsDeletes() && !merge.mayDelete(table.extract()),
                "deletes",
                "Nothing here deletes a row. Add 'missing: delete' or 'deleted_when', or remove 'deletes'.");
        reportIf(
                write instanceof Write.Window && !(table.extract() instanceof Extract.Cursor),
                "write",
                "A window is a range of a cursor. Add extract: {cursor: column}.");
        reportIf(
                write instanceof Write.Window
                        && !table.safeguards().maxRejects().allowsNone(),
                "max_rejects",
                "A window deletes its stored rows, so a rejected row would be lost. Remove 'max_rejects', or use write: merge.");
        for (String key : List.of("changed_files", "same_content")) {
            reportIf(
                    root.get(key).isPresent() && !(table.isKeylessAppend() && table.source() instanceof Source.File),
                    key,
                    "'" + key
                            + "' is for appending files with no key; with a key, that decides which rows are new. Remove it.");
        }
    }

    private void checkDimension() {
        Rules rules = table.rules();
        String surrogateKey = table.dimension().surrogateKey();
        reportIf(
                surrogateKey != null && rules.key().isEmpty(),
                "surrogate_key",
                "A surrogate key needs a natural key. Add key: [column].");
        reportIf(
                surrogateKey == null && root.get("compare").isPresent(),
                "compare",
                "'compare' says how a dimension's key is matched. Add 'surrogate_key', or remove it.");
        reportIf(
                table.dimension().isLoose() && rules.masks().keySet().stream().anyMatch(rules::isKey),
                "compare",
                "A key is masked before it is compared, so it cannot be compared loosely. Use 'trim' and 'case' on its column instead.");
        reportIf(
                table.dimension().skipsLateChanges()
                        && !(table.isVersioned() && table.dimension().changedAt() != null),
                "late_changes",
                "'late_changes' is for versions (scd: 2) that start at 'changed_at'. Remove it.");
        reportIf(
                surrogateKey != null && rules.isKey(surrogateKey),
                "surrogate_key",
                "Smelter makes the surrogate key's values. Give it a name that is not in 'key'.");
        reportIf(
                table.lookups().stream().anyMatch(lookup -> lookup.scd() != null)
                        && !(table.write() instanceof Write.Merge),
                "lookups",
                "'scd' says what a merge does with a change. Add write: merge and a key.");
        for (ColumnRule column : rules.columns()) {
            reportIf(
                    table.lookup(column.name()).isPresent(),
                    "columns",
                    "'" + column.name()
                            + "' is made by a lookup, not read from the source. Take it out of 'columns'; its 'scd' goes under the lookup.");
            if (column.scd() != null) {
                reportIf(
                        !(table.write() instanceof Write.Merge),
                        "columns",
                        "'scd' says what a merge does with a change of '" + column.name()
                                + "'. Add write: merge and a key.");
                reportIf(
                        rules.isKey(column.name())
                                || column.name()
                                        .equalsIgnoreCase(table.dimension().changedAt())
                                || !column.store(),
                        "columns",
                        "'" + column.name() + "' is never compared, so it has no changes to keep. Remove its 'scd'.");
            }
        }
        reportIf(
                table.dimension().changedAt() != null
                        && rules.isKey(table.dimension().changedAt()),
                "changed_at",
                "With 'changed_at' in the key, every change would be a new member. Take it out of 'key'.");
    }

    private void checkConventions() {
        Members members = table.dimension().members();
        reportIf(
                table.dimension().surrogateKey() == null && root.get("members").isPresent(),
                "members",
                "'members' gives the surrogate keys of a dimension's placeholders. Add 'surrogate_key', or remove it.");
        reportIf(
                members.keys().stream().distinct().count() < members.keys().size(),
                "members",
                "The two members need different keys. Set both, as in members: {unknown: -2, corrupt: null}.");
        reportIf(
                table.isEmptiedEachLoad() && members.keys().stream().anyMatch(key -> key > 0),
                "members",
                "A replaced table's keys start at 1, so a member needs 0 or less.");
        reportIf(
                root.get("system_columns").isPresent() && !table.isVersioned() && !table.flagsDeletes(),
                "system_columns",
                "The table has neither versions nor flagged deletes, so it has no such columns. Add scd: 2, or remove 'system_columns'.");
    }

    private void checkWithin() {
        List<String> parent = table.write().within();
        if (parent.isEmpty()) {
            return;
        }
        reportIf(
                table.write().missing() != Write.Missing.DELETE,
                "within",
                "'within' says where keys are missing. Add missing: delete.");
        reportIf(
                table.extract().watermarkOf().isPresent(),
                "extract",
                "With 'within', a batch must have all the rows of each parent in it, and a cursor or a change feed reads single rows. Remove 'extract', and have the query pick whole parents.");
        reportIf(
                table.rules().latestBy() != null || table.dimension().changedAt() != null,
                "within",
                "With 'within', a parent's latest delivery wins whole, so no row can be ordered by a time of its own. Remove 'latest_by' and 'changed_at'.");
        for (String column : parent) {
            reportIf(
                    !table.rules().isStored(column)
                            || table.rules().isRetired(column)
                            || (!table.rules().isKey(column) && table.scd(column) == Scd.FIXED),
                    "within",
                    "Stored rows are found by their '" + column + "', so it has to be stored and kept up to date.");
            reportIf(
                    table.rules()
                            .column(column)
                            .map(ColumnRule::mask)
                            .filter(mask -> !(mask instanceof Mask.Hash))
                            .isPresent(),
                    "within",
                    "That mask would make different parents the same. Use mask: hash for '" + column + "'.");
        }
    }

    private void checkMasks() {
        Rules rules = table.rules();
        if (rules.masks().isEmpty()) {
            return;
        }
        MaskedPaths.of(table).exposure().ifPresent(root.get("columns")::problem);
        String cursor = table.extract() instanceof Extract.Cursor by && !by.isLoadId() ? by.column() : null;
        List<String> ordering = Stream.of(
                        cursor, rules.latestBy(), table.dimension().changedAt())
                .filter(Objects::nonNull)
                .toList();
        for (String name :
                Stream.concat(rules.key().stream(), ordering.stream()).toList()) {
            Optional<Mask> mask = rules.column(name).map(ColumnRule::mask);
            reportIf(
                    rules.column(name).isEmpty(),
                    "columns",
                    "A table with a mask loads only its declared columns. Declare '" + name + "'.");
            reportIf(
                    mask.isPresent() && ordering.contains(name),
                    "columns",
                    "'" + name + "' orders the rows, which a masked value cannot. Remove its mask.");
            reportIf(
                    mask.filter(kind -> !(kind instanceof Mask.Hash)).isPresent() && rules.isKey(name),
                    "columns",
                    "That mask would make different keys the same. Use mask: hash for '" + name + "'.");
        }
    }

    private void reportIf(boolean isInvalid, String key, String message) {
        if (isInvalid) {
            root.get(key).problem(message);
        }
    }
}
