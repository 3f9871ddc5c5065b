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
 * Ensures that no table keeps loading while it stores values from before a mask was added or changed.
 *
 * <ol>
 *   <li>The masked table itself has to be rebuilt. In its own commit, that load marks as outdated the state of each
 *       downstream table that {@link MaskImpact} finds to store the old values.
 *   <li>A marked table loads only if it starts empty, and once the tables that it reads are clean. That removes its
 *       mark.
 *   <li>It then marks its own readers again, since one may have been created, or have saved its state, after the first
 *       marks were set.
 * </ol>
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
        // A table that starts over has no previous load, but its mark still says what its readers store.
        this.outdatedBy = marks(target.startsOver() ? stateBuffer.stateOf(target.name()) : previousLoad.state());
    }

    private static List<String> marks(Optional<TableState> state) {
        return state.map(found -> found.layout().outdatedBy()).orElse(List.of());
    }

    /** Refuses masks that do not fit the stored rows, and a new key that is too short. */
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

    /** Refuses changed masks, under which old rows would keep clear values, or hashes that no new row matches. */
    private void requireSameMasks() {
        target.layout().map(TableState.Layout::masks).ifPresent(before -> {
            boolean hasRemovedMask = !table.rules().masks().keySet().containsAll(before.keySet());
            if ((hasNewMask(before) || (hasRemovedMask && !table.isEmptiedEachLoad())) && !wasEmptiedByItsUser()) {
                throw new Failure(
                        hasOtherKey(before) ? ErrorCode.MASK_KEY_INVALID : ErrorCode.REBUILD_NEEDED,
                        "The stored rows were loaded with other masks, another type of a hashed column, or another {}."
                                + " Change that back, or {}.{}",
                        safe(Mask.KEY_VARIABLE),
                        safe(howToEmpty()),
                        downstreamWarning(impact(changedColumns()).storingTables())
                                .map(safe(" ")::plus)
                                .orElse(Message.EMPTY));
            }
        });
    }

    private boolean hasOtherKey(Map<String, String> before) {
        return table.rules().columns().stream().anyMatch(column -> {
            String stored = before.getOrDefault(fold(column.name()), "");
            return column.mask() instanceof Mask.Hash hash
                    && stored.startsWith(Mask.Hash.NAME)
                    && !stored.startsWith(hash.toString());
        });
    }

    private boolean hasNewMask(Map<String, String> before) {
        return table.rules().columns().stream()
                .anyMatch(column ->
                        column.mask() != null && !column.isMaskedAs(before.getOrDefault(fold(column.name()), "")));
    }

    /** Asks the table itself, because {@link Target} does not check whether a table that is replaced has rows. */
    private boolean wasEmptiedByItsUser() {
        return !target.isMadeBySmelter() && !session.exists(Query.allOf(target.quoted()));
    }

    /** Tells the user how to empty the table. A rebuild refuses a table that the user made, and one of pushed rows. */
    private String howToEmpty() {
        if (!target.isMadeBySmelter()) {
            return "empty the table yourself";
        }
        return table.has(SourceTrait.PUSHED)
                ? "drop the table yourself, and push its rows again"
                : "rebuild the table, which drops its rows and rejects";
    }

    /** Refuses a short key, unless stored hashes were made with it: such a key has to keep working. */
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
        Predicate<TableState> usesMask =
                state -> state.layout().masks().values().stream().anyMatch(record -> record.startsWith(mask));
        return previousLoad.state().filter(usesMask).isPresent()
                || stateBuffer.states().values().stream().anyMatch(usesMask);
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

    /**
     * Deletes earlier runs' rejects and messages, which may quote old values, and marks the tables that store such
     * values. It runs after the table's load.
     */
    public void record(long runId, Consumer<Message> warn) {

        Map<String, String> before = target.previousLoad()
                .state()
                .map(state -> state.layout().masks())
                .orElse(Map.of());
        if (!outdatedBy.isEmpty() || hasNewMask(before)) {
            deleteRejectsAndMessages(table, runId);
        }
        List<String> changed = changedColumns();
        if (!changed.isEmpty()) {
            MaskImpact impact = impact(changed);
            for (Table reader : impact.quotingTables()) {
                deleteRejectsAndMessages(reader, runId);
                stateBuffer.defer(new KnownRejects(session, stateBuffer.recordedAs(reader))::forget);
            }
            impact.storingTables().forEach(outdated -> mark(outdated, changed));
            downstreamWarning(impact.storingTables()).ifPresent(warn);
        }
        if (!outdatedBy.isEmpty()) {
            impact(outdatedBy).storingTables().stream()
                    .filter(outdated -> project.graph().inputs(outdated).contains(table))
                    .forEach(outdated -> mark(outdated, outdatedBy));
        }
    }

    /** Lists the columns, as {@code schema.table.column}, that the last load wrote with no mask or with another. */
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

    private MaskImpact impact(List<String> columns) {
        return new MaskImpact(
                session,
                project,
                stateBuffer,
                columns.stream()
                        .map(column -> column.split("\\.", 3))
                        .map(parts -> new SourceColumn(new TableName(parts[0], parts[1]), parts[2]))
                        .toList());
    }

    /** Marks a table as outdated. A script is not marked, because Smelter cannot empty its tables. */
    private void mark(Table outdated, List<String> causes) {
        if (!outdated.has(WriteTrait.UNMANAGED)) {
            stateBuffer.changeLayout(
                    stateBuffer.recordedAs(outdated),
                    layout -> layout.withOutdatedBy(Stream.concat(layout.outdatedBy().stream(), causes.stream())
                            .distinct()
                            .toList()));
        }
    }

    private void deleteRejectsAndMessages(Table quoted, long runId) {
        stateBuffer.defer(() -> {
            new Rejects(session).forget(quoted.name(), runId);
            new Rejects(session).clearStepMessages(quoted.name(), runId);
        });
    }

    private static Optional<Message> downstreamWarning(List<Table> storingTables) {
        return storingTables.isEmpty()
                ? Optional.empty()
                : Optional.of(Message.of(
                        "These tables downstream still have values from before the mask: {}.",
                        safe(storingTables.stream()
                                .map(outdated -> outdated.name() + " (" + remedy(outdated) + ")")
                                .collect(joining(", ")))));
    }

    private static String remedy(Table outdated) {
        return outdated.has(WriteTrait.UNMANAGED)
                ? "a script: clear its tables yourself"
                : outdated.isEmptiedEachLoad() ? "until its next load" : "rebuild it";
    }
}
