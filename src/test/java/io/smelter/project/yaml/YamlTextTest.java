package io.smelter.project.yaml;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.project.Problems;
import io.smelter.project.ProjectEnvironment;
import io.smelter.sql.Engine;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class YamlTextTest {

    private static final List<String> PIECES = List.of(
            "$", "${", "${A}", "${A:b}", "{", "}", "[", "]", ",", ":", " ", "#", "\"", "'", "\\", "\n", "\r", "\t",
            "\0", "\u0085", "\u2028", "\uFEFF", "😀", "é", "a", "1", "-", "---", "~", "*", "&", "!", "%", "<<", "null",
            "No");

    @Test
    void anyTextIsReadBackAsItIs() {
        Random random = new Random(10);
        for (int i = 0; i < 3000; i++) {
            String text = random.ints(1 + random.nextInt(5), 0, PIECES.size())
                    .mapToObj(PIECES::get)
                    .collect(joining());
            String yaml = YamlText.key(text) + ": " + YamlText.map(Map.of(text, YamlText.value(text))) + " "
                    + YamlText.comment(text);
            Problems problems = new Problems();
            Setting root = Setting.parse(
                    "t.yaml", yaml, new ProjectEnvironment(Engine.DUCKDB, null, Map.of("A", "x")), problems);
            assertThat(root.get(text).get(text).text()).as(yaml).hasValue(text);
            assertThat(root.entries()).hasSize(1);
            assertThat(problems.count()).isZero();
        }
    }
}
