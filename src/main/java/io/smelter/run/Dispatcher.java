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
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the agenda to the control tables. One thread of one process does so at a time. */
final class Dispatcher {
    /** A claimed unit, with what its run was queued with. */
    record Assignment(Claim claim, RunQueue.Order order, Agenda.Purpose purpose) {}

    /**
     * How many units to claim.
     *
     * @param now one for each worker that is asking
     * @param ahead so many more of the last one's run, for workers that are about to ask
     */
    record Demand(int now, int ahead) {
        static final Demand NONE = new Demand(0, 0);

        /** No script waits under a claim, since a crash would report it as interrupted; nor does a source's connection. */
        List<Agenda.Ready> of(List<Agenda.Ready> ready) {
            if (now == 0 || ready.size() <= now) {
                return ready.subList(0, Math.min(now, ready.size()));
            }
            long run = ready.get(now - 1).open().run().id();
            Stream<Agenda.Ready> more = ready.stream()
                    .skip(now)
                    .takeWhile(next -> next.open().run().id() == run
                            && next.unit().repeatable()
                            && next.unit().connections().isEmpty())
                    .limit(ahead);
            return Stream.concat(ready.stream().limit(now), more).toList();
        }
    }

    /**
     * What one look at the board came to.
     *
     * @param moreReady whether another worker would find something to claim
     * @param open the runs that are still unfinished
     */
    record Turn(List<Assignment> assignments, boolean moreReady, boolean endedRun, List<Board.OpenRun> open) {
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
    private List<Board.OpenRun> lastSeen = List.of();

    /** Fair, so that a crowd of requests cannot keep the workers from their turn. */
    private final ReentrantLock lock = new ReentrantLock(true);

    Dispatcher(
            Warehouse warehouse,
            Presence presence,
            Attendance attendance,
            Supplier<RunListener> listener,
            Clock clock) {
        this.warehouse = warehouse;
        this.presence = presence;
        this.attendance = attendance;
        this.listener = listener;
        this.clock = clock;
    }

    /** Commits work that changes the queue. DuckDB has no locks to wait for, so threads take turns here too. */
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

    /** Skips what cannot run, reclaims from the dead, finishes runs, and claims ready units. */
    Turn turn(Demand demand) {
        return exclusively(session -> {
            Board board = new Board(session, clock.instant());
            List<Board.OpenRun> seen = lastSeen;
            while (true) {
                seen = board.openRuns(seen);
                readOrders(seen, session);
                List<Heartbeats.Worker> living = seen.isEmpty() ? List.of() : presence.living(session);
                List<Agenda.Open> runs = attendance.of(seen, orders, living, session);
                Agenda agenda = new Agenda(runs, presence.me(), living);
                agenda.moves().forEach(move -> apply(move, session, board));
                if (agenda.moves().isEmpty()) {
                    List<Board.OpenRun> settled = seen;
                    afterCommit.add(() -> lastSeen = settled);
                    return conclude(runs, agenda, board, demand);
                }
            }
        });
    }

    /** A running load has read its watermark already, and would overwrite a change. */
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

    private Turn conclude(List<Agenda.Open> runs, Agenda agenda, Board board, Demand demand) {
        List<Board.OpenRun> open =
                new ArrayList<>(runs.stream().map(Agenda.Open::run).toList());
        for (Agenda.Finished finished : agenda.finished()) {
            Board.OpenRun run = finished.open().run();
            Duration took = board.finish(run, finished.status());
            open.removeIf(each -> each.id() == run.id());
            afterCommit.add(() -> {
                LogScope.within(run.id(), null, () -> LOG.info("Run {} {}", run.id(), finished.status()));
                listener.get().runEnded(finished.open().order().trigger(), finished.status(), took);
            });
        }
        List<Agenda.Ready> taken = demand.of(agenda.ready());
        return new Turn(
                claim(taken, board),
                agenda.ready().size() > taken.size(),
                !agenda.finished().isEmpty(),
                open);
    }

    private List<Assignment> claim(List<Agenda.Ready> taken, Board board) {
        Map<Long, List<Agenda.Ready>> byRun = taken.stream()
                .collect(Collectors.groupingBy(
                        ready -> ready.open().run().id(), LinkedHashMap::new, Collectors.toList()));
        long loadId = taken.isEmpty() ? 0 : board.nextLoadId();
        List<Assignment> assignments = new ArrayList<>();
        for (List<Agenda.Ready> ready : byRun.values()) {
            Agenda.Open open = ready.get(0).open();
            Iterator<Claim> claims = board.claim(
                            open.run(),
                            ready.stream().map(Agenda.Ready::unit).toList(),
                            presence.me().id(),
                            loadId)
                    .iterator();
            ready.forEach(each -> assignments.add(new Assignment(claims.next(), open.order(), each.purpose())));
        }
        return assignments;
    }
}
