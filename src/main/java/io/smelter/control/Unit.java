package io.smelter.control;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Steps that commit together, and what they wait for. A run keeps these, so that any worker can tell what is ready.
 *
 * @param steps their numbers in the run, in load order
 * @param after the steps that must have succeeded
 * @param writes the tables that it needs to itself
 * @param reads the tables that nothing may write meanwhile
 * @param connections the source databases that it reads, and how many units may read each at once
 * @param repeatable whether it may start again after its worker died
 */
public record Unit(
        List<Integer> steps,
        List<Integer> after,
        Set<String> writes,
        Set<String> reads,
        Map<String, Integer> connections,
        boolean repeatable) {
    /** One that holds the locks of all these, and waits for nothing. */
    public static Unit around(List<Unit> units) {
        return new Unit(
                stepsOf(units),
                List.of(),
                units.stream().flatMap(unit -> unit.writes().stream()).collect(Collectors.toSet()),
                units.stream().flatMap(unit -> unit.reads().stream()).collect(Collectors.toSet()),
                Map.of(),
                true);
    }

    static List<Integer> stepsOf(List<Unit> units) {
        return units.stream().flatMap(unit -> unit.steps().stream()).toList();
    }
}
