package io.smelter.source.draft;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.source.Batch;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.SourceConnector;
import io.smelter.source.SqlBinder;
import io.smelter.source.Workspace;
import io.smelter.source.read.Sources;
import io.smelter.source.store.FileSet;
import io.smelter.warehouse.Column;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Drafts one table, whose place in its file is known.
 *
 * <ol>
 *   <li>It reads the table into {@link StagedRows}, through a definition without types.
 *   <li>While rows are rejected, it adds the setting that {@link RejectedRows} finds for them and reads again. If real rows are
 *       still rejected, it asks.
 *   <li>{@link TextColumn} infers the type of each text column, and {@link TypedColumn} checks the others.
 *   <li>It adds cautions about notes and totals, and suggests a key and a cursor.
 * </ol>
 *
 * @param warnings receives the workspace's warnings
 */
record TableDrafter(FileDrafter files, Workspace workspace, List<String> warnings) {

    /** Drafts a table whose format has no types, or not for every value. */
    Draft ofText(Part part, Optional<HeaderCandidate> header) {
        return draft(part, header, TextColumn::draft);
    }

    Draft ofTyped(Part part) {
        return draft(part, Optional.empty(), TextColumn::draftInTypedFormat);
    }

    private Draft draft(Part part, Optional<HeaderCandidate> header, Function<TextColumn, DraftColumn> typing) {
        StagedRows staged = read(part);
        RejectedRows rejected = RejectedRows.of(staged, header);
        if (rejected.count() > files.hints().maxRejects()) {
            Optional<Part> fixed = rejected.fix(part, this::rejectsNothing);
            if (fixed.isPresent()) {
                return draft(fixed.get(), header, typing);
            }
            rejected.requireNoRealRows();
        }
        List<String> cautions = new ArrayList<>(part.cautions());
        cautions.addAll(warnings.stream()
                .filter(warning -> !warning.contains("digits of a second"))
                .toList());
        rejected.caution().ifPresent(cautions::add);
        cautions.addAll(staged.cautions());
        List<DraftColumn> columns = new ArrayList<>();
        for (Column column : staged.columns()) {
            Function<TextColumn, DraftColumn> own = staged.isFromFolder(column) ? TextColumn::draft : typing;
            DraftColumn drafted = column.type().isText()
                    ? own.apply(new TextColumn(ColumnValues.of(staged, column)))
                    : TypedColumn.draft(staged, column);
            if (part.rule(column.name(), "type").isPresent() && drafted.type().isText()) {
                throw RejectedRows.errorsInText(column);
            }
            columns.add(drafted.withPlace(part.rule(column.name(), "at")
                    .map(at -> Map.of("at", at.replace("\"", "")))
                    .orElse(Map.of())));
        }
        List<String> key = staged.likelyKey(columns);
        List<DraftColumn> named = header
                .filter(found -> part.file().options().header())
                .map(found -> found.withHeadings(columns))
                .orElse(columns)
                .stream()
                .map(DraftColumn::withPortableName)
                .toList();
        return new Draft(
                part.name(),
                part.source(),
                named,
                rejected.count(),
                cautions,
                new Suggestions(
                        IntStream.range(0, named.size())
                                .filter(i -> key.contains(columns.get(i).name()))
                                .mapToObj(i -> named.get(i).name())
                                .toList(),
                        "This key is in every row of the file, and never twice.",
                        Suggestions.cursorAmong(named)));
    }

    private boolean rejectsNothing(Part part) {
        List<String> before = List.copyOf(warnings);
        try {
            StagedRows staged = read(part);
            return staged.count(staged.rejected()) == 0;
        } catch (Failure doesNotFit) {
            return false;
        } finally {
            warnings.clear();
            warnings.addAll(before);
        }
    }

    private StagedRows read(Part part) {
        warnings.clear();
        Project project = part.project();
        Table table = project.tables().get(0);
        SourceConnector source = new Sources(
                        files.dataFolder(),
                        files.spool(),
                        new SqlBinder(project, files.warehouse().dialect(), Map.of()))
                .of(table);
        FileSet found = source.listFiles(List.of(), Instant.MAX);
        Batch batch = source.read(new ReadRequest(table, new Range.All(""), found, List.of(), Instant.EPOCH), workspace)
                .batch();
        batch.requireUsableNames();
        if (batch.columns().isEmpty()) {
            throw new Failure(ErrorCode.EMPTY_INPUT, "The file has no records, so its columns are unknown.");
        }
        return StagedRows.of(batch, found, workspace);
    }
}
