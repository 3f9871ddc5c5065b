package io.smelter.source.json.scan;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.smelter.source.input.DataFile;
import io.smelter.source.scan.FileSplit;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** However a file is cut, its splits prove it regular only if every line is. */
class JsonLinesScannerPropertyTest {
    private static final JsonMapper STRICT = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();
    private static final List<String> REGULAR = List.of(
            "{'a': 1}",
            "{'a': -2.50, 'b': 'é'}\r",
            "{'b': 'x\\'\\\\'}",
            "{'b': '\\u00e9\\n'}",
            "{}",
            "{'b': '\uFFFF\\uffff'}");
    private static final List<String> IRREGULAR = List.of(
            "\n{'a': 1}",
            "{'a': 1} {'a': 2}",
            "{'a':\n1}",
            "{'a':\r1}",
            "{'a': 1, 'a': 2}",
            "{'a': [1]}",
            "{'a': 1e3}",
            "{'a': 01}",
            "{'a': 1.}",
            "{'a': -0}",
            "{'a': 0.00001}",
            "{'a': 1,}",
            "{'a': 0.1234567890123456}",
            "{'b': '\\uD83D'}",
            "{'b': '\\n\\ud83d'}",
            "\uFEFF{'a': 1}",
            "{'a': 1",
            "1");

    private static final List<String> VALUES = List.of(
            "0",
            "-1",
            "10",
            "-0.50",
            "12.25",
            "123456789012345678",
            "true",
            "false",
            "null",
            "''",
            "'x y'",
            "'é日😀'",
            "'\\ud83d\\ude00'",
            "'\\u0031\\u00E9'",
            "'\\b\\f\\n\\r\\t\\/\\\\\\''",
            "'a long text, of several words'");
    private static final String DAMAGE = "\"\\,:{}[] \t\r\n\f\0\u007f\u00a0\uFEFF\uFFFF01.-+eudDnx/'";

    @Test
    void bothParsersReadAProvenFileAlike(@TempDir Path folder) throws IOException {
        Random random = new Random(1);
        int proven = 0;
        try (Warehouse warehouse =
                        Engines.inMemory(new Warehouse.Options(1, List.of(folder.toRealPath()), null, null));
                Session session = warehouse.session()) {
            for (int round = 0; round < Integer.getInteger("rounds", 3000); round++) {
                String text = damaged(random, record(random) + "\n" + record(random));
                Path path = Files.writeString(folder.toRealPath().resolve("f"), text);
                DataFile file = DataFile.spooled("f", path, Optional.empty());
                JsonLinesScanner scan = new JsonLinesScanner(
                        FileSplit.cut(file, FileSplit.DEFAULT_BYTES).get(0), name -> true);
                if (scan.isRegular()) {
                    proven++;
                    String read = "select json from read_ndjson_objects("
                            + session.dialect().text(path.toString()) + ")";
                    List<JsonNode> byDuckDb =
                            session.query("select json(json) from (" + read + ")", row -> parsed(row.getString(1)));
                    List<JsonNode> byJackson = text.stripTrailing()
                            .lines()
                            .map(JsonLinesScannerPropertyTest::parsed)
                            .toList();
                    assertThat(byJackson).as(text).hasSize((int) scan.rows()).isEqualTo(byDuckDb);
                    assertThat(scan.keys().keySet())
                            .as(text)
                            .containsExactlyElementsOf(byJackson.stream()
                                    .flatMap(JsonNode::propertyStream)
                                    .map(Map.Entry::getKey)
                                    .distinct()
                                    .toList());
                }
            }
        }
        assertThat(proven).isGreaterThan(300);
    }

    private static JsonNode parsed(String line) {
        try {
            return STRICT.readTree(line);
        } catch (IOException e) {
            throw new AssertionError(line, e);
        }
    }

    private static String record(Random random) {
        String space = random.nextBoolean() ? "" : " ";
        return Stream.of("a", "é", "ab", "\\u0061")
                .filter(key -> random.nextInt(3) > 0)
                .map(key -> "'" + key + "':" + space + VALUES.get(random.nextInt(VALUES.size())))
                .collect(joining("," + space, "{", "}"))
                .replace('\'', '"');
    }

    private static String damaged(Random random, String text) {
        List<Integer> characters = new ArrayList<>(text.codePoints().boxed().toList());
        for (int times = random.nextInt(3); times > 0; times--) {
            int at = random.nextInt(characters.size());
            if (random.nextInt(3) == 0) {
                characters.remove(at);
            } else {
                characters.add(at, (int) DAMAGE.charAt(random.nextInt(DAMAGE.length())));
            }
        }
        return characters.stream().map(Character::toString).collect(joining());
    }

    @Test
    void oneIrregularLineAnywhereFailsTheProof(@TempDir Path folder) throws IOException {
        Random random = new Random(1);
        for (int round = 0; round < 1000; round++) {
            int lines = 1 + random.nextInt(6);
            int odd = random.nextInt(2 * lines);
            String text = Stream.iterate(0, line -> line < lines, line -> line + 1)
                    .map(line -> line == odd ? IRREGULAR : REGULAR)
                    .map(choices -> choices.get(random.nextInt(choices.size())).replace('\'', '"'))
                    .collect(joining("\n", "", "\n"));
            DataFile file = DataFile.spooled("f", Files.writeString(folder.resolve("f"), text), Optional.empty());
            boolean proven = true;
            long rows = 0;
            for (FileSplit split : FileSplit.cut(file, 1 + random.nextInt(60))) {
                JsonLinesScanner scan = new JsonLinesScanner(split, name -> true);
                proven &= scan.isRegular();
                rows += scan.rows();
            }

            assertThat(proven ? rows : -1).as(text).isEqualTo(odd < lines ? -1 : lines);
        }
    }
}
