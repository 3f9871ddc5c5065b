package io.smelter.control;

import java.util.List;

/**
 * What a step has to tell besides its counts.
 *
 * @param messages what a script printed
 */
public record Notes(List<String> warnings, List<String> messages, List<FailedCheck> failedChecks) {
    public static final Notes NONE = new Notes(List.of(), List.of(), List.of());
}
