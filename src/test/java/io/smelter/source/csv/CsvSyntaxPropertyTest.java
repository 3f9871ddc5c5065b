package io.smelter.source.csv;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.source.layout.Line;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whatever a writer escapes or quotes comes back, on its line, with any separator. */
class CsvSyntaxPropertyTest {
    private static final List<String> PIECES =
            List.of("a", "~", "|", ",", "\"", "\\", "\n", "é", "\uD800\uDC00", "\uE000");

    @Test
    void escapedFieldsComeBack() {
        Random random = new Random(3);
        for (String delimiter : List.of(",", "~|~", "||")) {
            StringBuilder text = new StringBuilder();
            List<Line> expected = new ArrayList<>();
            for (long line = 1; expected.size() < 3000; ) {
                List<String> fields = Stream.generate(() -> random.ints(random.nextInt(6), 0, PIECES.size())
                                .mapToObj(PIECES::get)
                                .collect(joining()))
                        .limit(3)
                        .toList();
                String row = fields.stream()
                        .map(field -> written(field, delimiter, random.nextBoolean()))
                        .collect(joining(delimiter, "", "\n"));
                text.append(row);
                expected.add(new Line(line, 1, fields));
                line += row.chars().filter(c -> c == '\n').count();
            }
            assertThat(new CsvSyntax(delimiter, '"', '\\').records(new StringReader(text.toString()), "", false))
                    .toIterable()
                    .containsExactlyElementsOf(expected);
        }
    }

    private static String written(String field, String delimiter, boolean isQuoted) {
        String escaped = field.replace("\\", "\\\\").replace("\"", "\\\"");
        String first = delimiter.substring(0, 1);
        return isQuoted ? '"' + escaped + '"' : escaped.replace("\n", "\\\n").replace(first, "\\" + first);
    }
}
