package io.smelter.control;

import io.smelter.project.Schedule;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What to load. Every way of starting a run submits one of these.
 *
 * @param select layers, tables, groups and patterns such as {@code gold.dim_*}; none means everything
 * @param force lets a load empty or shrink a table
 * @param fullRefresh ignores the watermarks
 * @param reconcile has cursor tables compare themselves with their sources, load what they missed and, under
 *     {@code missing: delete}, delete what is gone
 * @param rebuild the tables to drop and load afresh
 * @param dryRun counts, and rolls back
 * @param from where a backfill's cursor range starts
 * @param to where it ends, exclusive
 * @param onlyChanged skips tables whose definition, files and upstream tables are as at their last load
 */
public record RunRequest(
        List<String> select,
        boolean upstream,
        boolean downstream,
        Map<String, String> params,
        boolean force,
        boolean fullRefresh,
        boolean reconcile,
        List<String> rebuild,
        boolean dryRun,
        @Nullable String from,
        @Nullable String to,
        boolean onlyChanged) {
    public static final RunRequest EVERYTHING = new Builder().build();

    public static RunRequest of(Schedule schedule) {
        return new Builder()
                .select(schedule.select())
                .upstream(schedule.upstream())
                .downstream(schedule.downstream())
                .params(schedule.params())
                .fullRefresh(schedule.fullRefresh())
                .reconcile(schedule.reconcile())
                .onlyChanged(schedule.onlyChanged())
                .build();
    }

    public boolean backfills() {
        return from != null || to != null;
    }

    public boolean rebuilds(TableName table) {
        return Names.contains(rebuild, table.toString());
    }

    /** Gives a copy that selects only these, with no upstream or downstream. */
    public RunRequest only(List<String> selection) {
        return with().select(selection).upstream(false).downstream(false).build();
    }

    public RunRequest withParams(Map<String, String> values) {
        return with().params(values).build();
    }

    /** Gives a builder that starts from this request. */
    public Builder with() {
        return new Builder()
                .select(select)
                .upstream(upstream)
                .downstream(downstream)
                .params(params)
                .force(force)
                .fullRefresh(fullRefresh)
                .reconcile(reconcile)
                .rebuild(rebuild)
                .dryRun(dryRun)
                .range(from, to)
                .onlyChanged(onlyChanged);
    }

    public static final class Builder {
        private List<String> select = List.of();
        private boolean upstream;
        private boolean downstream;
        private Map<String, String> params = Map.of();
        private boolean force;
        private boolean fullRefresh;
        private boolean reconcile;
        private List<String> rebuild = List.of();
        private boolean dryRun;
        private @Nullable String from;
        private @Nullable String to;
        private boolean onlyChanged;

        private Builder() {}

        public Builder select(List<String> value) {
            select = value;
            return this;
        }

        public Builder upstream(boolean value) {
            upstream = value;
            return this;
        }

        public Builder downstream(boolean value) {
            downstream = value;
            return this;
        }

        public Builder params(Map<String, String> value) {
            params = value;
            return this;
        }

        public Builder force(boolean value) {
            force = value;
            return this;
        }

        public Builder fullRefresh(boolean value) {
            fullRefresh = value;
            return this;
        }

        public Builder reconcile(boolean value) {
            reconcile = value;
            return this;
        }

        public Builder rebuild(List<String> value) {
            rebuild = value;
            return this;
        }

        public Builder dryRun(boolean value) {
            dryRun = value;
            return this;
        }

        public Builder onlyChanged(boolean value) {
            onlyChanged = value;
            return this;
        }

        public Builder range(@Nullable String start, @Nullable String end) {
            from = start;
            to = end;
            return this;
        }

        public RunRequest build() {
            return new RunRequest(
                    select,
                    upstream,
                    downstream,
                    params,
                    force,
                    fullRefresh,
                    reconcile,
                    rebuild,
                    dryRun,
                    from,
                    to,
                    onlyChanged);
        }
    }
}
