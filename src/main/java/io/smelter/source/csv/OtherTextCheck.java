package io.smelter.source.csv;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.FileOptions;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.LayoutFinder;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Refuses text that is not delimited, or not by the usual separators, and that would otherwise load as junk. It is asked only
 * when the definition's names confirm no header, so declaring a column overrules it.
 */
record OtherTextCheck(DataFile file, FileOptions options, CsvSample sample) {
    /** A header such as {@code <TICKER>,<DATE>} is not markup. */
    private static final Pattern MARKUP = Pattern.compile("\\s*<([?!]|[\\p{L}_][^<>]*>(?![,;\\t|]))");

    private static final Pattern HTML = Pattern.compile("(?i)<(!doctype html|html|table)\\b");
    private static final Pattern JSON = Pattern.compile("\\s*(\\[\\s*)?\\{\\s*\"[^\"\\n]*\"\\s*:");

    /** Padding between two values. Padding beside a separator is ordinary in delimited text. */
    private static final Pattern GAP = Pattern.compile("(?<=[^\\s,;|\"]) {2,}+(?=[^\\s,;|\"])");

    private static final Pattern SEPARATOR = Pattern.compile("[,;|\\t]");
    private static final Pattern UNUSUAL_SEPARATOR = Pattern.compile("[~|^¦§\\x01\\x1F][~|^¦§*#@!]*|[*#@!]+\\|[*#@!]+");
    private static final int SHORTEST_RECORD = 12;
    private static final int MANY_LINES = 20;

    void refuse() {
        String text = sample.text();
        if (MARKUP.matcher(text).lookingAt() && (text.contains("</") || text.contains("/>"))) {
            throw HTML.matcher(text).find()
                    ? failure("a web page. Set format: html")
                    : failure("XML. Set format: xml, and name the repeated element with 'records'");
        }
        if (JSON.matcher(text).lookingAt()) {
            throw failure("JSON. Set format: json, or jsonl if each line is a record");
        }
        List<String> lines = text.lines()
                .filter(line -> !line.isBlank())
                .limit(LayoutFinder.SAMPLE_LINES)
                .toList();
        if (options.delimiter() == null && lines.size() > 1) {
            refuseUnusualSeparator(lines);
            refuseColons(lines);
            if (hasAlignedGaps(lines) || hasBlankPosition(lines) || areUnseparatedRecords(lines)) {
                throw failure(
                        "fixed width, by its look. Set format: fixed, and give each column its position, as in at: 1-10."
                                + " If it is delimited after all, set 'delimiter'");
            }
        }
    }

    private Failure failure(String kind) {
        return file.failure(0, ErrorCode.AMBIGUOUS_LAYOUT, "This file is not delimited text, but {}.", safe(kind));
    }

    /** Fails if every line has the same number of a separator such as ~ or ~|~, and of no usual one beside it. */
    private void refuseUnusualSeparator(List<String> lines) {
        List<String> marks = separators(lines.get(0));
        if (!marks.isEmpty()
                && !marks.get(0).equals("|")
                && Set.copyOf(marks).size() == 1
                && !SEPARATOR.matcher(lines.get(0).replace(marks.get(0), "")).find()
                && !lines.get(0).endsWith(marks.get(0))
                && isMost(lines, line -> count(line, marks.get(0)) == marks.size())
                && count(lines.get(1), marks.get(0)) == marks.size()) {
            throw askForSeparator(marks.get(0));
        }
    }

    /** Fails if :: splits every line alike, and no usual separator does. */
    private void refuseColons(List<String> lines) {
        Predicate<String> splitsAlike = mark ->
                lines.stream().allMatch(line -> line.contains(mark) && count(line, mark) == count(lines.get(0), mark));
        if (splitsAlike.test("::") && Stream.of(",", ";", "|", "\t").noneMatch(splitsAlike)) {
            throw askForSeparator("::");
        }
    }

    private Failure askForSeparator(String mark) {
        return file.failure(
                1,
                ErrorCode.AMBIGUOUS_LAYOUT,
                "\"{}\" seems to separate the fields. Say so, or name another: set 'delimiter' in the source.",
                safe(mark.replace("\u0001", "\\x01").replace("\u001F", "\\x1F")));
    }

    /** Says whether many lines without separators, the first included, all have a space at one position. */
    private static boolean hasBlankPosition(List<String> lines) {
        String first = lines.get(0);
        return lines.size() >= MANY_LINES
                && !isMost(lines, line -> SEPARATOR.matcher(line).find())
                && IntStream.range(1, first.stripTrailing().length())
                        .anyMatch(at -> lines.stream().allMatch(line -> line.startsWith(" ", at)));
    }

    private static List<String> separators(String line) {
        return UNUSUAL_SEPARATOR.matcher(line).results().map(MatchResult::group).toList();
    }

    private static int count(String line, String separator) {
        return line.split(Pattern.quote(separator), -1).length - 1;
    }

    /** Says whether most lines have padding at one position. In delimited rows under a plain first line, it is part of a value. */
    private static boolean hasAlignedGaps(List<String> lines) {
        if (!GAP.matcher(lines.get(0)).find()
                && isMost(lines, line -> SEPARATOR.matcher(line).find())) {
            return false;
        }
        int[] gaps = new int[lines.stream().mapToInt(String::length).max().orElse(0)];
        for (String line : lines) {
            GAP.matcher(line)
                    .results()
                    .forEach(gap -> IntStream.range(gap.start(), gap.end()).forEach(at -> gaps[at]++));
        }
        int most = IntStream.of(gaps).max().orElse(0);
        return most > 1 && most * 2 > lines.size();
    }

    /** Says whether all lines are equally long and lack separators, and the first has digits, as a header would not. */
    private static boolean areUnseparatedRecords(List<String> lines) {
        String first = lines.get(0);
        return first.length() >= SHORTEST_RECORD
                && first.chars().filter(Character::isDigit).count() > 4
                && lines.stream().allMatch(line -> line.length() == first.length())
                && !SEPARATOR.matcher(first).find();
    }

    private static boolean isMost(List<String> lines, Predicate<String> test) {
        return lines.stream().filter(test).count() * 2 > lines.size();
    }
}
