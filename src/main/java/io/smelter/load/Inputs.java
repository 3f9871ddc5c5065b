package io.smelter.load;

import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.project.Project;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.FileSet;
import io.smelter.source.Range;
import io.smelter.sql.Hashes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Sums up all that a load depends on, so that {@code onlyChanged} can tell that it would do nothing new. */
final class Inputs {
    private Inputs() {}

    /** None, if the table reads something whose changes Smelter cannot see. */
    static Optional<String> hash(LoadContext context, Table table, ReadPlan plan, FileSet files, Past past) {
        Project project = context.binder().project();
        List<Table> seenThrough = Stream.concat(
                        Stream.of(table),
                        past.inputs().keySet().stream().filter(input -> input.write() instanceof Write.View))
                .toList();
        boolean opaque = !table.source().showsChanges()
                || table.write() instanceof Write.Script
                || seenThrough.stream()
                        .flatMap(each -> each.warehouseSql().stream())
                        .anyMatch(sql -> project.directory().readsBeyondProject(sql.text()));
        if (opaque || plan.range() instanceof Range.Between) {
            return Optional.empty();
        }
        Stream<String> params = table.params().stream()
                .map(use -> String.valueOf(context.binder().params().get(fold(use))));
        // A dimension's way of comparing decides the keys of its facts, even if none of its rows has changed.
        Stream<String> upstream = past.inputs().entrySet().stream()
                .map(input -> input.getValue().map(found -> found.lineage().changedIn())
                        + (input.getKey().dimension().isLoose() ? " loose" : ""));
        return Optional.of(
                Hashes.of(Stream.of(Stream.of(plan.logic(), table.definition(), files.summary()), params, upstream)
                        .flatMap(part -> part)
                        .collect(joining("\0"))));
    }
}
