package io.smelter.control.queue;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A worker's right to some steps of a run.
 *
 * @param loadId what its rows are stamped with. It rises with each claim of a table, and so tells one attempt from another
 */
public record Claim(long runId, List<Integer> steps, List<String> tables, long loadId) {
    /** Pairs each step with what is at its place in the list. */
    public <T> Map<Integer, T> byStep(List<T> inOrder) {
        Map<Integer, T> byStep = new LinkedHashMap<>();
        steps.forEach(step -> byStep.put(step, inOrder.get(byStep.size())));
        return byStep;
    }
}
