package io.smelter.source.layout;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Message;
import io.smelter.project.ColumnRule;
import io.smelter.project.Rules;
import io.smelter.source.store.FileSet;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Matches the headers of a load's files to the definition, and to each other. */
public final class Headers {
    private final List<String> loadedColumns;
    private final FileSet files;
    private final Rules rules;
    private final List<ColumnRule> declared;
    private final List<String> folderColumns;
    private final Consumer<Message> warn;
    private final Set<String> earlierNames;
    private final Map<String, String> writtenNames = new HashMap<>();

    /** The {@code folderColumns} come from the files' paths, so no header needs to have them. */
    public Headers(
            Rules rules,
            List<String> loadedColumns,
            FileSet files,
            List<String> folderColumns,
            Consumer<Message> warn) {
        this.rules = rules;
        this.loadedColumns = loadedColumns;
        this.files = files;
        this.folderColumns = folderColumns;
        this.warn = warn;
        this.declared = rules.columns().stream()
                .filter(column -> isInFile(column.from()))
                .toList();
        this.earlierNames = new LinkedHashSet<>(loadedColumns);
    }

    private boolean isInFile(String name) {
        return !name.equalsIgnoreCase(ColumnRule.FILE) && !Names.contains(folderColumns, name);
    }

    public Headers withRules(Rules other) {
        return new Headers(other, loadedColumns, files, folderColumns, warn);
    }

    public Rules rules() {
        return rules;
    }

    /** Gives the names by which to find a header; for a file without one, its columns in order. */
    public List<String> expected() {
        return declared.isEmpty() ? known() : distinct(declared.stream().map(ColumnRule::from));
    }

    /** Gives every column that is declared or was loaded before, as the source calls it. */
    public List<String> known() {
        return distinct(Stream.concat(declared.stream().map(ColumnRule::name), loadedColumns.stream())
                .filter(name -> !rules.isRetired(name))
                .map(rules::sourceName)
                .filter(this::isInFile));
    }

    /** Gives each column its name in today's source. A file from before a column was renamed has the table's name. */
    public Layout withPresentNames(Layout found) {
        Layout layout = withEarlierNumbers(found);
        return layout.named(layout.names().stream()
                .map(name -> layout.indexOf(rules.sourceName(name)) < 0
                                && !rules.sourceName(name).equalsIgnoreCase(ColumnRule.FILE)
                        ? rules.sourceName(name)
                        : name)
                .toList());
    }

    /** Numbers names that differ only in letter case as an earlier file did, so that their order in a header does not matter. */
    private Layout withEarlierNumbers(Layout layout) {
        if (layout.names().equals(layout.writtenNames())) {
            return layout;
        }
        List<String> written = layout.writtenNames();
        List<String> names = new ArrayList<>(layout.names());
        for (List<Integer> alike : IntStream.range(0, written.size())
                .boxed()
                .collect(Collectors.groupingBy(i -> fold(written.get(i))))
                .values()) {
            List<String> numbered = alike.stream().map(layout.names()::get).toList();
            List<String> earlier = alike.stream()
                    .flatMap(i -> earlierNames.stream()
                            .filter(name -> name.startsWith(written.get(i)) && Names.contains(numbered, name))
                            .limit(1))
                    .toList();
            for (int i = 0; i < alike.size(); i++) {
                names.set(
                        alike.get(i), (distinct(earlier.stream()).size() == alike.size() ? earlier : numbered).get(i));
                if (alike.size() > 1) {
                    writtenNames.putIfAbsent(names.get(alike.get(i)), written.get(alike.get(i)));
                }
            }
        }
        earlierNames.addAll(names);
        return layout.named(names);
    }

    /** Gives, for each column whose name is repeated in a header, that name as it is written there. */
    public Map<String, String> writtenNames() {
        return writtenNames;
    }

    /** Gives the columns of all files. A later file may add one, but fails if it lacks one, which would turn null. */
    public List<String> columns(List<Layout> layouts) {
        List<String> required = distinct(declared.stream()
                .filter(column -> !rules.isRetired(column.name()))
                .map(ColumnRule::from));
        List<String> names = new ArrayList<>();
        for (Layout layout : layouts) {
            // A file that has been loaded is older than any column that it lacks.
            if (!files.wasLoaded(layout.file().name())) {
                required.forEach(name -> require(layout, safe(name)));
                names.stream()
                        .filter(name -> !rules.isRetired(name) && isInFile(name))
                        .forEach(name -> require(layout, data(name)));
            }
            layout.names().stream().filter(name -> !Names.contains(names, name)).forEach(names::add);
        }
        boolean allLoaded = layouts.stream()
                .allMatch(layout -> files.wasLoaded(layout.file().name()));
        known().stream()
                .filter(name -> !Names.contains(names, name))
                .filter(name -> allLoaded || layouts.stream().allMatch(layout -> layout.isEmptyColumn(name)))
                .forEach(names::add);
        warnOfLinesPassedOver(layouts);
        return names.stream().allMatch(name -> Names.contains(required, name)) ? required : names;
    }

    private void warnOfLinesPassedOver(List<Layout> layouts) {
        List<String> places = layouts.stream()
                .flatMap(layout -> layout.surroundings().passedOver().stream()
                        .map(line -> layout.file().name() + ":" + line))
                .toList();
        if (!places.isEmpty()) {
            warn.accept(Message.of(
                    "Lines above the header that are as wide as a row were taken for notes, and passed over ({}): {}.",
                    places.size(),
                    safe(Names.abridge(places))));
        }
    }

    private static void require(Layout layout, Message name) {
        if (layout.indexOf(name.text()) < 0 && !layout.isEmptyColumn(name.text())) {
            throw layout.file()
                    .failure(
                            layout.headerLine(),
                            ErrorCode.COLUMN_MISSING,
                            "The header has no column '{}'; it has {}. Correct the file or 'columns'. If the column was"
                                    + " renamed, map it with 'from'; if it is gone, list it under 'retired'.",
                            name,
                            Names.abridgeQuoted(layout.names()));
        }
    }

    private static List<String> distinct(Stream<String> names) {
        Set<String> seen = new HashSet<>();
        return names.filter(name -> seen.add(fold(name))).toList();
    }
}
