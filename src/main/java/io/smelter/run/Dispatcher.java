package io.smelter.run;

import io.smelter.control.Board;
import io.smelter.control.Claim;
import io.smelter.control.Heartbeats;
import io.smelter.control.Rejects;
import io.smelter.control.RowCounts;
import io.smelter.control.RunQueue;
import io.smelter.control.Status;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the unfinished runs forward in the control tables, and claims units for this process's workers.
 *
 * <p>{@link #advanceRuns} does these steps in one transaction, under a lock that one thread of one process holds at a time:
 *
 * <ol>
 *   <li>It requeues any unit whose claim may have been committed without this process hearing of it.
 *   <li>It reads the unfinished runs and the live processes, and has {@link Agenda} decide what to do about them.
 *   <li>If the agenda changes any step's status, it writes the changes and goes back to step 2.
 *   <li>It finishes the runs whose steps have all ended.
 *   <li>If a worker is asking, it claims the first ready unit for that worker.
 * </ol>
 *
 * <p>The log, the listener and those who wait for a run are told only after the commit.
 */
final class Dispatcher {
    /** A claimed unit, with what its run was queued with. */
    record Assignment(Claim claim, RunQueue.Order order) {}

    /**
     * The result of {@link #advanceRuns}.
     *
     * @param assignment the unit that was claimed, if one was asked for and one was ready
     * @param moreReady whether another worker would find a unit to claim
     * @param endedRun whether any run was finished
     * @param open the runs that are still unfinished
     */
    record Progress(Optional<Assignment> assignment, boolean moreReady, boolean endedRun, List<Board.OpenRun> open) {
        Set<Long> openIds() {
            return open.stream().map(Board.OpenRun::id).collect(Collectors.toSet());
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    private final Warehouse warehouse;
    private final Presence presence;
    private final Attendance attendance;
    private final Supplier<RunListener> listener;
    private final Clock clock;
    private final Map<Long, RunQueue.Order> orders = new HashMap<>();
    private final List<Runnable> afterCommit = new ArrayList<>();
    private final Waiters waiters;

    /** The claims whose commit was not acknowledged. No worker has them, so they would stay running for ever. */
    private final List<Claim> unconfirmed = new ArrayList<>();

    private volatile List<Board.OpenRun> lastSeen = List.of();

    /** The lock is fair, so that many requests at once cannot keep the workers from claiming. */
    private final ReentrantLock lock = new ReentrantLock(true);

    Dispatcher(
            Warehouse warehouse,
            Presence presence,
            Attendance attendance,
            Waiters waiters,
            Supplier<RunListener> listener,
            Clock clock) {
        this.warehouse = warehouse;
        this.presence = presence;
        this.attendance = attendance;
        this.waiters = waiters;
        this.listener = listener;
        this.clock = clock;
    }

    /**
     * Commits work that changes the queue, while no other thread or process can. The database's lock keeps out other
     * processes, and a Java lock keeps out other threads, because DuckDB has no locks to wait for.
     */
    <T> T exclusively(Function<Session, T> work) {
        lock.lock();
        try {
            afterCommit.clear();
            T result = warehouse.transaction(session -> {
                session.catalog().lock("dispatch");
                return work.apply(session);
            });
            afterCommit.forEach(Runnable::run);
            return result;
        } finally {
            lock.unlock();
        }
    }

    /** Brings the unfinished runs up to date and, if {@code claimUnit} is set, claims one ready unit for the caller. */
    Progress advanceRuns(boolean claimUnit) {
        // The waiters are listed first, because a run that is queued after the read would look finished.
        Set<Long> awaited = waiters.runs();
        Progress progress = exclusively(session -> {
            Board board = new Board(session, clock.instant());
            // A transaction whose answer was lost held the lock until it ended, so its claim is visible by now.
            unconfirmed.forEach(claim -> board.unclaim(claim, presence.me().id()));
            while (true) {
                List<Board.OpenRun> runs = board.openRuns();
                readOrders(runs, session);
                List<Heartbeats.Worker> living = runs.isEmpty() ? List.of() : presence.living(session);
                Agenda agenda = new Agenda(attendance.of(runs, orders, living, session), presence.me(), living);
                if (agenda.moves().isEmpty()) {
                    List<Board.OpenRun> open = finishRuns(runs, agenda, board);
                    Optional<Assignment> assignment = claimUnit ? claimFirstReady(agenda, board) : Optional.empty();
                    afterCommit.add(() -> lastSeen = open);
                    afterCommit.add(unconfirmed::clear);
                    boolean moreReady = agenda.ready().size() > (assignment.isPresent() ? 1 : 0);
                    return new Progress(
                            assignment, moreReady, !agenda.finished().isEmpty(), open);
                }
                agenda.moves().forEach(move -> apply(move, session, board));
            }
        });
        Set<Long> open = progress.openIds();
        awaited.stream().filter(run -> !open.contains(run)).forEach(waiters::release);
        return progress;
    }

    /** Gives the runs that were unfinished at the last {@link #advanceRuns}, without asking the database. */
    List<Board.OpenRun> lastSeen() {
        return lastSeen;
    }

    /**
     * Commits work on a table's state, or refuses if the table is being loaded. A running load has read its watermark
     * already, and would overwrite the change.
     */
    <T> T whileNotLoading(TableName table, Function<Session, T> work) {
        return exclusively(session -> {
            boolean loading = new Board(session, clock.instant())
                    .openRuns().stream()
                            .flatMap(run -> run.steps().stream())
                            .anyMatch(step -> step.status() == Status.RUNNING
                                    && step.table().equals(table.key()));
            if (loading) {
                throw new RequestException(
                        RequestException.Kind.CONFLICT, table + " is being loaded. Try again when that has ended.");
            }
            return work.apply(session);
        });
    }

    private void readOrders(List<Board.OpenRun> runs, Session session) {
        orders.keySet().retainAll(runs.stream().map(Board.OpenRun::id).collect(Collectors.toSet()));
        runs.forEach(run -> orders.computeIfAbsent(run.id(), new RunQueue(session)::order));
    }

    private void apply(Agenda.Move move, Session session, Board board) {
        Board.OpenRun run = move.open().run();
        if (!board.move(run.id(), move.unit(), move.from(), move.to(), move.error())) {
            return;
        }
        boolean dryRun = move.open().order().request().dryRun();
        for (int step : move.unit().steps()) {
            String table = run.steps().get(step).table();
            if (move.from() == Status.RUNNING) {
                new Rejects(session).clear(run.id(), table);
                String fate = move.to() + (move.error() == null ? " again" : ": " + Gist.of(move.error()));
                afterCommit.add(() -> LogScope.within(
                        run.id(),
                        table,
                        () -> LOG.info("Run {}: {} was interrupted, and is {}", run.id(), table, fate)));
            }
            if (move.to().isFinished()) {
                afterCommit.add(
                        () -> listener.get().stepEnded(table, move.to(), Optional.empty(), RowCounts.NONE, dryRun));
            }
        }
    }

    /** Finishes the runs that the agenda says have ended, and gives the others. */
    private List<Board.OpenRun> finishRuns(List<Board.OpenRun> runs, Agenda agenda, Board board) {
        List<Board.OpenRun> open = new ArrayList<>(runs);
        for (Agenda.Finished finished : agenda.finished()) {
            Board.OpenRun run = finished.open().run();
            Duration took = board.finish(run, finished.status());
            open.removeIf(each -> each.id() == run.id());
            afterCommit.add(() -> {
                LogScope.within(run.id(), null, () -> LOG.info("Run {} {}", run.id(), finished.status()));
                listener.get().runEnded(finished.open().order().trigger(), finished.status(), took);
            });
        }
        return open;
    }

    private Optional<Assignment> claimFirstReady(Agenda agenda, Board board) {
        for (Agenda.Ready ready : agenda.ready()) {
            Optional<Claim> claim =
                    board.claim(ready.open().run(), ready.unit(), presence.me().id());
            if (claim.isPresent()) {
                unconfirmed.add(claim.get());
                return Optional.of(new Assignment(claim.get(), ready.open().order()));
            }
        }
        return Optional.empty();
    }
}
