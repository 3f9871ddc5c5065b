package io.smelter.run;

import static java.util.Objects.requireNonNull;

import io.smelter.control.Board;
import io.smelter.control.Claim;
import io.smelter.control.PushKeys;
import io.smelter.control.Rejects;
import io.smelter.control.RunQueue;
import io.smelter.control.Status;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the agenda to the control tables. One thread of one process does so at a time. */
final class Dispatcher {
    /** A claimed unit, with what its run was queued with. */
    record Assignment(Claim claim, RunQueue.Order order) {}

    /**
     * What one look at the board came to.
     *
     * @param moreReady whether another worker would find something to claim
     * @param open the runs that are still unfinished
     */
    record Turn(Optional<Assignment> assignment, boolean moreReady, Set<Long> open) {}

    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

    private final Warehouse warehouse;
    private final Presence presence;
    private final Clock clock;
    private final Map<Long, RunQueue.Order> orders = new HashMap<>();

    Dispatcher(Warehouse warehouse, Presence presence, Clock clock) {
        this.warehouse = warehouse;
        this.presence = presence;
        this.clock = clock;
    }

    /** DuckDB fails the second of two writers to a counter instead of making it wait, so they take turns here. */
    synchronized long queue(RunQueue.NewRun run) {
        return warehouse.transaction(session -> new RunQueue(session).add(run, clock.instant()));
    }

    /** Queues a push, unless its key is taken. */
    synchronized Runner.Queued queue(RunQueue.NewRun run, PushKeys.Key key) {
        return warehouse.transaction(session -> {
            PushKeys keys = new PushKeys(session);
            Optional<PushKeys.Taken> taken = keys.lockAndFind(key);
            if (taken.isEmpty()) {
                long id = new RunQueue(session).add(run, clock.instant());
                keys.add(key, id, requireNonNull(run.delivery()).step());
                return new Runner.Queued(id, true);
            }
            if (!taken.get().bodyHash().equals(key.bodyHash())) {
                throw new RequestException(
                        RequestException.Kind.CONFLICT,
                        "Run " + taken.get().runId() + " has this Idempotency-Key, with another body. Use a new key.");
            }
            return new Runner.Queued(taken.get().runId(), false);
        });
    }

    /** Skips what cannot run, reclaims from the dead, finishes runs, and takes a ready unit if asked to. */
    synchronized Turn turn(boolean claiming) {
        return warehouse.transaction(session -> {
            session.catalog().lock("dispatch");
            Board board = new Board(session, clock.instant());
            while (true) {
                List<Agenda.Open> runs = open(session, board);
                Agenda agenda = new Agenda(runs, presence.me(), runs.isEmpty() ? List.of() : presence.living(session));
                agenda.moves().forEach(move -> apply(move, session, board));
                if (agenda.moves().isEmpty()) {
                    return conclude(agenda, board, claiming);
                }
            }
        });
    }

    /** A running load has read its watermark already, and would overwrite a change. */
    synchronized <T> T whileNotLoading(TableName table, Function<Session, T> work) {
        return warehouse.transaction(session -> {
            session.catalog().lock("dispatch");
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

    private List<Agenda.Open> open(Session session, Board board) {
        List<Board.OpenRun> runs = board.openRuns();
        orders.keySet().retainAll(runs.stream().map(Board.OpenRun::id).collect(Collectors.toSet()));
        return runs.stream()
                .map(run -> new Agenda.Open(run, orders.computeIfAbsent(run.id(), new RunQueue(session)::order)))
                .toList();
    }

    private static void apply(Agenda.Move move, Session session, Board board) {
        Board.OpenRun run = move.open().run();
        if (board.move(run.id(), move.unit(), move.from(), move.to(), move.error()) && move.to() == Status.QUEUED) {
            move.unit()
                    .steps()
                    .forEach(step -> new Rejects(session)
                            .clear(run.id(), run.steps().get(step).table()));
        }
    }

    private Turn conclude(Agenda agenda, Board board, boolean claiming) {
        Set<Long> open = new HashSet<>(orders.keySet());
        for (Agenda.Finished finished : agenda.finished()) {
            board.finish(finished.open().run(), finished.status());
            open.remove(finished.open().run().id());
            LOG.info("Run {} {}", finished.open().run().id(), finished.status());
        }
        Optional<Assignment> assignment = agenda.ready().stream()
                .filter(ready -> claiming)
                .findFirst()
                .map(ready -> new Assignment(
                        board.claim(
                                ready.open().run(), ready.unit(), presence.me().id()),
                        ready.open().order()));
        return new Turn(assignment, agenda.ready().size() > (claiming ? 1 : 0), open);
    }
}
