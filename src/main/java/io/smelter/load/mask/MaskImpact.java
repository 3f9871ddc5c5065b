package io.smelter.load.mask;

import static io.smelter.sql.Names.fold;

import io.smelter.control.state.TableState;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.load.table.TargetSchemaPlanner;
import io.smelter.project.Check;
import io.smelter.project.Mask;
import io.smelter.project.SourceTrait;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.project.graph.ProjectAnalysis.ColumnLineage;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.sql.analysis.SourceColumn;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds the downstream tables that store or quote the values of some columns.
 *
 * <p>The tables are visited in load order. A stored column has the values if its lineage leads to a column that has
 * them, unless a mask of its own hides them. If a table reads such a column's table and the lineage is unknown, as for
 * a script or a retired column, it is assumed to have them.
 */
final class MaskImpact {
    private final Session session;
    private final Project project;
    private final TableStateBuffer stateBuffer;
    private final Set<SourceColumn> columns;
    private final Set<TableName> tables = new HashSet<>();
    private final List<Table> storingTables = new ArrayList<>();
    private final List<Table> quotingTables = new ArrayList<>();

    MaskImpact(Session session, Project project, TableStateBuffer stateBuffer, Collection<SourceColumn> origins) {
        this.session = session;
        this.project = project;
        this.stateBuffer = stateBuffer;
        this.columns = new HashSet<>(origins);
        origins.forEach(origin -> tables.add(origin.table()));
        project.tables().forEach(this::visit);
    }

    /** Gives the tables that store the values, scripts included. */
    List<Table> storingTables() {
        return storingTables;
    }

    /** Gives the tables whose rejects and messages may quote the values, as the error of a cast in a filter does. */
    List<Table> quotingTables() {
        return quotingTables;
    }

    private void visit(Table table) {
        boolean checksMayQuote = table.safeguards().checks().stream()
                .filter(check -> check.rule() instanceof Check.NoRows)
                .flatMap(check -> check.rule().userSql().stream())
                .flatMap(sql -> project.resolver().tablesIn(sql.text()).stream())
                .anyMatch(input -> tables.contains(input.name()));
        boolean reads = readsAny(table);
        if (reads) {
            follow(table);
        }
        if (reads || checksMayQuote) {
            quotingTables.add(table);
        }
    }

    /** Says whether a model reads an affected table. A lookup does not count, as it takes only a surrogate key. */
    private boolean readsAny(Table table) {
        return table.has(SourceTrait.IN_WAREHOUSE)
                && Stream.concat(
                                project
                                        .resolver()
                                        .tablesIn(table.source()
                                                .warehouseQuery()
                                                .orElseThrow()
                                                .text())
                                        .stream(),
                                table.dependsOn().stream()
                                        .flatMap(input -> project.resolver().find(input.name()).stream()))
                        .anyMatch(input -> tables.contains(input.name()));
    }

    /** Notes which of the model's columns have the values. */
    private void follow(Table model) {
        Optional<List<ColumnLineage>> lineage = project.analysis().lineage(model, this::storedColumns);
        Predicate<String> carriesValues = name -> lineage.stream()
                .flatMap(List::stream)
                .filter(output -> output.column().equalsIgnoreCase(name))
                .findFirst()
                .flatMap(ColumnLineage::sources)
                .map(sources -> sources.stream().anyMatch(this::hasValues))
                .orElse(true);
        boolean carriesAny = lineage.map(
                        outputs -> outputs.stream().map(ColumnLineage::column).anyMatch(carriesValues))
                .orElse(true);
        boolean isView = model.has(WriteTrait.VIRTUAL);
        List<String> affectedColumns = isView || isScript(model) ? List.of() : affectedColumns(model, carriesValues);
        affectedColumns.forEach(name -> columns.add(new SourceColumn(model.name(), name)));
        if (!affectedColumns.isEmpty() || isScript(model)) {
            storingTables.add(model);
        }
        if (!affectedColumns.isEmpty() || isScript(model) || (isView && carriesAny)) {
            tables.add(model.name());
        }
    }

    private boolean hasValues(SourceColumn source) {
        return columns.contains(source)
                || (tables.contains(source.table())
                        && project.resolver()
                                .find(source.table())
                                .filter(MaskImpact::isScript)
                                .isPresent());
    }

    /**
     * Lists the model's stored columns that have the values. In a table that the user made, only loaded columns count.
     */
    private List<String> affectedColumns(Table model, Predicate<String> carriesValues) {
        Optional<TableState> state = stateBuffer.stateOf(stateBuffer.recordedAs(model));
        if (state.isEmpty()) {
            return List.of();
        }
        TableState.Layout layout = state.get().layout();
        List<String> stored = state.get().madeBySmelter() ? storedColumns(model).orElse(List.of()) : layout.columns();
        return stored.stream()
                .filter(name -> {
                    String origin = Names.contains(layout.columns(), name)
                            ? name
                            : TargetSchemaPlanner.originOfPrevious(name, stored).orElse(name);
                    // A hash does not count as hiding: it was made of the old value, so no new row would match it.
                    boolean isHidden =
                            new Mask.Last4().toString().equals(layout.masks().get(fold(origin)));
                    return !isGenerated(model, origin)
                            && !isHidden
                            && carriesValues.test(model.rules().sourceName(origin));
                })
                .toList();
    }

    private boolean isGenerated(Table table, String column) {
        return StampColumns.include(column)
                || Names.contains(table.dimension().validity().names(), column)
                || column.equalsIgnoreCase(table.dimension().surrogateKey())
                || table.lookup(column).isPresent();
    }

    private Optional<List<String>> storedColumns(Table table) {
        return isScript(table)
                ? Optional.empty()
                : session.catalog()
                        .table(stateBuffer.recordedAs(table))
                        .filter(stored -> !stored.isView())
                        .map(stored -> Column.names(stored.columns()));
    }

    private static boolean isScript(Table table) {
        return table.has(WriteTrait.UNMANAGED);
    }
}
