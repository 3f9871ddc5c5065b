package io.smelter.load;

import io.smelter.control.Claim;
import io.smelter.control.RowCounts;
import io.smelter.control.TableState;
import io.smelter.project.Limit;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Batch;
import io.smelter.source.PlacedFailure;
import io.smelter.source.Typing;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One table's part of a unit's transaction: read, type, screen, write, check. */
final class TableLoad {
    private static final long SMALLEST_TABLE_THAT_SHRINKS = 100;

    private final LoadContext context;
    private final Claim claim;
    private final Session session;
    private final Target target;
    private final Table table;
    private final StepReport report;

    TableLoad(LoadContext context, Claim claim, Session session, Target target, StepReport report) {
        this.context = context;
        this.claim = claim;
        this.session = session;
        this.target = target;
        this.table = target.table();
        this.report = report;
    }

    TableState run() {
        TableState state;
        if (table.write() instanceof Write.Script) {
            state = state(false, List.of(), null);
        } else if (table.write() instanceof Write.View) {
            state = state(true, Column.names(target.defineView(context.binder())), null);
        } else {
            state = loadRows();
        }
        new Checks(session, context.binder(), table).run(report);
        return state;
    }

    private TableState loadRows() {
        try (Workspace workspace = new Workspace(context.warehouse(), session, report::warn)) {
            Batch read = context.sources().read(table, target.loadedBefore(), workspace);
            Landing landing = Landing.plan(target, read, report::warn);
            Batch typed = Typing.apply(workspace, read, landing.wanted(), new Screen.Filter(table)::reads);
            Stamp stamp = new Stamp(claim.loadId(), report.startedAt());
            Flush flush = new Flush(session, target, landing, stamp);
            OptionalLong direct = flush.tryDirect(typed);
            if (direct.isPresent()) {
                report.count(RowCounts.inserted(direct.getAsLong()));
            } else {
                Stage stage = new Screen(workspace, context.binder(), table, landing).stage(typed);
                report.count(stage.screenedOut());
                stage.keepRejects(claim.runId(), report);
                stage.requireOneRowPerKey();
                report.count(stage.screenedOut().plus(RowCounts.inserted(flush.fill(stage))));
            }
            workspace.finish();
            requireAllRead(read);
            long rows = report.rows().inserted();
            guardAgainstShrinking(rows);
            target.index();
            return state(target.isSmelters(), Column.names(landing.columns()), rows);
        }
    }

    private void requireAllRead(Batch batch) {
        long read = report.rows().read();
        if (batch.size().orElse(read) != read) {
            throw new Failure("The source has " + batch.size().getAsLong() + " rows, but " + read
                    + " were read. Nothing was changed.");
        }
    }

    private void guardAgainstShrinking(long after) {
        long before = target.rowsBefore();
        if (!target.isGuarded() || context.request().force() || after >= before) {
            return;
        }
        Limit maxShrink = table.safeguards().maxShrink();
        // A table that may lose all its rows says so with max_shrink: 100%.
        boolean emptied = after == 0 && maxShrink.isExceededBy(before, before);
        if (emptied || (before >= SMALLEST_TABLE_THAT_SHRINKS && maxShrink.isExceededBy(before - after, before))) {
            throw new PlacedFailure(
                    table.place(),
                    (emptied
                                    ? "This load would empty a table of " + before + " rows."
                                    : "This load would shrink the table from " + before + " to " + after
                                            + " rows, by more than max_shrink (" + maxShrink + ").")
                            + " Check that the source is complete; if it is, run with force.");
        }
    }

    private TableState state(boolean madeBySmelter, List<String> columns, @Nullable Long rows) {
        return new TableState(
                madeBySmelter, table.write().mode(), columns, rows, claim.runId(), claim.loadId(), report.startedAt());
    }
}
