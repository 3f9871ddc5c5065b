package io.smelter.load.change;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.lookup.LookupRepair;
import io.smelter.load.table.Target;
import io.smelter.project.graph.Project;
import java.util.Map;

/** Refuses to point stored rows at another dimension, which would replace keys that no load can bring back. */
public final class DimensionSwitch {
    private DimensionSwitch() {}

    public static void requireNone(Target target, PreviousLoad previousLoad, Project project) {
        if (target.startsEmpty()) {
            return;
        }
        Map<String, String> before =
                previousLoad.state().map(state -> state.layout().lookups()).orElse(Map.of());
        LookupRepair.signatures(target.table(), project).forEach((column, signature) -> {
            String was = dimensionIn(before.getOrDefault(column, signature));
            String now = dimensionIn(signature);
            if (!was.equals(now)) {
                throw new Failure(
                        ErrorCode.RENAME_REFUSED,
                        "The stored keys in '{}' are those of {}, and the lookup now names {}. If that is the"
                                + " same dimension, give it 'renamed_from: {}' and load it first. To give the stored"
                                + " rows the keys of {}, start a new run with force.",
                        safe(column),
                        safe(was),
                        safe(now),
                        safe(was),
                        safe(now));
            }
        });
    }

    /** Gives the dimension's target, which is the first part of a lookup's stored signature. */
    static String dimensionIn(String signature) {
        return signature.substring(0, signature.indexOf(" ["));
    }
}
