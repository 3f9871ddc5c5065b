package io.smelter.load;

import io.smelter.control.maintenance.Migrations;
import io.smelter.control.state.TableStates;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.error.Problem;
import io.smelter.load.change.DimensionSwitch;
import io.smelter.load.change.TableRename;
import io.smelter.load.check.Checks;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.load.mask.MaskChange;
import io.smelter.load.mask.MaskedErrorScrubber;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.Target;
import io.smelter.load.writer.TableContext;
import io.smelter.load.writer.TableWriters;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.source.Untried;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tries a project's files and SQL without loading a row. Tables that are missing or would change are created empty, in
 * a transaction that is never committed, so that the models downstream can be compiled.
 */
public final class ProjectCompileCheck {
    /** A table that stays locked for this long is being loaded, and is left out. */
    private static final Duration TIME_TO_LOCK = Duration.ofSeconds(2);

    private final LoadContext context;
    private final Project project;
    private final List<Problem> problems = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final Set<TableName> notCompiled = new HashSet<>();

    /** The result of a check. Notes are information that stops no run. */
    public record Findings(List<Problem> problems, List<String> notes) {}

    public ProjectCompileCheck(LoadContext context) {
        this.context = context;
        this.project = context.project();
    }

    public Findings run() {
        Deque<Table> untried = new ArrayDeque<>(project.tables());
        List<Table> valid = new ArrayList<>();
        // An error from the engine ends the transaction, so the next one first creates the valid tables again.
        do {
            try (Session session = context.warehouse().privateSession().begin()) {
                try {
                    prepare(session);
                } catch (PlacedFailure e) {
                    problems.add(e.problem());
                    break;
                }
                TableStateBuffer stateBuffer = new TableStateBuffer(session);
                valid.forEach(table -> compile(session, stateBuffer, table));
                while (!untried.isEmpty() && session.isUsable()) {
                    tryCompile(session, stateBuffer, untried.pop()).ifPresent(valid::add);
                }
            }
        } while (!untried.isEmpty());
        return new Findings(problems, notes.stream().distinct().toList());
    }

    private void prepare(Session session) {
        session.limitLockWaits(TIME_TO_LOCK);
        Migrations.apply(session, context.clock().instant());
        Set<String> defined = project.tables().stream()
                .flatMap(table -> Stream.concat(Stream.of(table.target()), Stream.ofNullable(table.renamedFrom())))
                .map(TableName::key)
                .collect(Collectors.toSet());
        new TreeMap<>(new TableStates(session).all()).forEach((target, state) -> {
            if (state.madeBySmelter() && !defined.contains(target)) {
                notes.add(target
                        + " was loaded by Smelter, and no definition is left for it."
                        + (state.rowCount() == null
                                ? ""
                                : " If it was renamed, add renamed_from: " + target
                                        + " to its new definition, which then keeps its rows and history."));
            }
        });
        Preparation.within(session, context);
    }

    private Optional<Table> tryCompile(Session session, TableStateBuffer stateBuffer, Table table) {
        Optional<Table> missingInput = project.graph().upstream(table).stream()
                .filter(input -> notCompiled.contains(input.name()))
                .findFirst();
        notCompiled.add(table.name());
        if (missingInput.isPresent()) {
            notes.add(table.name() + " was not tried, because it needs "
                    + missingInput.get().name() + ".");
            return Optional.empty();
        }
        if (table.has(WriteTrait.UNMANAGED)) {
            notes.add(table.name() + " is a script, which cannot be tried without running it.");
        }
        try {
            compile(session, stateBuffer, table);
            notCompiled.remove(table.name());
            return Optional.of(table);
        } catch (Untried e) {
            notes.add(table.name() + " " + e.getMessage() + ".");
            return Optional.empty();
        } catch (Failure e) {
            if (e.code() == ErrorCode.LOCK_TIMEOUT) {
                notes.add(
                        table.name()
                                + " was not tried, because a load or another transaction has locked it, or a table that it reads.");
                return Optional.empty();
            }
            problems.add(PlacedFailure.problemOf(new MaskedErrorScrubber(table).scrubbedForCheck(e), table.place()));
            return Optional.empty();
        }
    }

    private void compile(Session session, TableStateBuffer stateBuffer, Table table) {
        if (new TableRename(session, project, stateBuffer).apply(table)) {
            notes.add(table.name() + " will take the place of " + table.renamedFrom() + " at its next load.");
        }
        Target target = Target.inspect(session, table, stateBuffer.previousLoadOf(table, project));
        new MaskChange(session, project, stateBuffer, target, target.previousLoad()).requireCompatible();
        DimensionSwitch.requireNone(target, target.previousLoad(), project);
        PreviousLoad previousLoad = target.startsOver() ? target.previousLoad().cleared() : target.previousLoad();
        Consumer<Message> warn = warning -> notes.add(table.name() + ": "
                + new MaskedErrorScrubber(table).scrubbed(warning).text());
        TableWriters.of(table)
                .compile(new TableContext(
                        context,
                        session,
                        target,
                        previousLoad,
                        new Stamp(0, context.clock().instant()),
                        warn));
        Checks.of(session, context, table).compile();
    }
}
