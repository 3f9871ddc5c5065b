package io.smelter.control.queue;

import static java.util.stream.Collectors.joining;

import io.smelter.control.Columns;
import io.smelter.control.Status;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What an earlier read of the unfinished runs still says about their steps, so that each claim need not fetch them all again.
 *
 * <p>A step keeps its table, and one that has ended keeps its status. So the next read leaves out the steps that are known to
 * have ended, and the queued ones. Any other step that it does not give is therefore queued.
 */
public final class KnownSteps {
    public static final KnownSteps NONE = new KnownSteps(List.of());

    /** This bounds the size of the filter. Steps end roughly in order, so there are seldom more ranges. */
    private static final int MAX_RANGES = 16;

    private record Range(long runId, int first, int last) {}

    private final Map<Long, List<StepRepository.OpenStep>> byRun = new LinkedHashMap<>();

    /** The runs must be as a committed transaction left or read them. */
    public KnownSteps(List<StepRepository.OpenRun> runs) {
        runs.forEach(run -> byRun.put(run.id(), run.steps()));
    }

    /** Gives the {@code where} clause that leaves out the steps which need not be read. */
    String filter() {
        if (byRun.isEmpty()) {
            return "";
        }
        return " where not (status = 'queued' and run_id in " + Columns.numbers(byRun.keySet()) + ")"
                + endedRanges().stream()
                        .sorted(Comparator.comparingInt(range -> range.first() - range.last()))
                        .limit(MAX_RANGES)
                        .map(range -> " and not (run_id = " + range.runId() + " and step between " + range.first()
                                + " and " + range.last() + ")")
                        .collect(joining());
    }

    private List<Range> endedRanges() {
        List<Range> ranges = new ArrayList<>();
        byRun.forEach((runId, steps) -> {
            int first = 0;
            for (int step = 0; step <= steps.size(); step++) {
                if (step == steps.size() || !steps.get(step).status().isFinished()) {
                    if (first < step) {
                        ranges.add(new Range(runId, first, step - 1));
                    }
                    first = step + 1;
                }
            }
        });
        return ranges;
    }

    /** Gives a run's steps as they are if the read gives none of them, in a list that may be changed. */
    List<StepRepository.OpenStep> stepsOf(long runId) {
        List<StepRepository.OpenStep> steps = new ArrayList<>(byRun.getOrDefault(runId, List.of()));
        steps.replaceAll(step -> step.status() == Status.RUNNING
                ? new StepRepository.OpenStep(step.table(), Status.QUEUED, step.attempt(), null)
                : step);
        return steps;
    }
}
