package io.smelter.load;

import io.smelter.control.history.Rejects;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.context.StepReport;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries the rejects of a load across its rollback, in a second session. They commit with the end of the steps, so a load that
 * is repeated or taken over leaves none behind, and nobody has to delete rows that it may still hold.
 */
final class SavedRejects implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(SavedRejects.class);

    private final Warehouse warehouse;
    private final long runId;
    private final List<Runnable> stores = new ArrayList<>();
    private List<StepReport> rejecting = List.of();
    private @Nullable Session holder;

    SavedRejects(Warehouse warehouse, long runId) {
        this.warehouse = warehouse;
        this.runId = runId;
    }

    /** Copies the rejects out of the session, if it can still be read, and rolls it back. */
    void copyAndRollBack(Session session, List<StepReport> reports) {
        try (session) {
            if (!session.isUsable()) {
                return;
            }
            rejecting = reports.stream()
                    .filter(report -> report.rows().rejected() > 0)
                    .toList();
            if (!rejecting.isEmpty()) {
                Session other = warehouse.session().begin();
                holder = other;
                rejecting.forEach(report -> stores.add(new Rejects(session)
                        .copyBeforeRollback(runId, report.table().name(), other)));
            }
        } catch (Failure e) {
            giveUp(e);
        }
    }

    /** Stores the rejects in the transaction that {@code endAndCommit} commits. If that fails, the steps end without them. */
    void commitWith(Consumer<Session> endAndCommit) {
        if (holder != null) {
            try {
                stores.forEach(Runnable::run);
                endAndCommit.accept(holder);
                return;
            } catch (Failure e) {
                giveUp(e);
            }
        }
        warehouse.write(endAndCommit);
    }

    private void giveUp(Failure e) {
        close();
        LOG.debug("The rejects of a load that was rolled back were lost: {}", e.error());
        rejecting.forEach(report -> report.warn(Message.of("The rejects could not be kept: {}", e.message())));
    }

    @Override
    public void close() {
        Optional.ofNullable(holder).ifPresent(Session::close);
        holder = null;
    }
}
