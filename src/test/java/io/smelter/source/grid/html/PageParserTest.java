package io.smelter.source.grid.html;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.source.input.DataFile;
import io.smelter.source.record.FileContents;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageParserTest {
    private static final List<String> PIECES = List.of(
            "<tr><td>",
            "<tr><td>",
            "<tr><td>",
            "<tr><th>",
            "<td>",
            "<td>",
            "</td>",
            "</tr>",
            "<tbody>",
            "</tbody>",
            "<thead>",
            "<b>",
            "</b>",
            "<p>",
            "<a>",
            "<form>",
            "<!-- -->",
            "<script></script>",
            "<caption>",
            " ");

    @Test
    void theSpoolHasTheRowsOfTheWholeTree(@TempDir Path folder) throws IOException {
        Random random = new Random(17);
        DataFile file = new DataFile("page.html", folder, null);
        for (int round = 0; round < 100; round++) {
            String page = "<table>"
                    + IntStream.range(0, 1500)
                            .mapToObj(i -> PIECES.get(random.nextInt(PIECES.size())) + (random.nextBoolean() ? i : ""))
                            .collect(joining());
            List<List<String>> expected = Jsoup.parse(page).select("tr").stream()
                    .map(row ->
                            row.select("> td, > th").stream().map(Element::text).toList())
                    .toList();

            RowSpool spool = new RowSpool(file, folder.resolve("rows"));
            PageParser parser = new PageParser(file, spool);
            Element table = parser.parse(new StringReader(page), () -> {}).expectFirst("table");
            spool.close();

            assertThat(new FileContents<>(
                                    file, () -> spool.read(parser.extent(table).orElseThrow()))
                            .first(Integer.MAX_VALUE).stream()
                                    .map(row -> row.cells().stream()
                                            .map(cell -> cell.value().text())
                                            .toList()))
                    .isEqualTo(expected);
            assertThat(table.select("tr")).hasSize(100);
        }
    }
}
