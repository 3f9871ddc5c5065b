package io.smelter.run.plan;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A plan as people read it. The steps are in an order in which they could run one by one. */
public record Explanation(Map<String, String> params, List<PlannedStep> steps) {

    /**
     * One table of the plan.
     *
     * @param after the steps that it waits for
     * @param reason why it is in the run
     * @param reads which of its source's rows it reads, and why
     */
    public record PlannedStep(
            String table,
            String source,
            String write,
            List<String> after,
            String reason,
            @Nullable String reads,
            @Nullable String watermark) {}
}
