package io.smelter.run;

import static java.util.Objects.requireNonNull;

import io.smelter.control.RunRequest;
import io.smelter.control.Unit;
import io.smelter.project.Graph;
import io.smelter.project.Param;
import io.smelter.project.Project;
import io.smelter.project.Settings;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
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
        Map<TableName, String> reasons = Selection.of(project, request);
        List<List<Table>> selected = project.graph().units().stream()
                .filter(unit -> reasons.containsKey(unit.get(0).name()))
                .toList();
        List<Table> tables = selected.stream().flatMap(List::stream).toList();
        Map<TableName, Integer> stepOf = new HashMap<>();
        tables.forEach(table -> stepOf.put(table.name(), stepOf.size()));
        List<Unit> units = selected.stream()
                .map(unit -> unit(unit, project.graph(), stepOf))
                .toList();
        return new Plan(
                project, request.withParams(params(project.settings(), request, tables, now)), tables, units, reasons);
    }

    private static Unit unit(List<Table> members, Graph graph, Map<TableName, Integer> stepOf) {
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
        return new Unit(
                steps, after, locks(members), locks(inputs), !(members.get(0).write() instanceof Write.Script));
    }

    private static Set<String> locks(List<Table> tables) {
        return tables.stream()
                .flatMap(table -> Stream.concat(Stream.of(table.target()), table.outputs().stream()))
                .map(TableName::key)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Map<String, String> params(Settings settings, RunRequest request, List<Table> tables, Instant now) {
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
            table.warehouseSql().stream()
                    .flatMap(sql -> sql.text().params().stream())
                    .filter(use -> settings.param(use.text()).isPresent() && !values.containsKey(use.text()))
                    .findFirst()
                    .ifPresent(use -> {
                        throw RequestException.invalid(table.name() + " needs the param " + use.text()
                                + ", which has no default. Give it a value.");
                    });
        }
        return values;
    }

    /** The plan for people: each step with what it waits for and why it is there. */
    public Explanation explain() {
        List<Explanation.Step> steps = new ArrayList<>();
        for (Unit unit : units) {
            List<String> after = unit.after().stream()
                    .map(step -> tables.get(step).name().key())
                    .toList();
            for (int step : unit.steps()) {
                Table table = tables.get(step);
                steps.add(new Explanation.Step(
                        table.name().key(),
                        table.source().kind(),
                        table.write().mode(),
                        after,
                        requireNonNull(reasons.get(table.name()))));
            }
        }
        return new Explanation(request.params(), steps);
    }
}
