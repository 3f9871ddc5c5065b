package io.smelter.load.plan;

import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.load.context.LoadContext;
import io.smelter.load.context.PreviousLoad;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.source.Range;
import io.smelter.source.store.FileSet;
import io.smelter.sql.Hashes;
import io.smelter.sql.analysis.Findings;
import java.util.Optional;
import java.util.stream.Stream;

/** Hashes all that a load depends on, so that {@code onlyChanged} can tell when the load would change nothing. */
public final class InputFingerprint {
    private InputFingerprint() {}

    /**
     * Says whether the same hash means the same rows. It does not if the SQL reads the clock, a file or a table outside
     * the project, or cannot be analysed. This parses the SQL, so callers should ask it last.
     */
    public static boolean determinesRows(Project project, Table table) {
        if (table.hooks().isAny()) {
            return false;
        }
        boolean hasSql =
                table.has(SourceTrait.IN_WAREHOUSE) || !table.conditions().isEmpty();
        if (!hasSql) {
            return true;
        }
        Findings findings = project.analysis().of(table).findings();
        // A header that reads the table itself sees other rows after each load.
        return findings.dependsOnMoreThanInputs().isEmpty()
                && !findings.tables().contains(table.name());
    }

    /** Gives the hash, or nothing if Smelter cannot tell whether the source has changed. */
    public static Optional<String> hash(
            LoadContext context, Table table, ReadPlan plan, FileSet files, PreviousLoad previousLoad) {
        if (!table.has(SourceTrait.SHOWS_CHANGES)
                || table.has(WriteTrait.UNMANAGED)
                || plan.range() instanceof Range.Between) {
            return Optional.empty();
        }
        Stream<String> params = table.params().stream()
                .map(use -> String.valueOf(context.binder().params().get(fold(use))));
        // A dimension's 'compare' decides the keys of its facts, even if none of its rows has changed.
        Stream<String> upstream = previousLoad.inputs().entrySet().stream()
                .map(input -> input.getValue().map(found -> found.lineage().changedIn())
                        + (input.getKey().dimension().isLoose() ? " loose" : ""));
        return Optional.of(Hashes.of(Stream.of(
                        Stream.of(LogicHash.identity(plan.logic()), table.definition(), files.summary()),
                        params,
                        upstream)
                .flatMap(part -> part)
                .collect(joining("\0"))));
    }
}
