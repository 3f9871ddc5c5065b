package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.ctc.wstx.stax.WstxInputFactory;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** XML at two sizes, against Woodstox's bare parse. The property {@code bench.rows} sets the larger one. */
class XmlBenchmark {
    private static final int ROWS = Integer.getInteger("bench.rows", 1_000_000);

    private static void write(Path file, int rows) throws IOException {
        try (Writer out = Files.newBufferedWriter(file)) {
            out.write("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<sales>\n");
            for (int i = 0; i < rows; i++) {
                out.write("  <sale id=\"" + i + "\"><name>Customer " + i % 50_000 + "</name><amount>"
                        + BigDecimal.valueOf(i, 2) + "</amount><day>"
                        + LocalDate.of(2020, 1, 1).plusDays(i % 2000) + "</day><quantity>" + i % 20
                        + "</quantity></sale>\n");
            }
            out.write("</sales>\n");
        }
    }

    /** Takes every value as a string, and gives their number. */
    private static long parse(Path file) throws IOException, XMLStreamException {
        try (InputStream bytes = Files.newInputStream(file)) {
            XMLStreamReader reader = new WstxInputFactory().createXMLStreamReader(bytes);
            long values = 0;
            while (reader.hasNext()) {
                if (reader.next() == XMLStreamConstants.CHARACTERS) {
                    values += reader.getText().isBlank() ? 0 : 1;
                } else if (reader.isStartElement() && reader.getAttributeCount() > 0) {
                    values += reader.getAttributeValue(0).isBlank() ? 0 : 1;
                }
            }
            return values;
        }
    }

    @Test
    void twoSizes(@TempDir Path folder) throws Exception {
        try (Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder)) {
            sandbox.project(
                    "bronze/sales.yaml",
                    "source: {file: sales.xml, records: sale}\ncolumns: {id: int, name: text, amount: 'decimal(12,2)', day: date, quantity: int}");
            Path file = sandbox.options().data().resolve("sales.xml");
            try (Service service = new Service(sandbox)) {
                for (int rows : List.of(ROWS / 10, ROWS)) {
                    write(file, rows);
                    Stopwatch watch = new Stopwatch();
                    watch.rounds(3, 5, () -> {
                        watch.time("Woodstox", () -> assertThat(parse(file)).isEqualTo(5L * rows));
                        watch.time(
                                "request",
                                () -> assertThat(Bench.rows(Bench.load(service, "{}"), "read"))
                                        .isEqualTo(rows));
                    });
                    watch.report(rows + " rows of XML", "Woodstox");
                }
            }
            assertThat(sandbox.value("select (sum(amount) * 100)::bigint from bronze.sales"))
                    .isEqualTo("" + (long) ROWS * (ROWS - 1) / 2);
        }
    }
}
