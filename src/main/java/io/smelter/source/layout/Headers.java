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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Matches the headers of a load's files to the definition, and to each other. */
public final class Headers {
    private final List<String> loadedColumns;
    private final FileSet files;
    private final Rules rules;
    private final List<ColumnRule> declared;

    public Headers(Rules rules, List<String> loadedColumns, FileSet files) {
        this.rules = rules;
        this.loadedColumns = loadedColumns;
        this.files = files;
        this.declared =
                rules.columns().stream().filter(column -> !column.isFileName()).toList();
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
                .filter(name -> !name.equalsIgnoreCase(ColumnRule.FILE)));
    }

    /** Gives each column its name in today's source. A file from before a column was renamed has the table's name. */
    public Layout withPresentNames(Layout layout) {
        return layout.named(layout.names().stream()
                .map(name -> layout.indexOf(rules.sourceName(name)) < 0
                                && !rules.sourceName(name).equalsIgnoreCase(ColumnRule.FILE)
                        ? rules.sourceName(name)
                        : name)
                .toList());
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
                names.stream().filter(name -> !rules.isRetired(name)).forEach(name -> require(layout, data(name)));
            }
            layout.names().stream().filter(name -> !Names.contains(names, name)).forEach(names::add);
        }
        if (layouts.stream().allMatch(layout -> files.wasLoaded(layout.file().name()))) {
            known().stream().filter(name -> !Names.contains(names, name)).forEach(names::add);
        }
        return names.stream().allMatch(name -> Names.contains(required, name)) ? required : names;
    }

    private static void require(Layout layout, Message name) {
        if (layout.indexOf(name.text()) < 0) {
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
