package io.smelter.load.mask;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.control.history.Rejects;
import io.smelter.control.state.KnownRejects;
import io.smelter.control.state.TableState;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.context.PreviousLoad;
import io.smelter.load.context.TableStateBuffer;
import io.smelter.load.table.Target;
import io.smelter.project.ColumnRule;
import io.smelter.project.Mask;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import io.smelter.sql.analysis.SourceColumn;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Sees to it that no table goes on with values from before a mask was added or changed.
 *
 * <p>The masked table itself has to be rebuilt. That load marks, in its own commit, the state of each table downstream
 * that holds the old values. A marked table loads only if it starts empty, and once the tables that it reads are clean.
 * That removes its mark. It then marks its own readers again, since one may have been made, or have saved its state,
 * after the first marks were set.
 */
public final class MaskChange {
    private final Session session;
    private final Project project;
    private final TableStateBuffer stateBuffer;
    private final Target target;
    private final Table table;
    private final PreviousLoad previousLoad;
    private final List<String> outdatedBy;

    public MaskChange(
            Session session, Project project, TableStateBuffer stateBuffer, Target target, PreviousLoad previousLoad) {
        this.session = session;
        this.project = project;
        this.stateBuffer = stateBuffer;
        this.target = target;
        this.table = target.table();
        this.previousLoad = previousLoad;
        // The past of a table that starts over is blank, but its mark still says what its readers hold.
        this.outdatedBy = marks(target.startsOver() ? stateBuffer.stateOf(target.name()) : previousLoad.state());
    }

    private static List<String> marks(Optional<TableState> state) {
        return state.map(found -> found.layout().outdatedBy()).orElse(List.of());
    }

    /** Refuses masks that the stored rows cannot follow, and a new key that is too short. */
    public void requireCompatible() {
        if (!table.has(WriteTrait.STORES_ROWS)) {
            return;
        }
        requireSameMasks();
        requireLongKey();
        if (!outdatedBy.isEmpty() && !target.startsEmpty()) {
            throw new Failure(
                    ErrorCode.UNMASKED_VALUES,
                    "The stored rows have values of {} from before its mask was added or changed. {}",
                    safe(Names.abridge(outdatedBy)),
                    safe(
                            target.isMadeBySmelter()
                                    ? "Rebuild the table, which drops its rows and history."
                                    : "Empty the table yourself, and run it again."));
        }
    }

    /** Old rows would keep their clear values, or have hashes that no new row matches. */
    private void requireSameMasks() {
        target.layout().map(TableState.Layout::masks).ifPresent(before -> {
            boolean hasLostOne = !table.rules().masks().keySet().containsAll(before.keySet());
            if ((hasNewMask(before) || (hasLostOne && !table.isEmptiedEachLoad())) && !wasEmptiedByItsUser()) {
                throw new Failure(
                        ErrorCode.REBUILD_NEEDED,
                        "The stored rows were loaded with other masks, another type of a hashed column, or another {}."
                                + " Change that back, or {}.{}",
                        safe(Mask.KEY_VARIABLE),
                        safe(startingOver()),
                        naming(reach(changedColumns()).holders())
                                .map(safe(" ")::plus)
                                .orElse(Message.EMPTY));
            }
        });
    }

    private boolean hasNewMask(Map<String, String> before) {
        return table.rules().columns().stream()
                .anyMatch(column ->
                        column.mask() != null && !column.isMaskedAs(before.getOrDefault(fold(column.name()), "")));
    }

    /** The target does not look whether a table that is replaced has rows. */
    private boolean wasEmptiedByItsUser() {
        return !target.isMadeBySmelter() && !session.exists(Query.allOf(target.quoted()));
    }

    /** A rebuild refuses a table that the user made, and one that holds pushed rows. */
    private String startingOver() {
        if (!target.isMadeBySmelter()) {
            return "empty the table yourself";
        }
        return table.has(SourceTrait.PUSHED)
                ? "drop the table yourself, and push its rows again"
                : "rebuild the table, which drops its rows and rejects";
    }

    /** A key that the warehouse's tables were hashed with has to go on working, however short it is. */
    private void requireLongKey() {
        boolean isNewAndShort = table.rules().columns().stream()
                .map(ColumnRule::mask)
                .filter(mask -> mask instanceof Mask.Hash hash && hash.hasShortKey())
                .limit(1)
                .anyMatch(mask -> !isInUse(String.valueOf(mask)));
        if (isNewAndShort) {
            throw new Failure(
                    ErrorCode.MASK_KEY_INVALID,
                    "{} is too short, so the hashes could be reversed by trying keys."
                            + " Set it to a random secret of at least {} characters.",
                    safe(Mask.KEY_VARIABLE),
                    Mask.Hash.SHORTEST_KEY);
        }
    }

    private boolean isInUse(String mask) {
        Predicate<TableState> hasIt =
                state -> state.layout().masks().values().stream().anyMatch(record -> record.startsWith(mask));
        return previousLoad.state().filter(hasIt).isPresent()
                || stateBuffer.states().values().stream().anyMatch(hasIt);
    }

    /** Refuses to fill a marked table again with the old values, from a table that still has them. */
    public void requireCleanInputs() {
        previousLoad.inputs().forEach((input, state) -> {
            if (marks(state).stream().anyMatch(outdatedBy::contains)) {
                throw new Failure(
                        ErrorCode.UNMASKED_VALUES,
                        "It reads {}, which still has values from before a mask was added or changed. {} that table first.",
                        input.name(),
                        safe(input.isEmptiedEachLoad() ? "Load" : "Rebuild"));
            }
        });
    }

    /** After the table's load: withdraws what earlier runs quoted, and marks the tables that hold old values. */
    public void record(long runId, Consumer<Message> warn) {

        Map<String, String> before = target.previousLoad()
                .state()
                .map(state -> state.layout().masks())
                .orElse(Map.of());
        if (!outdatedBy.isEmpty() || hasNewMask(before)) {
            withdraw(table, runId);
        }
        List<String> changed = changedColumns();
        if (!changed.isEmpty()) {
            MaskImpact reach = reach(changed);
            for (Table reader : reach.readers()) {
                withdraw(reader, runId);
                stateBuffer.defer(new KnownRejects(session, stateBuffer.recordedAs(reader))::forget);
            }
            reach.holders().forEach(holder -> mark(holder, changed));
            naming(reach.holders()).ifPresent(warn);
        }
        if (!outdatedBy.isEmpty()) {
            reach(outdatedBy).holders().stream()
                    .filter(holder -> project.graph().inputs(holder).contains(table))
                    .forEach(holder -> mark(holder, outdatedBy));
        }
    }

    /** The columns, as {@code table.column}, whose values the last load gave with no mask or with another. */
    private List<String> changedColumns() {
        return target.previousLoad().state().map(TableState::layout).stream()
                .flatMap(before -> table.rules().columns().stream().filter(column -> hasChanged(column, before)))
                .map(column -> table.name().key() + "." + fold(column.name()))
                .toList();
    }

    private boolean hasChanged(ColumnRule column, TableState.Layout before) {
        String was = before.masks().getOrDefault(fold(column.name()), "");
        if (column.mask() == null) {
            // No clear value would match a stored hash.
            return was.startsWith(Mask.Hash.NAME);
        }
        // A column that is gone may be this one under its earlier name.
        boolean hadValues = Names.contains(before.columns(), column.name())
                || before.columns().stream()
                        .anyMatch(name -> table.rules().column(name).isEmpty());
        return hadValues && !column.isMaskedAs(was);
    }

    private MaskImpact reach(List<String> columns) {
        return new MaskImpact(
                session,
                project,
                stateBuffer,
                columns.stream()
                        .map(column -> column.split("\\.", 3))
                        .map(parts -> new SourceColumn(new TableName(parts[0], parts[1]), parts[2]))
                        .toList());
    }

    /** A script's tables are not Smelter's to empty, so it is only named. */
    private void mark(Table holder, List<String> causes) {
        if (!holder.has(WriteTrait.UNMANAGED)) {
            stateBuffer.changeLayout(
                    stateBuffer.recordedAs(holder),
                    layout -> layout.withOutdatedBy(Stream.concat(layout.outdatedBy().stream(), causes.stream())
                            .distinct()
                            .toList()));
        }
    }

    private void withdraw(Table quoted, long runId) {
        stateBuffer.defer(() -> {
            new Rejects(session).forget(quoted.name(), runId);
            new Rejects(session).clearStepMessages(quoted.name(), runId);
        });
    }

    private static Optional<Message> naming(List<Table> holders) {
        return holders.isEmpty()
                ? Optional.empty()
                : Optional.of(Message.of(
                        "These tables downstream still have values from before the mask: {}.",
                        safe(holders.stream()
                                .map(holder -> holder.name() + " (" + remedy(holder) + ")")
                                .collect(joining(", ")))));
    }

    private static String remedy(Table holder) {
        return holder.has(WriteTrait.UNMANAGED)
                ? "a script: clear its tables yourself"
                : holder.isEmptiedEachLoad() ? "until its next load" : "rebuild it";
    }
}
