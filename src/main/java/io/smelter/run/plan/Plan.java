package io.smelter.run.plan;

import static java.util.Objects.requireNonNull;

import io.smelter.control.RunRequest;
import io.smelter.control.Unit;
import io.smelter.control.state.Watermark;
import io.smelter.error.RequestException;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.load.plan.ReadPlan;
import io.smelter.project.Param;
import io.smelter.project.Schedule;
import io.smelter.project.Settings;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Graph;
import io.smelter.project.graph.Project;
import io.smelter.source.store.FileSet;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a request would run: a function of the project, the request and the time alone.
 *
 * @param request with the value of every param that has one
 * @param tables in the order of their steps
 */
public record Plan(
        Project project, RunRequest request, List<Table> tables, List<Unit> units, Map<TableName, String> reasons) {

    /**
     * Plans a request.
     *
     * @throws RequestException if it names something unknown, or lacks a param
     */
    public static Plan of(Project project, RunRequest request, Instant now) {
        return of(project, request, now.atZone(ZoneOffset.UTC));
    }

    /** Plans a schedule's firing. Its {@code today} is that of its own time zone. */
    public static Plan of(Project project, Schedule schedule, Instant firing) {
        return of(
                project,
                RunRequest.of(schedule),
                firing.atZone(schedule.timing().zone()));
    }

    private static Plan of(Project project, RunRequest request, ZonedDateTime now) {
        Map<TableName, String> reasons = Selection.of(project, request);
        List<List<Table>> selected = project.graph().units().stream()
                .filter(unit -> reasons.containsKey(unit.get(0).name()))
                .toList();
        List<Table> tables = selected.stream().flatMap(List::stream).toList();
        Map<TableName, Integer> stepOf = new HashMap<>();
        tables.forEach(table -> stepOf.put(table.name(), stepOf.size()));
        RunRequest resolved = request.with()
                .params(params(project.settings(), request, tables, now))
                .rebuild(RunRequestValidator.rebuilt(project, request))
                .build();
        RunRequestValidator.check(project, resolved, tables);
        // A dry run is one transaction, so that each table sees what those before it would have written.
        // So is a run that restarts keys, or a failure would leave facts pointing at other members.
        boolean asOne =
                (request.dryRun() && !tables.isEmpty()) || RunRequestValidator.restartsKeysInUse(project, resolved);
        List<List<Table>> together = asOne ? List.of(tables) : selected;
        List<Unit> units = together.stream()
                .map(unit -> unit(unit, project.graph(), stepOf, request.dryRun()))
                .toList();
        return new Plan(project, resolved, tables, longestChainFirst(units), reasons);
    }

    /**
     * Sorts the units for the workers, longest chain of dependents first. Each still follows those that it waits for.
     */
    private static List<Unit> longestChainFirst(List<Unit> units) {
        Map<Integer, Integer> chainAfterStep = new HashMap<>();
        ToIntFunction<Unit> chain = unit -> 1
                + unit.steps().stream()
                        .mapToInt(step -> chainAfterStep.getOrDefault(step, 0))
                        .max()
                        .orElse(0);
        for (int i = units.size() - 1; i >= 0; i--) {
            int length = chain.applyAsInt(units.get(i));
            units.get(i).after().forEach(step -> chainAfterStep.merge(step, length, Math::max));
        }
        return units.stream().sorted(Comparator.comparingInt(chain).reversed()).toList();
    }

    /** Gives the tables that {@code rebuild} applies to: the selection itself, and never its upstream or downstream. */
    public static List<String> toRebuild(boolean rebuild, List<String> selection) {
        if (rebuild && selection.isEmpty()) {
            throw RequestException.invalid(
                    "A rebuild drops tables with their history, so each must be named, as in gold.dim_customers.");
        }
        return rebuild ? selection : List.of();
    }

    private static Unit unit(List<Table> members, Graph graph, Map<TableName, Integer> stepOf, boolean dryRun) {
        List<Integer> steps = members.stream()
                .map(table -> requireNonNull(stepOf.get(table.name())))
                .toList();
        List<Table> inputs =
                members.stream().flatMap(table -> graph.inputs(table).stream()).toList();
        List<Integer> after = inputs.stream()
                .flatMap(input -> Stream.ofNullable(stepOf.get(input.name())))
                .filter(step -> !steps.contains(step))
                .distinct()
                .toList();
        Map<String, Integer> connections = new TreeMap<>();
        for (Table table : members) {
            table.source()
                    .sharedConnection()
                    .ifPresent(connection -> connections.put(connection.name(), connection.maxParallel()));
        }
        boolean repeatable = dryRun || !members.get(0).has(WriteTrait.UNMANAGED);
        return new Unit(steps, after, locks(members), locks(inputs), connections, repeatable);
    }

    private static Set<String> locks(List<Table> tables) {
        return tables.stream()
                .flatMap(table ->
                        Stream.concat(Stream.of(table.target(), table.renamedFrom()), table.outputs().stream()))
                .filter(Objects::nonNull)
                .map(TableName::key)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Map<String, String> params(
            Settings settings, RunRequest request, List<Table> tables, ZonedDateTime now) {
        Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Param param : settings.params()) {
            Optional.ofNullable(param.defaultText())
                    .ifPresent(text ->
                            values.put(param.name(), param.value(text, now).toString()));
        }
        request.params().forEach((name, text) -> {
            Param param = settings.param(name)
                    .orElseThrow(() -> RequestException.invalid("Unknown param '" + name
                            + "'. Params are declared in smelter.yaml." + Names.hint(name, settings.paramNames())));
            try {
                values.put(param.name(), param.value(text, now).toString());
            } catch (IllegalArgumentException e) {
                throw RequestException.invalid("The param " + param.name() + " has a wrong value: " + e.getMessage());
            }
        });
        for (Table table : tables) {
            table.params().stream()
                    .filter(use -> settings.param(use).isPresent() && !values.containsKey(use))
                    .findFirst()
                    .ifPresent(use -> {
                        throw RequestException.invalid(
                                table.name() + " needs the param " + use + ", which has no default. Give it a value.");
                    });
        }
        return values;
    }

    /** Explains each step: what it waits for, why it is in the run, and what it would read if it ran now. */
    public Explanation explain(TableStateBuffer stateBuffer, Instant now) {
        List<Explanation.PlannedStep> steps = new ArrayList<>();
        for (Table table : tables) {
            List<String> after = project.graph().inputs(table).stream()
                    .map(Table::name)
                    .filter(reasons::containsKey)
                    .map(TableName::key)
                    .toList();
            PreviousLoad previousLoad = stateBuffer.previousLoadOf(table, project);
            boolean readsRows = table.has(WriteTrait.STORES_ROWS);
            steps.add(new Explanation.PlannedStep(
                    table.name().key(),
                    table.source().kind(),
                    table.write().mode(),
                    after,
                    requireNonNull(reasons.get(table.name())),
                    readsRows
                            ? ReadPlan.of(
                                            project,
                                            table,
                                            request,
                                            previousLoad,
                                            ReadPlan.Snapshot.of(project, table, request.params(), FileSet.NONE, now))
                                    .range()
                                    .explanation()
                            : null,
                    previousLoad.watermark().map(Watermark::value).orElse(null)));
        }
        return new Explanation(request.params(), steps);
    }
}
