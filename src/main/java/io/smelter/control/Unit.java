package io.smelter.control;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Steps that commit together, and what they wait for. A run keeps these, so that any worker can tell what is ready.
 *
 * @param steps their numbers in the run, in load order
 * @param after the steps that must have succeeded
 * @param writes the tables that it writes, which no other unit may use meanwhile
 * @param reads the tables that it reads, which no other unit may write meanwhile
 * @param connections the source databases that it reads, and how many units may read each at once
 * @param repeatable whether it may start again after its worker died
 */
public record Unit(
        List<Integer> steps,
        List<Integer> after,
        Set<String> writes,
        Set<String> reads,
        Map<String, Integer> connections,
        boolean repeatable) {}
