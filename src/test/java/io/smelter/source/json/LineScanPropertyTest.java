package io.smelter.source.json;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.source.DataFile;
import io.smelter.source.Slice;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** However a file is cut, its slices prove it plain only if every line is. */
class LineScanPropertyTest {
    private static final List<String> PLAIN =
            List.of("{'a': 1}", "{'a': -2.50, 'b': 'é'}\r", "{'b': 'x\\'\\\\'}", "{'b': '\\u00e9\\n'}", "{}");
    private static final List<String> NOT_PLAIN = List.of(
            "\n{'a': 1}",
            "{'a': 1} {'a': 2}",
            "{'a':\n1}",
            "{'a':\r1}",
            "{'a': 1, 'a': 2}",
            "{'a': [1]}",
            "{'a': 1e3}",
            "{'a': 0.1234567890123456}",
            "{'b': '\\uD83D'}",
            "{'b': '\\n\\ud83d'}",
            "\uFEFF{'a': 1}",
            "{'a': 1",
            "1");

    @Test
    void oneOddLineAnywhereSpoilsTheProof(@TempDir Path folder) throws IOException {
        Random random = new Random(1);
        for (int round = 0; round < 1000; round++) {
            int lines = 1 + random.nextInt(6);
            int odd = random.nextInt(2 * lines);
            String text = Stream.iterate(0, line -> line < lines, line -> line + 1)
                    .map(line -> line == odd ? NOT_PLAIN : PLAIN)
                    .map(choices -> choices.get(random.nextInt(choices.size())).replace('\'', '"'))
                    .collect(joining("\n", "", "\n"));
            DataFile file = DataFile.spooled("f", Files.writeString(folder.resolve("f"), text), Optional.empty());
            boolean proven = true;
            long rows = 0;
            for (Slice slice : Slice.cut(file, 1 + random.nextInt(60))) {
                LineScan scan = new LineScan(slice, name -> true);
                proven &= scan.isPlain();
                rows += scan.rows();
            }

            assertThat(proven ? rows : -1).as(text).isEqualTo(odd < lines ? -1 : lines);
        }
    }
}
