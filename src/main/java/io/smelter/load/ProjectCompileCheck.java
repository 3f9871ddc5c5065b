package io.smelter.load;

import static io.smelter.error.Message.data;

import io.smelter.control.maintenance.Migrations;
import io.smelter.control.state.TableStates;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.error.PlacedFailure;
import io.smelter.error.Problem;
import io.smelter.load.change.DimensionSwitch;
import io.smelter.load.change.Renaming;
import io.smelter.load.change.Retyping;
import io.smelter.load.check.Checks;
import io.smelter.load.context.LoadContext;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.load.cursor.CursorRange;
import io.smelter.load.lookup.Lookups;
import io.smelter.load.mask.MaskChange;
import io.smelter.load.mask.MaskedErrorScrubber;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Stamp;
import io.smelter.load.table.Target;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.project.graph.Project;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Untried;
import io.smelter.source.Workspace;
import io.smelter.source.convert.Conversion;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.time.Instant;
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
 * Tries a project's files and SQL without loading a row. Tables that are missing or would change are made empty, inside a
 * transaction that is never committed, so that the models above them can be compiled.
 */
public final class ProjectCompileCheck {
    private final LoadContext context;
    private final Project project;
    private final List<Problem> problems = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final Set<TableName> passedOver = new HashSet<>();

    /** Notes are what is worth knowing, and stops no run. */
    public record Findings(List<Problem> problems, List<String> notes) {}

    public ProjectCompileCheck(LoadContext context) {
        this.context = context;
        this.project = context.binder().project();
    }

    public Findings run() {
        Deque<Table> untried = new ArrayDeque<>(project.tables());
        List<Table> sound = new ArrayList<>();
        // An error from the engine ends the transaction, so the next starts by making the sound tables again.
        do {
            try (Session session = context.warehouse().privateSession().begin()) {
                try {
                    prepare(session);
                } catch (PlacedFailure e) {
                    problems.add(e.problem());
                    break;
                }
                TableStateBuffer stateBuffer = new TableStateBuffer(session);
                sound.forEach(table -> rehearse(session, stateBuffer, table));
                while (!untried.isEmpty() && session.isUsable()) {
                    attempt(session, stateBuffer, untried.pop()).ifPresent(sound::add);
                }
            }
        } while (!untried.isEmpty());
        return new Findings(problems, notes.stream().distinct().toList());
    }

    private void prepare(Session session) {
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

    private Optional<Table> attempt(Session session, TableStateBuffer stateBuffer, Table table) {
        Optional<Table> lacking = project.graph().upstream(table).stream()
                .filter(input -> passedOver.contains(input.name()))
                .findFirst();
        passedOver.add(table.name());
        if (lacking.isPresent()) {
            notes.add(table.name() + " was not tried, because it needs "
                    + lacking.get().name() + ".");
            return Optional.empty();
        }
        try {
            if (table.write() instanceof Write.Script script) {
                notes.add(table.name() + " is a script, which cannot be tried without running it.");
                if (script.produces().stream()
                        .anyMatch(name -> session.catalog().table(name).isEmpty())) {
                    return Optional.empty();
                }
            }
            rehearse(session, stateBuffer, table);
            passedOver.remove(table.name());
            return Optional.of(table);
        } catch (Untried e) {
            notes.add(table.name() + " " + e.getMessage() + ".");
            return Optional.empty();
        } catch (Failure e) {
            problems.add(PlacedFailure.problemOf(new MaskedErrorScrubber(table).scrubbed(e), table.place()));
            return Optional.empty();
        }
    }

    private void rehearse(Session session, TableStateBuffer stateBuffer, Table table) {
        if (new Renaming(session, project, stateBuffer).apply(table)) {
            notes.add(table.name() + " will take the place of " + table.renamedFrom() + " at its next load.");
        }
        Target target = Target.inspect(session, table, stateBuffer.previousLoadOf(table, project));
        new MaskChange(session, project, stateBuffer, target, target.previousLoad()).requireFollowable();
        DimensionSwitch.requireNone(target, target.previousLoad(), project);
        if (table.write() instanceof Write.View) {
            target.defineView(context.binder());
        } else if (!(table.write() instanceof Write.Script)) {
            rehearseRows(session, target);
        }
        new Checks(session, context.binder(), table, context.clock().instant()).compile();
    }

    private void rehearseRows(Session session, Target target) {
        Table table = target.table();
        PreviousLoad previousLoad = target.startsOver() ? target.previousLoad().forgotten() : target.previousLoad();
        Instant now = context.clock().instant();
        Consumer<Message> warn = warning -> notes.add(table.name() + ": "
                + new MaskedErrorScrubber(table).scrubbed(warning).text());
        try (Workspace workspace = new Workspace(
                context.warehouse(), context.sources().spool(), session, warn, previousLoad.remembered())) {
            ReadRequest request = new ReadRequest(
                    table,
                    new Range.None(),
                    context.sources().files(table, previousLoad.files()),
                    target.loadedBefore(),
                    now);
            Extraction extraction = context.sources().read(request, workspace);
            if (extraction.batch().columns().isEmpty()) {
                throw new Untried("has no files yet, and declares no columns");
            }
            ColumnMapping mapping =
                    ColumnMapping.plan(target, extraction.batch(), project, now, text -> warn.accept(data(text)));
            new Retyping(context, session, target, mapping).prove();
            CursorRange cursor = new CursorRange(
                    mapping,
                    request,
                    extraction,
                    previousLoad,
                    session.dialect(),
                    (batch, wanted) -> Conversion.apply(workspace, batch, wanted, column -> false));
            if (table.source() instanceof Source.Files) {
                cursor.typedInRange();
            }
            if (target.stored()
                    .filter(stored -> stored.columns().equals(mapping.shape()))
                    .isEmpty()) {
                target.create(mapping.shape());
            }
            Query noRows = Query.allOf(session.catalog().createTemporary(mapping.columns()));
            table.conditions().forEach(condition -> context.binder().requireValid(session, noRows, condition));
            session.catalog()
                    .describe(new Lookups(session, context.binder(), target, mapping, previousLoad, new Stamp(0, now))
                            .resolve(noRows));
        }
    }
}
