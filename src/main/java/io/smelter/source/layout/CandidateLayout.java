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
public record CandidateLayout(char delimiter, List<Line> records, int headerIndex) {

    public static CandidateLayout withoutHeader(char delimiter, List<Line> records) {
        return new CandidateLayout(delimiter, records, -1);
    }

    /** Says whether a space follows each of the header's separators, as in "id, name". */
    public boolean isSpaced() {
        return hasHeader()
                && width() > 1
                && header().subList(1, width()).stream().allMatch(name -> name.startsWith(" "));
    }

    /** Gives one reading for each record as the header, from the top. */
    Stream<CandidateLayout> withEachHeader() {
        return IntStream.range(0, records.size()).mapToObj(index -> new CandidateLayout(delimiter, records, index));
    }

    boolean hasHeader() {
        return headerIndex >= 0;
    }

    List<String> header() {
        return fields(headerIndex);
    }

    long headerLine() {
        return hasHeader() ? line(headerIndex) : 0;
    }

    /** Counts the header's fields, up to its last name. */
    int width() {
        return Fields.filledWidth(header());
    }

    /** Gives the column names. A column without a name counts only if it has values, or a named one follows it. */
    List<String> names() {
        int widestRow = rows().stream().mapToInt(Fields::filledWidth).max().orElse(0);
        return IntStream.range(0, Math.max(width(), Math.min(header().size(), widestRow)))
                .mapToObj(i -> Fields.name(header().get(i), i))
                .toList();
    }

    List<List<String>> rows() {
        return records.stream().skip(headerIndex + 1L).map(Line::fields).toList();
    }

    long rowsOfWidth(int width) {
        return rows().stream()
                .filter(row -> row.size() == width || Fields.filledWidth(row) == width)
                .count();
    }

    /** Counts the rows that are as wide as the header. */
    long agreement() {
        return rowsOfWidth(width());
    }

    boolean mostRowsAgree() {
        return agreement() * 2 > rows().size();
    }

    List<List<String>> aboveHeader() {
        return records.stream().limit(headerIndex).map(Line::fields).toList();
    }

    boolean hasEmptyLineAboveHeader() {
        return followsEmptyLine(headerIndex);
    }

    /** Gives the header's line, or an earlier one if the lines just above it look like rows and not like a title. */
    long firstLine() {
        int first = headerIndex;
        while (first > 0 && !followsEmptyLine(first) && looksLikeRow(first - 1)) {
            first--;
        }
        return hasHeader() ? line(first) : 1;
    }

    private boolean looksLikeRow(int index) {
        long filled = Fields.filledCount(fields(index));
        // Above a lone column a title has the shape of a row, so only the first line may be one.
        return fields(index).size() == header().size() && filled * 2 > width() && (filled > 1 || index > 0);
    }

    private boolean followsEmptyLine(int index) {
        return line(index) > line(index - 1) + records.get(index - 1).height();
    }

    private List<String> fields(int index) {
        return records.get(index).fields();
    }

    private long line(int index) {
        return records.get(index).number();
    }
}
