package io.smelter.control;

import java.util.List;
import java.util.Map;

/**
 * What to load. Every way of starting a run submits one of these.
 *
 * @param select layers, tables, groups and patterns such as {@code gold.dim_*}; none means everything
 * @param force lets a load empty or shrink a table
 */
public record RunRequest(
        List<String> select, boolean upstream, boolean downstream, Map<String, String> params, boolean force) {
    public static final RunRequest EVERYTHING = new RunRequest(List.of(), false, false, Map.of(), false);

    /** Just these, with no upstream or downstream. */
    public RunRequest only(List<String> selection) {
        return new RunRequest(selection, false, false, params, force);
    }

    public RunRequest withParams(Map<String, String> values) {
        return new RunRequest(select, upstream, downstream, values, force);
    }
}
