package io.smelter.source.layout;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One way to read a file's sample: with this separator, and with this record as the header.
 *
 * @param records the records that are not blank
 * @param headerIndex -1 without a header
 */
public record CandidateLayout(String delimiter, List<Line> records, int headerIndex) {

    public static CandidateLayout withoutHeader(char delimiter, List<Line> records) {
        return withoutHeader(String.valueOf(delimiter), records);
    }

    public static CandidateLayout withoutHeader(String delimiter, List<Line> records) {
        return new CandidateLayout(delimiter, records, -1);
    }

    /** Says whether a space follows each of the header's separators, as in "id, name". */
    public boolean isSpaced() {
        return hasHeader()
                && width() > 1
                && header().subList(1, width()).stream().allMatch(name -> name.startsWith(" "));
    }

    /** Gives one reading for each record as the header, from the top. */
    public Stream<CandidateLayout> withEachHeader() {
        return IntStream.range(0, records.size()).mapToObj(index -> new CandidateLayout(delimiter, records, index));
    }

    /** Adds empty fields to the records that have fewer than this many. */
    public CandidateLayout paddedTo(int width) {
        return new CandidateLayout(
                delimiter,
                records.stream()
                        .map(line -> new Line(
                                line.number(),
                                line.height(),
                                Stream.concat(line.fields().stream(), Stream.generate(() -> ""))
                                        .limit(Math.max(width, line.fields().size()))
                                        .toList()))
                        .toList(),
                headerIndex);
    }

    boolean hasHeader() {
        return headerIndex >= 0;
    }

    List<String> header() {
        return fields(headerIndex);
    }

    public long headerLine() {
        return hasHeader() ? line(headerIndex) : 0;
    }

    /** Counts the header's fields, up to its last name. */
    int width() {
        return Fields.filledWidth(header());
    }

    /**
     * Gives the names as the header has them. A column without a name counts only if it has values, or a named one follows it.
     *
     * @param filledWidth how far the rows beyond the sample have values
     */
    List<String> names(int filledWidth) {
        int widestRow = rows().stream().mapToInt(Fields::filledWidth).reduce(filledWidth, Math::max);
        return IntStream.range(0, Math.max(width(), Math.min(header().size(), widestRow)))
                .mapToObj(i -> Fields.name(header().get(i), i))
                .toList();
    }

    List<List<String>> rows() {
        return records.stream()
                .skip(headerIndex + (isUnderlined() ? 2L : 1L))
                .map(Line::fields)
                .toList();
    }

    /** Says whether the next line underlines each name with dashes, as sqlcmd and psql do. */
    public boolean isUnderlined() {
        if (!hasHeader() || headerIndex + 1 == records.size() || followsEmptyLine(headerIndex + 1)) {
            return false;
        }
        List<String> next = fields(headerIndex + 1);
        List<String> dashes = next.size() == 1 ? List.of(next.get(0).split("\\+", -1)) : next;
        // A row of "-" for missing values is shorter than the names above it.
        return Fields.filledWidth(dashes) >= width()
                && dashes.stream().allMatch(field -> field.matches("[- ]*"))
                && IntStream.range(0, width())
                        .allMatch(i -> dashes.get(i).strip().length()
                                >= header().get(i).strip().length());
    }

    long rowsOfWidth(int width) {
        return rows().stream()
                .filter(row -> row.size() == width || Fields.filledWidth(row) == width)
                .count();
    }

    /** Counts the rows that are as wide as the header, with or without its unnamed columns at the end. */
    long agreement() {
        int width = width();
        return rows().stream()
                .filter(row ->
                        (row.size() >= width && row.size() <= header().size()) || Fields.filledWidth(row) == width)
                .count();
    }

    /** Counts the rows that have several fields, but fewer than the header. */
    long shortRows() {
        int width = width();
        return rows().stream()
                .filter(row -> row.size() > 1 && row.size() < width)
                .count();
    }

    List<Integer> typedColumns() {
        return CellKind.typedColumns(rows(), header().size());
    }

    /** Says whether the header has a word above a column of numbers or dates, which a row would not have. */
    boolean namesTypedColumn() {
        return typedColumns().stream().anyMatch(position -> CellKind.of(header(), position) == CellKind.WORD);
    }

    /** Says whether the header has a number or a date above more of them, and nothing else speaks for it. */
    boolean looksLikeRow() {
        return hasValueInHeader()
                && !isUnderlined()
                && !namesTypedColumn()
                && typedColumns().stream().anyMatch(position -> CellKind.of(header(), position) == CellKind.VALUE);
    }

    boolean hasValueInHeader() {
        return IntStream.range(0, width()).anyMatch(position -> CellKind.of(header(), position) == CellKind.VALUE);
    }

    List<List<String>> aboveHeader() {
        return records.stream().limit(headerIndex).map(Line::fields).toList();
    }

    boolean hasEmptyLineAboveHeader() {
        return followsEmptyLine(headerIndex);
    }

    boolean followsEmptyLine(int index) {
        return line(index) > line(index - 1) + records.get(index - 1).height();
    }

    private List<String> fields(int index) {
        return records.get(index).fields();
    }

    private long line(int index) {
        return records.get(index).number();
    }
}
