package io.smelter.control.queue;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A worker's right to some steps of a run.
 *
 * @param loadId the id that its rows are stamped with. It rises with each claim, and so identifies the attempt
 */
public record Claim(long runId, List<Integer> steps, List<String> tables, long loadId) {
    /** Maps each step's number to the element at the same position in the list. */
    public <T> Map<Integer, T> byStep(List<T> inOrder) {
        Map<Integer, T> byStep = new LinkedHashMap<>();
        steps.forEach(step -> byStep.put(step, inOrder.get(byStep.size())));
        return byStep;
    }
}
