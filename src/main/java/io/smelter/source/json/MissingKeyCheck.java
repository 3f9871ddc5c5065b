package io.smelter.source.json;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.ColumnRule;
import io.smelter.project.Extract;
import io.smelter.project.Rules;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.sql.Names;
import io.smelter.warehouse.Query;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells an optional key that records leave out from one that was renamed or dropped, whose stored values would turn null.
 *
 * <p>Only a key whose column holds values can be lost. The load fails in three cases:
 *
 * <ul>
 *   <li>The read is complete, and no record has the key.
 *   <li>No record has the key, and some record has a key that no earlier load saw.
 *   <li>Such a new key replaces it within the batch: each row has just one of the two, or no file has both.
 * </ul>
 */
final class MissingKeyCheck {
    /** Past so many keys, an object's keys are data, and a new one means nothing. */
    private static final int MAX_KEYS = 2 * Limits.COLUMNS;

    private final ReadRequest request;
    private final Table table;
    private final Rules rules;
    private final Workspace workspace;
    private final List<String> known;
    private final List<DataFile> files;
    private final Flattening flattening;
    private final @Nullable Set<Integer> seenBefore;
    private final Set<String> seen = new HashSet<>();
    private Set<String> lastKeys = Set.of();

    /** @param known the source's names for the columns that are declared or were loaded */
    MissingKeyCheck(
            ReadRequest request, List<String> known, List<DataFile> files, Flattening flattening, Workspace workspace) {
        this.files = files;
        this.flattening = flattening;
        this.request = request;
        this.table = request.table();
        this.rules = flattening.rules();
        this.workspace = workspace;
        this.known = known;
        this.seenBefore = workspace.observations().before().jsonKeys();
    }

    /** Notes one row's keys, which are in lower case. */
    @SuppressWarnings("ReferenceEquality")
    void noteKeys(Set<String> keys) {
        // Rows with the same keys share one set.
        if (keys == lastKeys) {
            return;
        }
        lastKeys = keys;
        if (seen.size() < MAX_KEYS) {
            seen.addAll(keys);
        } else {
            known.stream().map(Names::fold).filter(keys::contains).forEach(seen::add);
        }
    }

    /**
     * Fails if a key is lost, and else remembers the batch's keys.
     *
     * @param columns the keys that are loaded
     */
    void check(List<String> columns) {
        columns.forEach(name -> seen.add(fold(name)));
        List<String> added =
                seen.stream().filter(key -> isNew(key, columns)).sorted().toList();
        Set<String> replaced = added.isEmpty() || request.loadedColumns().isEmpty() ? Set.of() : replaced(added);
        boolean absenceIsLoss = isComplete() || !added.isEmpty();
        List<String> expected = Stream.concat(
                        rules.columns().stream().map(ColumnRule::name), request.loadedColumns().stream())
                .filter(column -> !rules.isRetired(column) && Names.contains(known, rules.sourceName(column)))
                .distinct()
                .toList();
        List<String> lost = expected.stream()
                .filter(column -> replaced.contains(keyOf(column)) || (absenceIsLoss && !seen.contains(keyOf(column))))
                .filter(this::holdsValues)
                .toList();
        if (!lost.isEmpty()) {
            throw failure(lost, added);
        }
        expected.stream()
                .filter(column -> !seen.contains(keyOf(column)))
                .forEach(column ->
                        workspace.observations().noteAbsentKey(column, () -> failure(List.of(column), added)));

        Set<Integer> all = new TreeSet<>(flattening.findings().hashes());
        seen.stream().limit(Math.max(0, MAX_KEYS - all.size())).forEach(key -> all.add(key.hashCode()));
        workspace.observations().noteJsonKeys(all);
    }

    private Failure failure(List<String> lost, List<String> added) {
        return new Failure(
                ErrorCode.COLUMN_MISSING,
                "A key that held values is gone from the records: {}.{} If it was renamed, map it with 'from'; if it is gone"
                        + " or optional, add retired: {}.",
                safe(Names.abridgeQuoted(lost.stream().map(rules::sourceName).toList())),
                added.isEmpty() ? Message.EMPTY : Message.of(" They now have {}.", Names.abridgeQuoted(added)),
                safe(lost));
    }

    private String keyOf(String column) {
        return fold(rules.sourceName(column));
    }

    /**
     * Says whether no earlier load saw the key. If their keys were not recorded, the table's columns stand in for them.
     * That fails under a mask, where undeclared keys get no column, so there no key counts as new.
     */
    private boolean isNew(String key, List<String> columns) {
        if (Names.contains(known, key) || rules.isRetired(key)) {
            return false;
        }
        return (seenBefore != null && seenBefore.size() < MAX_KEYS)
                ? !seenBefore.contains(key.hashCode())
                : rules.masks().isEmpty() && Names.contains(columns, key);
    }

    private boolean isComplete() {
        if (request.range() instanceof Range.None) {
            return table.source() instanceof Source.File && table.extract() instanceof Extract.Everything;
        }
        return table.isEmptiedEachLoad()
                || (request.range() instanceof Range.All && !(table.extract() instanceof Extract.NewFiles));
    }

    /** Finds the keys that a new one replaces. It reads the files again, which only a batch with a new key pays for. */
    private Set<String> replaced(List<String> added) {
        Set<String> old = known.stream().map(Names::fold).filter(seen::contains).collect(Collectors.toSet());
        Map<String, Set<String>> byRow = new HashMap<>();
        Map<String, Set<String>> byFile = new HashMap<>();
        for (String key : added) {
            byRow.put(key, new HashSet<>(old));
            // The pages of an API end at arbitrary records, so only real files are compared.
            byFile.put(key, new HashSet<>(table.source() instanceof Source.File ? old : Set.of()));
        }
        for (DataFile file : files) {
            Set<String> inFile = new HashSet<>();
            Consumer<Set<String>> compare = keys -> {
                byRow.forEach(
                        (key, candidates) -> candidates.removeIf(other -> keys.contains(other) == keys.contains(key)));
                keys.stream().filter(seen::contains).forEach(inFile::add);
            };
            flattening.rows(file, compare).forEach(workspace.load(), row -> {});
            byFile.forEach(
                    (key, candidates) -> candidates.removeIf(other -> inFile.contains(other) && inFile.contains(key)));
        }
        return Stream.concat(byRow.values().stream(), byFile.values().stream())
                .flatMap(Set::stream)
                .collect(Collectors.toSet());
    }

    private boolean holdsValues(String column) {
        Optional<ColumnRule> rule = rules.column(column);
        // A table that is recreated simply drops an undeclared column that its source has lost.
        if (table.write() instanceof Write.Recreate && rule.isEmpty()) {
            return false;
        }
        // If a column is not stored or has a default, the table cannot show whether its key ever came.
        if (rule.filter(stated -> !stated.store() || stated.typeOptions().defaultText() != null)
                .isPresent()) {
            return seenBefore != null && seenBefore.contains(keyOf(column).hashCode());
        }
        // The members for unknown and corrupt keys have values of Smelter's own.
        String surrogateKey = table.dimension().surrogateKey();
        return workspace
                .load()
                .catalog()
                .table(table.target())
                .flatMap(stored -> stored.column(column)
                        .map(found -> found.quoted() + " is not null"
                                + Optional.ofNullable(surrogateKey)
                                        .flatMap(stored::column)
                                        .map(key -> " and " + key.quoted() + " >= 0")
                                        .orElse("")))
                .filter(condition -> workspace
                        .load()
                        .exists(Query.allOf(table.target().quoted()).select("1 as one", "where " + condition)))
                .isPresent();
    }
}
