package io.smelter.load.plan;

import io.smelter.control.state.TableState;
import io.smelter.load.context.PreviousLoad;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.graph.Project;
import io.smelter.project.graph.ProjectAnalysis.TableAnalysis;
import io.smelter.sql.TableName;
import io.smelter.sql.analysis.Derivation;
import io.smelter.sql.analysis.Findings;
import io.smelter.sql.analysis.SourceColumn;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Decides whether a model whose cursor is {@code _load_id} may read only the rows with a newer {@code _load_id}.
 *
 * <p>That equals a full read if every changed row of the result has a newer id, and no row has left the result. What
 * must be proved depends on what has happened upstream:
 *
 * <ul>
 *   <li>After inserts, each result row must come from one upstream row or one group, and carry that row's id or the
 *       group's highest.
 *   <li>After updates, the filters and the key must also use only columns that an update cannot change.
 *   <li>After deletes nothing can be proved, since a deleted row leaves no id.
 * </ul>
 */
record LoadIdCursorCheck(Table model, TableAnalysis analysis, Table upstream) {

    /** Says why the model has to read everything. It is empty if the cursor is proved to miss nothing. */
    static Optional<String> reasonToReadAll(Project project, Table model, PreviousLoad previousLoad) {
        TableAnalysis analysis = project.analysis().of(model);
        Findings findings = analysis.findings();
        Optional<String> unproved = findings.dependsOnMoreThanInputs();
        if (unproved.isPresent()) {
            return unproved.map(reason -> "its SQL " + reason);
        }
        // A valid project's model reads just one table. Its header may read others.
        Table upstream = project.resolver()
                .tablesIn(model.source().warehouseQuery().orElseThrow().text())
                .get(0);
        for (TableName name : findings.tables()) {
            Table input = project.resolver().find(name).orElseThrow();
            Optional<TableState.ChangeMarkers> lineage = previousLoad.of(input).map(TableState::lineage);
            if (lineage.isEmpty()) {
                return Optional.of("its SQL reads " + name + ", whose changes are not on record");
            } else if (lineage.get().changedIn() > previousLoad.lastLoadId()) {
                Optional<String> reason = name.equals(upstream.name())
                        ? new LoadIdCursorCheck(model, analysis, upstream)
                                .missedChange(lineage.get(), previousLoad.lastLoadId())
                        : Optional.of(name + ", which its header reads, has changed");
                if (reason.isPresent()) {
                    return reason;
                }
            }
        }
        return Optional.empty();
    }

    /** Describes an upstream change since the given load that the cursor could miss. */
    private Optional<String> missedChange(TableState.ChangeMarkers lineage, long since) {
        if (lineage.removedIn() > since) {
            return Optional.of(upstream.name() + " has had rows removed or columns changed");
        }
        return unsafeAfterInserts()
                .map(reason -> upstream.name() + " has changed, and " + reason)
                .or(() -> lineage.updatedIn() > since
                        ? unsafeAfterUpdates().map(reason -> upstream.name() + " has had rows updated, " + reason)
                        : Optional.empty());
    }

    private Optional<String> unsafeAfterInserts() {
        Findings findings = analysis.findings();
        Optional<String> dependence = findings.groupsDependOnEachOther();
        if (dependence.isPresent()) {
            return dependence.map(reason -> "the query's rows depend on each other: it " + reason);
        } else if (!analysis.rows().column(StampColumns.LOAD_ID).isHighestOf(upstreamColumn(StampColumns.LOAD_ID))) {
            return Optional.of("the query's _load_id is not that table's own, or a group's highest");
        } else if (findings.rowFilters().isAggregated() || key().isAggregated()) {
            return Optional.of("the query's key or a filter depends on a whole group of rows");
        }
        // A new row that is filtered deletes its key, and a deleted key forgets how recent its last row was.
        boolean deletesByOneRow = isOrdered()
                ? model.write().deletedWhen() != null
                : deletesMissing() && model.rules().where() != null;
        return deletesByOneRow && mayRepeatKeys()
                ? Optional.of("which of a key's rows counts depends on the earlier ones")
                : Optional.empty();
    }

    private Optional<String> unsafeAfterUpdates() {
        if (!isImmutable(analysis.findings().rowFilters())) {
            return Optional.of("which may have left the query's result");
        } else if (model.rules().key().isEmpty() || !isImmutable(key())) {
            return Optional.of("which may have another key now");
        }
        // Only a complete read lets a row with an earlier time win, or an earlier row stand in for a filtered one.
        return (isOrdered() && deletesMissing())
                        || (mayRepeatKeys() && !model.conditions().isEmpty())
                ? Optional.of("which may change which of a key's rows counts")
                : Optional.empty();
    }

    private Derivation key() {
        return Derivation.from(keyColumns());
    }

    private List<Derivation> keyColumns() {
        return model.rules().key().stream().map(analysis.rows()::column).toList();
    }

    /** Says whether no update upstream can change the value. */
    private boolean isImmutable(Derivation value) {
        Set<SourceColumn> immutable = Stream.concat(
                        upstream.rules().key().stream(),
                        Stream.ofNullable(upstream.dimension().surrogateKey()))
                .map(this::upstreamColumn)
                .collect(Collectors.toSet());
        return value.isExact() && immutable.containsAll(value.columns());
    }

    /** Says whether several upstream rows may have the same key in the model. */
    private boolean mayRepeatKeys() {
        List<String> unique =
                upstream.isVersioned() ? List.of() : upstream.rules().key();
        String surrogateKey = upstream.dimension().surrogateKey();
        return (unique.isEmpty() || !unique.stream().allMatch(this::isInKey))
                && (surrogateKey == null || !isInKey(surrogateKey));
    }

    private boolean isInKey(String column) {
        return keyColumns().stream()
                .anyMatch(value -> !value.isAggregated() && value.isHighestOf(upstreamColumn(column)));
    }

    private boolean isOrdered() {
        return model.rules().latestBy() != null || model.dimension().changedAt() != null;
    }

    private boolean deletesMissing() {
        return model.write().missing() == Write.Missing.DELETE;
    }

    private SourceColumn upstreamColumn(String name) {
        return new SourceColumn(upstream.name(), name);
    }
}
