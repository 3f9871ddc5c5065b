package io.smelter.source.draft;

import io.smelter.error.ErrorCode;
import io.smelter.project.FileOptions;
import io.smelter.source.input.DataFile;
import io.smelter.sql.Names;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds the columns of a fixed-width file, where its header shows them. Blanks alone do not, since fields may touch.
 *
 * <p>Dashes under the header give the positions. Without them, a column is a run of positions that some line of the file fills,
 * and each must have a name above it. Names are at least two spaces apart, or else they could be the words of one name.
 */
final class FixedPositions {

    private static final Pattern DASHES = Pattern.compile("-+");
    private static final Pattern NAME = Pattern.compile("\\S+( \\S+)*");

    /** Runs from {@code start}, counted from 0, to just before {@code end}. */
    private record Span(int start, int end) {

        String in(String line) {
            return line.substring(Math.min(start, line.length()), Math.min(end, line.length()))
                    .strip();
        }
    }

    private FixedPositions() {}

    /** Declares the columns with their positions, or asks for them. */
    static Part placed(Part part, DataFile file, FileOptions options) {
        try (BufferedReader text = file.openLines(options.encoding())) {
            Iterator<String> lines = text.lines()
                    .filter(line -> !line.isBlank() && !line.matches("\\(\\d+ rows?( affected)?\\)"))
                    .iterator();
            String header = lines.hasNext() ? lines.next() : "";
            List<Span> spans =
                    lines.hasNext() && !Boolean.FALSE.equals(options.statedHeader()) ? spans(header, lines) : List.of();
            List<String> names = spans.stream().map(span -> span.in(header)).toList();
            if (names.size() < 2
                    || !names.stream().allMatch(name -> name.matches("[\\p{L}_#].*"))
                    || names.stream().map(Names::fold).distinct().count() < names.size()) {
                throw file.failure(
                        0,
                        ErrorCode.AMBIGUOUS_LAYOUT,
                        "This file is fixed width, by its look, and no header shows where its columns are. Run init on it with each"
                                + " one's name and positions, as in --columns id:1-4,name:5-20. If it is delimited after all, use --source delimiter=MARK.");
            }
            Part placed = new Part(part.name(), part.source(), Map.of(), part.cautions())
                    .with("header", "true")
                    .withCaution(
                            "The positions come from the header and this file's values. Check them against the sender's layout.");
            for (Span span : spans) {
                placed = placed.withRule(span.in(header), "at", (span.start() + 1) + "-" + span.end());
            }
            return placed;
        } catch (IOException | UncheckedIOException e) {
            throw file.unreadable(e);
        }
    }

    /** Gives nothing if the header and the rows leave a doubt. */
    private static List<Span> spans(String header, Iterator<String> rows) {
        String second = rows.next();
        boolean isUnderlined = second.matches("[- ]+");
        BitSet filled = new BitSet();
        BitSet wordEnds = new BitSet();
        Consumer<String> add = row -> {
            BitSet own = filled(row);
            filled.or(own);
            runs(own).forEach(word -> wordEnds.set(word.end() - 1));
        };
        if (!isUnderlined) {
            add.accept(second);
        }
        rows.forEachRemaining(add);
        List<Span> names = (isUnderlined ? DASHES.matcher(second) : NAME.matcher(header))
                .results()
                .map(name -> new Span(name.start(), name.end()))
                .toList();
        BitSet used = (BitSet) filled.clone();
        names.forEach(name -> used.set(name.start(), name.end()));
        List<Span> runs = runs(used);
        boolean matchesNames = isUnderlined
                ? runs.equals(names)
                : runs.size() == names.size()
                        && runs.stream()
                                .allMatch(run -> !run.in(header).isEmpty()
                                        && runs(filled.get(run.start(), run.end()))
                                                        .size()
                                                < 2);
        if (!matchesNames) {
            return List.of();
        }
        // A later file may have longer values, so a gap goes to the column that would grow into it.
        IntPredicate isAlignedRight = i -> names.get(i).end() == runs.get(i).end()
                && wordEnds.nextSetBit(runs.get(i).start()) == runs.get(i).end() - 1;
        List<Span> spans = new ArrayList<>();
        int start = 0;
        for (int i = 0; i < runs.size(); i++) {
            int end = i + 1 == runs.size() || isAlignedRight.test(i) || isAlignedRight.test(i + 1)
                    ? runs.get(i).end()
                    : runs.get(i + 1).start();
            spans.add(new Span(start, end));
            start = end;
        }
        return spans;
    }

    private static BitSet filled(String line) {
        BitSet filled = new BitSet();
        int[] characters = line.codePoints().toArray();
        IntStream.range(0, characters.length).filter(i -> characters[i] != ' ').forEach(filled::set);
        return filled;
    }

    private static List<Span> runs(BitSet positions) {
        List<Span> runs = new ArrayList<>();
        for (int start = positions.nextSetBit(0);
                start >= 0;
                start = positions.nextSetBit(positions.nextClearBit(start))) {
            runs.add(new Span(start, positions.nextClearBit(start)));
        }
        return runs;
    }
}
