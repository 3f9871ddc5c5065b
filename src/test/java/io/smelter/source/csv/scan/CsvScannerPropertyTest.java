package io.smelter.source.csv.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.error.Failure;
import io.smelter.project.FileOptions;
import io.smelter.project.Rules;
import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Workspace;
import io.smelter.source.csv.CsvBatchReader;
import io.smelter.source.csv.CsvLayout;
import io.smelter.source.csv.CsvSource;
import io.smelter.source.csv.StreamingCsvReader;
import io.smelter.source.input.DataFile;
import io.smelter.source.layout.Headers;
import io.smelter.source.spool.Spool;
import io.smelter.source.store.FileSet;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.engine.Engines;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scan's proofs, held against the two parsers. */
class CsvScannerPropertyTest {
    private static final Rules NO_RULES = new Rules(List.of(), List.of(), List.of(), null, null, Map.of());
    private static final List<String> FIELDS = List.of(
            "",
            "1",
            "-2.5",
            "\"7\"",
            "x y",
            " x",
            "é日😀",
            "#",
            "\\",
            "\\N",
            "NULL",
            "'",
            "\"\"",
            "\"a,;\t|b\"",
            "\"a\"\"\"",
            "\" \"",
            "\"l\nm\"",
            "\u3000");
    private static final List<String> DAMAGE = List.of(
            "\"", "\"\"", " ", "\t", ",", ";", "\n", "\r", "\r\n", "\uFEFF", "\\", "\u001A", "\f", "\u0085", "\u2028",
            "a,b\n");

    private static final List<String> TITLES = List.of("", "", " ", "Sales", "é, x; y", ",,,,,,", "# note", "'t");

    @TempDir
    Path folder;

    @Test
    void duckDbReadsARegularFileAsFastCsvDoes() throws IOException {
        Random random = new Random(1);
        int regular = 0;
        int refused = 0;

        try (Spool spool = Spool.open();
                Warehouse warehouse = Engines.inMemory(
                        new Warehouse.Options(1, List.of(folder.toRealPath(), spool.folder()), null, null));
                Session session = warehouse.session()) {
            for (int round = 0; round < Integer.getInteger("rounds", 800); round++) {
                String delimiter = pick(random, List.of(",", ";", "\t", "|", " ", "§", "\\"));
                List<String> names = List.of("a", "b", "c").subList(0, 1 + random.nextInt(3));
                FileOptions source = source(delimiter, random.nextInt(4) > 0);
                String text = damaged(random, table(random, source, names));
                CsvScanResult scan;
                try {
                    scan = scan(text, source, names);
                } catch (Failure refusal) {
                    assertThat(refusal).hasMessageMatching("(?s)f\\.csv:\\d+: .*");
                    continue;
                }
                List<Column> columns = scan.layout().table().names().stream()
                        .map(name -> session.dialect().column(name, SqlType.TEXT))
                        .toList();
                List<List<Object>> parsed;
                try (Workspace workspace = new Workspace(warehouse, spool, session, warning -> {})) {
                    parsed = all(new StreamingCsvReader(source, NO_RULES, workspace)
                            .read(List.of(scan.layout()), columns).tracedRows().stream());
                    workspace.finish();
                } catch (Failure refusal) {
                    refused++;
                    assertThat(refusal).hasMessageMatching("(?s)f\\.csv:\\d+: .*quote.*");
                    assertThat(isMalformed(scan)).as(text).isTrue();
                    continue;
                }
                assertThat(isMalformed(scan)).as(text).isFalse();
                if (scan.shapes().get(0).all("-?9+")) {
                    assertThat(parsed)
                            .as(text)
                            .allMatch(row -> String.valueOf(row.get(0)).matches("null|[\\d-]+"));
                }
                if (scan.isReadableInPlace() && scan.layout().table().names().equals(names)) {
                    regular++;
                    Headers headers = new Headers(NO_RULES, names, FileSet.NONE, List.of(), warning -> {});
                    try (Workspace workspace = new Workspace(warehouse, spool, session, warning -> {})) {
                        // Twice over, as the lines of a later file are numbered from the rows of those before it.
                        DataFile file = scan.layout().file();
                        CsvBatchReader inPlaceOnly = new InPlaceCsvReader(workspace, (files, wanted) -> {
                            throw new AssertionError("The file was streamed: " + text);
                        });
                        Batch batch = new CsvSource(source, headers, workspace, inPlaceOnly).read(List.of(file, file));
                        assertThat(all(batch.tracedRows().stream()))
                                .as(text)
                                .hasSize((int) batch.size().orElseThrow())
                                .hasSize((int) session.count(batch.rows().query()))
                                .containsExactlyInAnyOrderElementsOf(Stream.concat(parsed.stream(), parsed.stream())
                                        .toList());
                        workspace.finish();
                    }
                }
            }
        }

        assertThat(regular).isGreaterThan(100);
        assertThat(refused).isGreaterThan(10);
    }

    @Test
    void bytesAreJudgedAndMeasuredAsJavaDecodesThem() throws IOException {
        Random random = new Random(1);
        List<String> pieces = List.of(
                "41",
                "09",
                "7f",
                "c3a9",
                "c280",
                "e697a5",
                "efbfbd",
                "efbfbf",
                "ed9fbf",
                "f09f9880",
                "f48fbfbf",
                "414141414141");
        List<String> faults =
                List.of("80", "c3", "c0af", "e697", "e08080", "eda080", "f09f98", "f08f8080", "f4908080", "f8", "ff");
        // Past the sample that finds the layout, and up to the end of a chunk.
        String start = "a,b\n" + "1,\n".repeat(21_830) + "2,";
        for (int round = 0; round < 200; round++) {
            StringBuilder hex = new StringBuilder("41".repeat(20 + random.nextInt(20)));
            for (int i = 0; i < 8; i++) {
                hex.append(pick(random, random.nextInt(16) == 0 ? faults : pieces));
            }
            byte[] value = HexFormat.of().parseHex(hex);
            String decoded = new String(value, UTF_8);
            Files.writeString(folder.resolve("f.csv"), start);
            DataFile file = DataFile.matching(folder, "f.csv").get(0);
            CsvLayout layout = CsvLayout.find(file, source(",", true), List.of(), UnaryOperator.identity());
            Files.write(file.path(), value, StandardOpenOption.APPEND);
            if (Arrays.equals(decoded.getBytes(UTF_8), value)) {
                assertThat(CsvScanner.ofWhole(layout, () -> {}).shapes().get(1).longest())
                        .as("%s", hex)
                        .isEqualTo(decoded.length());
                assertThat(decode(file)).isEqualTo(start + decoded);
            } else {
                assertThat(isMalformed(CsvScanner.ofWhole(layout, () -> {})))
                        .as("%s", hex)
                        .isTrue();
                assertThatThrownBy(() -> decode(file), "%s", hex)
                        .hasMessageStartingWith("f.csv:21832: This line is not UTF-8");
            }
        }
    }

    @Test
    void aValueMayFillSeveralChunks() throws IOException {
        for (String unit : List.of("7", "é", "日", "😀")) {
            CsvScanResult scan = scan("a,b\n1," + unit.repeat(70_000) + "\n2,3\n");
            assertThat(scan.isReadableInPlace()).isTrue();
            assertThat(scan.shapes().get(1)).isEqualTo(new TextShape(null, true, 70_000 * unit.length(), false));
        }
    }

    @Test
    void ordinaryFilesAreRegular() throws IOException {
        for (String text : List.of(
                "a,b\n1,x\n",
                "\uFEFFa;b\r\n\"1\";\"x;\"\"y\"\r\n\r\n",
                "a\n1\n2",
                "a,b\n1,\uFFFF\n",
                "a\tb\nb\ta\n",
                "Sales\n\na,b\n1,2\n")) {
            assertThat(scan(text).isReadableInPlace()).as(text).isTrue();
        }
    }

    @Test
    void aHeaderThatMisleadsDuckDbIsNotRegular() throws IOException {
        assertThat(scan("\uFEFF\"a,\",\"b\"\n1,2\n").isReadableInPlace()).isFalse();
    }

    @Test
    void aShapeHoldsWhereverAChunkEnds() throws IOException {
        for (int shift = 0; shift < 16; shift++) {
            String rows = "a,b\n" + "1".repeat(shift + 1) + ",\n" + "-12,2026-01-31\n".repeat(5000);
            CsvScanResult scan = scan(rows);
            assertThat(scan.shapes().get(0).all("-?9+")).isTrue();
            assertThat(scan.shapes().get(1).all("9999-99-99")).isTrue();
            assertThat(scan(rows + "1.5,").shapes().get(0).all("-?9+")).isFalse();
        }
    }

    private static boolean isMalformed(CsvScanResult scan) {
        return !scan.isRegular() && scan.shapes().equals(scan.layout().unknownShapes());
    }

    private static String decode(DataFile file) throws IOException {
        try (Reader text = file.open(UTF_8)) {
            return IOUtils.toString(text);
        }
    }

    private static FileOptions source(@Nullable String delimiter, boolean header) {
        return new FileOptions(
                null, UTF_8, delimiter, "\"", null, header, false, List.of(), null, null, null, null, false);
    }

    private CsvScanResult scan(String text) throws IOException {
        return scan(text, source(null, true), List.of());
    }

    private CsvScanResult scan(String text, FileOptions source, List<String> names) throws IOException {
        Files.write(folder.resolve("f.csv"), text.getBytes(UTF_8));
        DataFile file = DataFile.matching(folder, "f.csv").get(0);
        CsvLayout layout = CsvLayout.find(file, source, names, UnaryOperator.identity());
        CsvScanResult inSplits = CsvScanResult.all(List.of(layout), 1 + text.length() / 3, () -> {})
                .get(0);
        assertThat(inSplits).as(text).isEqualTo(CsvScanner.ofWhole(layout, () -> {}));
        return inSplits;
    }

    private static String table(Random random, FileOptions source, List<String> names) {
        List<String> lines = new ArrayList<>();
        if (source.header()) {
            for (int titles = random.nextInt(5) - 2; titles > 0; titles--) {
                lines.add(pick(random, TITLES));
            }
            String quote = pick(random, List.of("", "\""));
            lines.add(String.join(
                    source.delimiter(),
                    names.stream().map(name -> quote + name + quote).toList()));
        }
        for (int rows = 1 + random.nextInt(4); rows > 0; rows--) {
            lines.add(String.join(
                    source.delimiter(),
                    names.stream().map(name -> pick(random, FIELDS)).toList()));
        }
        String lineEnd = pick(random, List.of("\n", "\r\n"));
        return pick(random, List.of("", "\uFEFF")) + String.join(lineEnd, lines) + lineEnd.repeat(random.nextInt(3));
    }

    private static String damaged(Random random, String text) {
        StringBuilder damaged = new StringBuilder(text);
        for (int times = random.nextInt(3); times > 0; times--) {
            int characters = damaged.codePointCount(0, damaged.length());
            damaged.insert(damaged.offsetByCodePoints(0, random.nextInt(characters + 1)), pick(random, DAMAGE));
        }
        return damaged.toString();
    }

    private static String pick(Random random, List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<List<Object>> all(Rows rows) {
        try (rows) {
            List<List<Object>> all = new ArrayList<>();
            for (Object[] row; (row = rows.next()) != null; ) {
                all.add(Arrays.asList(row));
            }
            return all;
        }
    }
}
