package io.smelter.source.draft;

import static io.smelter.error.Message.safe;

import com.fasterxml.jackson.core.type.TypeReference;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.error.PlacedFailure;
import io.smelter.project.yaml.YamlText;
import io.smelter.source.Trace;
import io.smelter.source.layout.Fields;
import io.smelter.sql.Json;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The rows that a reading rejects. A draft may reject what is not data: a note around the table, or a header's other lines.
 * For real rows it needs a setting that loads them, or else the user's consent.
 *
 * @param first the first of them, in the order of the files
 */
record RejectedRows(StagedRows staged, Optional<HeaderCandidate> header, long count, List<Row> first) {

    private static final int EXAMINED = 10_000;
    private static final Pattern SHORT = Pattern.compile("short_rows: pad|^has 1 field where");
    private static final Pattern WRONG_WIDTH = Pattern.compile("^has \\d+ fields? where");
    private static final Pattern CELL_ERROR = Pattern.compile("(?s)has an error, .*? under '(.*)'");

    /** A rejected row. It has fields only if it comes from delimited text or a grid. */
    record Row(Place place, String reason, List<String> fields, boolean isAroundTable) {

        boolean isShort() {
            return SHORT.matcher(reason).find();
        }

        @Override
        public String toString() {
            return "line " + place.line() + " " + reason;
        }
    }

    static RejectedRows of(StagedRows staged, Optional<HeaderCandidate> header) {
        String sql =
                ("select %1$s, %2$s, %3$s, %4$s, coalesce(%2$s not between first_row and last_row, false) from %5$s"
                                + " left join (select %1$s, min(%2$s) as first_row, max(%2$s) as last_row from %5$s where %3$s is null"
                                + " group by 1) using (%1$s) where %3$s is not null order by 1, 2 limit %6$d")
                        .formatted(Trace.FILE, Trace.LINE, Trace.REASON, Trace.RECORD, staged.table(), EXAMINED);
        List<Row> rows = staged.workspace().intake().query(sql, row -> {
            String record = String.valueOf(row.getString(4));
            return new Row(
                    new Place(String.valueOf(row.getString(1)), row.getInt(2)),
                    row.getString(3),
                    header.isPresent() && record.startsWith("[")
                            ? Json.read(record, new TypeReference<List<String>>() {})
                            : List.of(),
                    row.getBoolean(5));
        });
        return new RejectedRows(staged, header, staged.count(staged.rejected()), rows);
    }

    private List<Row> real() {
        return first.stream().filter(row -> !isNote(row) && !isHeaderLine(row)).toList();
    }

    /** Says whether the row is a lone phrase before or after the table. A lone word could be a row that was cut short. */
    private static boolean isNote(Row row) {
        return row.isAroundTable()
                && Fields.filledCount(row.fields()) == 1
                && String.join("", row.fields()).strip().matches("(?s)[^\\d,;|\\t].*[ :].*");
    }

    private boolean isHeaderLine(Row row) {
        return row.reason().startsWith("repeats the header")
                || (row.reason().startsWith("stands above the header")
                        && header.filter(found -> found.namesValues(row.fields()))
                                .isPresent());
    }

    /** Finds a setting that loads rejected real rows, and that the definition does not have yet. */
    Optional<Part> fix(Part part, Predicate<Part> rejectsNothing) {
        List<Row> real = real();
        if (!part.states("header") && real.stream().anyMatch(row -> row.reason().startsWith("is a header"))) {
            return Optional.of(part.with("header", "true"));
        }
        return padded(part, real).or(() -> requoted(part, real, rejectsNothing)).or(() -> withErrorsAsText(part, real));
    }

    /** Pads short rows, unless one has a value that does not suit its column, and so lacks a field in the middle. In fixed width without a header, a short line may as well be a note. */
    private Optional<Part> padded(Part part, List<Row> real) {
        List<Row> shortRows = real.stream().filter(Row::isShort).toList();
        boolean areInPlace = shortRows.stream()
                .allMatch(row -> header.map(found -> found.suits(row.fields()))
                        .orElse(part.hasPositions() && part.states("header")));
        return shortRows.isEmpty() || !areInPlace || part.states("short_rows")
                ? Optional.empty()
                : Optional.of(part.with("short_rows", "pad")
                        .withCaution("Some rows end early, as on line "
                                + shortRows.get(0).place().line() + ". short_rows makes their last columns null."));
    }

    /** Tries single quotes and backslashes, where a row that has one was split into too many fields. */
    private static Optional<Part> requoted(Part part, List<Row> real, Predicate<Part> rejectsNothing) {
        List<String> fields = real.stream()
                .filter(row -> WRONG_WIDTH.matcher(row.reason()).find())
                .flatMap(row -> row.fields().stream())
                .toList();
        List<Part> tries = new ArrayList<>();
        if (!part.states("quote") && fields.stream().anyMatch(field -> field.startsWith("'"))) {
            tries.add(part.with("quote", YamlText.value("'")));
        }
        if (!part.states("escape") && fields.stream().anyMatch(field -> field.endsWith("\\"))) {
            tries.add(part.with("escape", YamlText.value("\\")));
        }
        return tries.stream().filter(rejectsNothing).findFirst();
    }

    /** Gives a type to the columns that have cells such as #N/A. The reader then passes those on, for {@code null_if}. */
    private Optional<Part> withErrorsAsText(Part part, List<Row> real) {
        Set<String> names = real.stream()
                .map(row -> CELL_ERROR.matcher(row.reason()))
                .filter(Matcher::matches)
                .map(found -> found.group(1))
                .collect(Collectors.toSet());
        Part all = part.withColumns(Column.names(staged.columns()));
        Part typed = all;
        for (Column column : staged.columns()) {
            if (names.contains(column.name())) {
                typed = typed.withRule(
                        column.name(),
                        "type",
                        (column.type().isText() ? SqlType.decimal(38, 14) : column.type()).toString());
            }
        }
        return typed.equals(all) ? Optional.empty() : Optional.of(typed);
    }

    static Failure errorsInText(Column column) {
        return new Failure(
                ErrorCode.MALFORMED_INPUT,
                "Column '{}' has errors, or formulas that were never calculated, and their rows would be rejected. Correct the"
                        + " cells and save the workbook, or run init with --max-rejects and the number of such rows.",
                column.name());
    }

    /** Asks what to do about the rows that a draft would lose. */
    void requireNoRealRows() {
        List<Row> real = real();
        if (real.isEmpty() && count == first.size()) {
            return;
        }
        Row row = (real.isEmpty() ? first : real).get(0);
        String reason = row.reason().replaceFirst(" \\(short_rows: .*", "");
        if (staged.count(staged.rows()) == 0) {
            throw new PlacedFailure(
                    row.place(),
                    ErrorCode.MALFORMED_INPUT,
                    "No row can be read. This one {}. Correct the file{}.",
                    reason,
                    safe(WRONG_WIDTH.matcher(reason).find() ? ", so that its header names every field" : ""));
        }
        throw new PlacedFailure(
                row.place(),
                ErrorCode.MALFORMED_INPUT,
                "This row {}. A draft would lose {} of {} rows. Correct the file, or run init with --max-rejects {} to send them to etl.rejects.{}",
                reason,
                count,
                count + staged.count(staged.rows()),
                count,
                safe(
                        row.isShort()
                                ? " If it is their last fields that rows lack, add short_rows: pad to the source."
                                : ""));
    }

    Optional<String> caution() {
        return first.stream()
                .findFirst()
                .map(row -> "max_rejects sends " + (count == 1 ? "a line" : count + " lines")
                        + (real().isEmpty() ? " of notes or headings" : "") + " to etl.rejects: " + row + ".");
    }
}
