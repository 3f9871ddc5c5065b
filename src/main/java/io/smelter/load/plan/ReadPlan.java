package io.smelter.load.plan;

import static java.util.stream.Collectors.joining;

import io.smelter.control.RunRequest;
import io.smelter.control.state.Watermark;
import io.smelter.error.Message;
import io.smelter.load.context.PreviousLoad;
import io.smelter.project.Extract;
import io.smelter.project.SourceTrait;
import io.smelter.project.Table;
import io.smelter.project.WriteTrait;
import io.smelter.project.graph.Project;
import io.smelter.source.Range;
import io.smelter.source.store.FileSet;
import io.smelter.sql.Hashes;
import io.smelter.sql.SqlText;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Says which rows a load reads, and why. It is computed from the definition, the request and the previous load, without
 * asking the source. The first rule that applies decides:
 *
 * <ol>
 *   <li>A pushed table reads its push.
 *   <li>An append with no key reads its new files or its whole source, and never reads again for a changed definition.
 *   <li>A table with no {@code extract} reads everything.
 *   <li>A backfill reads the requested range.
 *   <li>A rebuild, a full refresh, changed logic or a failed {@link LoadIdCursorCheck} reads everything.
 *   <li>Any other load reads from its watermark or its new files, and {@link ReconcileSchedule} may add a reconcile.
 * </ol>
 *
 * @param logic the {@link LogicHash} to store after the load
 */
public record ReadPlan(Range range, String logic, Optional<Message> warning, Snapshot snapshot) {
    static final String NEW_PARAMS = "a param that picks its rows has a new value";

    /**
     * The time, params and files of one load.
     *
     * @param params a hash of the values of the params that pick the table's rows
     * @param files a hash of its source's files
     */
    public record Snapshot(Instant now, String params, String files) {

        /** Takes the params' formatted values by their case-folded names. */
        public static Snapshot of(
                Project project, Table table, Map<String, String> params, FileSet files, Instant now) {
            if (table.extract() instanceof Extract.Everything) {
                return new Snapshot(now, "", "");
            }
            String values = project.analysis().paramsThatPickRows(table).stream()
                    .sorted()
                    .map(name -> name + "=" + params.get(name))
                    .collect(joining("\0"));
            return new Snapshot(now, Hashes.of(values), Hashes.of(files.summary()));
        }

        boolean hasOtherParamsThan(PreviousLoad previousLoad) {
            String before = previousLoad.incremental().params();
            return before != null && !before.equals(params);
        }
    }

    /** Says whether the load reconciles, and so has work to do even if none of its inputs has changed. */
    public boolean reconciles() {
        return range instanceof Range.Since since && since.reconcile().isPresent();
    }

    public static ReadPlan of(
            Project project, Table table, RunRequest request, PreviousLoad previousLoad, Snapshot snapshot) {
        String logic = logic(project, table, previousLoad);
        String before =
                previousLoad.state().map(state -> state.lineage().logic()).orElse(logic);
        boolean changed = !LogicHash.identity(logic).equals(LogicHash.identity(before))
                && table.logic().rereadOnChange();
        if (table.has(SourceTrait.PUSHED)) {
            return new ReadPlan(new Range.Pushed(), logic, Optional.empty(), snapshot);
        }
        if (table.isKeylessAppend()) {
            return forKeylessAppend(table, request, previousLoad, logic, changed, snapshot);
        }
        if (table.extract() instanceof Extract.Everything) {
            return new ReadPlan(new Range.All(""), logic, Optional.empty(), snapshot);
        }
        if (request.backfills() && table.extract().canBackfill()) {
            // A backfill leaves the other rows alone. It keeps the old hash, so a full read that is due stays due.
            return forBackfill(table, request, before, snapshot);
        }
        Range range = reasonToReadAll(project, table, request, previousLoad, changed)
                .<Range>map(Range.All::new)
                .orElseGet(() -> incremental(project, table, request, previousLoad, snapshot));
        return new ReadPlan(range, logic, changed ? staleRowsWarning(table) : Optional.empty(), snapshot);
    }

    private static Range incremental(
            Project project, Table table, RunRequest request, PreviousLoad previousLoad, Snapshot snapshot) {
        Optional<String> watermark = previousLoad
                .watermark()
                .filter(mark -> table.extract().watermarkOf().orElse("").equals(mark.cursor()))
                .map(Watermark::value);
        if (watermark.isEmpty() && !(table.extract() instanceof Extract.NewFiles)) {
            return new Range.All(previousLoad.state().isEmpty() ? "this is its first load" : "it has no watermark");
        }
        if (table.extract() instanceof Extract.Cursor cursor) {
            return new Range.Since(
                    watermark.orElseThrow(),
                    new ReconcileSchedule(table, project, cursor.reconcile(), request, previousLoad, snapshot).due());
        }
        // With no cursor to compare by, reconciling is reading everything.
        if (request.reconcile()) {
            return new Range.All("the run asks to reconcile");
        }
        if (snapshot.hasOtherParamsThan(previousLoad)) {
            return new Range.All(NEW_PARAMS, false);
        }
        return watermark.<Range>map(Range.Since::new).orElseGet(Range.NewFiles::new);
    }

    /** Warns of stored rows that even a full read does not bring in line with a changed definition. */
    private static Optional<Message> staleRowsWarning(Table table) {
        if (table.has(WriteTrait.INSERTS_ONLY)) {
            return Optional.of(
                    Message.of(
                            "The definition has changed, but an append never changes its stored rows. Only a rebuild does that."));
        }
        return table.extract() instanceof Extract.NewFiles
                ? Optional.of(Message.of(
                        "The definition has changed. Stored keys that it would no longer load stay until a rebuild."))
                : Optional.empty();
    }

    private static ReadPlan forBackfill(Table table, RunRequest request, String logic, Snapshot snapshot) {
        if (request.to() != null && table.write().deletedWhen() != null) {
            return new ReadPlan(
                    new Range.Between(request.from(), null),
                    logic,
                    Optional.of(Message.of(
                            "The backfill went on past 'to', so that no key comes back that a later row deletes.")),
                    snapshot);
        }
        return new ReadPlan(new Range.Between(request.from(), request.to()), logic, Optional.empty(), snapshot);
    }

    /** Plans an append with no key, where reading anything twice would duplicate its rows. */
    private static ReadPlan forKeylessAppend(
            Table table,
            RunRequest request,
            PreviousLoad previousLoad,
            String logic,
            boolean changed,
            Snapshot snapshot) {
        boolean readsFiles = table.extract() instanceof Extract.NewFiles;
        Range range = readsFiles ? new Range.NewFiles() : new Range.All("");
        Message notReadAgain = Message.of(
                "the stored rows were not read again. Only a rebuild does that, from what the source still has.");
        Optional<Message> warning = Optional.empty();
        if (previousLoad.state().isPresent() && request.fullRefresh()) {
            range = readsFiles ? range : new Range.None();
            warning = Optional.of(
                    Message.of(
                            "A full refresh leaves appended rows alone, so {}",
                            readsFiles
                                    ? notReadAgain
                                    : Message.of(
                                            "nothing was read. An ordinary run appends the source's rows again, and a rebuild starts afresh.")));
        } else if (previousLoad.state().isPresent() && changed && !table.has(SourceTrait.IN_WAREHOUSE)) {
            warning = Optional.of(Message.of("The definition has changed, but {}", notReadAgain));
        } else if (readsFiles && snapshot.hasOtherParamsThan(previousLoad)) {
            warning = Optional.of(
                    Message.of("A param that picks its rows has a new value, but the files of {}", notReadAgain));
        }
        return new ReadPlan(range, logic, warning, snapshot);
    }

    private static Optional<String> reasonToReadAll(
            Project project, Table table, RunRequest request, PreviousLoad previousLoad, boolean changed) {
        if (request.rebuilds(table.name())) {
            return Optional.of("it is rebuilt");
        } else if (request.fullRefresh()) {
            return Optional.of("a full refresh was asked for");
        } else if (changed) {
            return Optional.of("its definition, or one upstream, has changed");
        } else if (previousLoad.state().isPresent()
                && table.extract() instanceof Extract.Cursor cursor
                && cursor.isLoadId()
                && table.has(SourceTrait.IN_WAREHOUSE)) {
            return LoadIdCursorCheck.reasonToReadAll(project, table, previousLoad);
        }
        return Optional.empty();
    }

    /**
     * Hashes the table's logic with that of its routines and upstream tables. A new rule upstream changes old rows
     * without moving their cursor values, so only a full read sees it.
     */
    private static String logic(Project project, Table table, PreviousLoad previousLoad) {
        Stream<String> routines = table.warehouseSql().stream()
                .flatMap(sql -> project.resolver().routinesIn(sql.text()).stream())
                .map(SqlText::essence);
        Stream<String> upstream = table.source().warehouseQuery().stream()
                .flatMap(sql -> project.resolver().tablesIn(sql.text()).stream())
                .map(input -> previousLoad
                        .of(input)
                        // A table that was rebuilt may have different rows at the same cursor values.
                        .map(state -> LogicHash.identity(state.lineage().logic())
                                + (input.isEmptiedEachLoad()
                                        ? ""
                                        : state.lineage().createdIn()))
                        .orElse(""));
        return LogicHash.of(
                project,
                table,
                previousLoad,
                Stream.concat(routines, upstream).map(part -> "\0" + part).collect(joining()));
    }
}
