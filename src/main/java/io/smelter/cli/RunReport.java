package io.smelter.cli;

import static java.util.stream.Collectors.joining;

import io.smelter.cli.TextTable.Heading;
import io.smelter.control.Status;
import io.smelter.control.history.FailedCheck;
import io.smelter.control.history.RowCounts;
import io.smelter.control.history.Run;
import io.smelter.control.history.Step;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Formats the summary of a finished run: a row for each step, then each step's notes, then the outcome. */
final class RunReport {
    private record Count(String title, ToLongFunction<RowCounts> of) {}

    private static final List<Count> COUNTS = List.of(
            new Count("read", RowCounts::read),
            new Count("inserted", RowCounts::inserted),
            new Count("updated", RowCounts::updated),
            new Count("unchanged", RowCounts::unchanged),
            new Count("deleted", RowCounts::deleted),
            new Count("superseded", RowCounts::superseded),
            new Count("filtered", RowCounts::filtered),
            new Count("rejected", RowCounts::rejected),
            new Count("missing", RowCounts::missing));

    private RunReport() {}

    static List<String> lines(Run run) {
        List<String> lines = new ArrayList<>(table(run.steps()).toList());
        for (Step step : run.steps()) {
            List<String> notes = notes(step);
            if (!notes.isEmpty()) {
                lines.addAll(List.of("", step.table()));
                notes.forEach(note -> lines.add("  " + note));
            }
        }
        lines.addAll(List.of("", outcome(run)));
        return lines;
    }

    /** Formats a row for each step. A count that is zero for every step gets no column. */
    private static Stream<String> table(List<Step> steps) {
        List<Count> counts = COUNTS.stream()
                .filter(count -> steps.stream().anyMatch(step -> count.of().applyAsLong(step.rows()) > 0))
                .toList();
        List<Heading> headings = new ArrayList<>(List.of(new Heading("table", false), new Heading("status", false)));
        counts.forEach(count -> headings.add(new Heading(count.title(), true)));
        headings.add(new Heading("time", true));
        return TextTable.lines(
                headings, steps.stream().map(step -> row(step, counts)).toList());
    }

    private static List<String> row(Step step, List<Count> counts) {
        List<String> cells = new ArrayList<>(List.of(step.table(), step.status().toString()));
        counts.forEach(count -> cells.add(
                step.startedAt() == null ? "" : Figures.number(count.of().applyAsLong(step.rows()))));
        cells.add(Figures.duration(step.durationMs()));
        return cells;
    }

    private static List<String> notes(Step step) {
        List<String> notes = new ArrayList<>();
        if (step.watermark() != null) {
            notes.add(
                    (step.reads() == null ? "" : "read " + step.reads() + "; ") + "watermark now " + step.watermark());
        }
        step.messages().forEach(message -> notes.addAll(labelled("printed", message)));
        step.rejects()
                .forEach(reject -> notes.addAll(labelled(
                        "rejected",
                        Figures.counted(reject.rows(), "row") + ": "
                                + (reject.column() == null ? "" : reject.column() + " ") + reject.reason())));
        step.lookups().stream()
                .filter(lookup -> lookup.unknown() + lookup.corrupt() + lookup.repaired() > 0)
                .forEach(lookup -> notes.add("lookup: %s has %s unknown (-1), %s corrupt (-2), %s repaired"
                        .formatted(
                                lookup.column(),
                                Figures.number(lookup.unknown()),
                                Figures.number(lookup.corrupt()),
                                Figures.number(lookup.repaired()))));
        step.warnings().forEach(warning -> notes.addAll(labelled("warning", warning)));
        if (step.error() != null) {
            notes.addAll(labelled(step.status().toString(), step.error() + " [" + step.errorCode() + "]"));
        }
        step.failedChecks().forEach(check -> notes.addAll(samples(check)));
        return notes;
    }

    private static List<String> labelled(String label, String text) {
        return (label + ": " + text.lines().collect(joining("\n  "))).lines().toList();
    }

    private static List<String> samples(FailedCheck check) {
        if (check.samples().isEmpty()) {
            return List.of();
        }
        List<Heading> headings = check.samples().get(0).entrySet().stream()
                .map(column -> new Heading(column.getKey(), column.getValue() instanceof Number))
                .toList();
        List<List<String>> rows = check.samples().stream()
                .map(sample -> headings.stream()
                        .map(column -> TextTable.cell(sample.get(column.title())))
                        .toList())
                .toList();
        List<String> lines = new ArrayList<>(labelled(
                "check", check.check() + " (" + rows.size() + " of " + Figures.counted(check.rows(), "row") + ")"));
        TextTable.lines(headings, rows).forEach(line -> lines.add("  " + line));
        return lines;
    }

    private static String outcome(Run run) {
        Map<Status, Long> statuses = new EnumMap<>(Status.class);
        run.steps().forEach(step -> statuses.merge(step.status(), 1L, Long::sum));
        String tally = statuses.entrySet().stream()
                .map(status -> Figures.number(status.getValue()) + " " + status.getKey())
                .collect(joining(", "));
        return (run.request().dryRun() ? "Dry run " : "Run ") + run.id() + " " + run.status()
                + (run.durationMs() == null ? "" : " in " + Figures.duration(run.durationMs())) + ": "
                + Figures.counted(run.steps().size(), "table") + (statuses.size() > 1 ? " (" + tally + ")." : ".");
    }
}
