package io.smelter.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import io.smelter.testing.Archives;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.TestEngine;
import java.io.BufferedInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.zip.ZipInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.io.function.IOFunction;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fixed width, zip, bzip2 and zstd at two sizes, to show that the time is linear. For an archive, the bare parse is its
 * library's unpacking and then DuckDB's typed read. For fixed width, it is DuckDB cutting and casting the lines.
 */
class TextAndArchivesBenchmark {
    private static final String POSITIONS =
            "{id: {at: 1-8, type: int}, name: {at: 9-28}, amount: {at: 29-40, type: 'decimal(12,2)'},"
                    + " day: {at: 41-50, type: date}, quantity: {at: 51-54, type: int}}";
    private static final String CUT =
            "select line[1:8]::int as id, trim(line[9:28]) as name, line[29:40]::decimal(12,2) as amount,"
                    + " line[41:50]::date as day, line[51:54]::int as quantity"
                    + " from read_csv('%s', header = false, auto_detect = false, columns = {line: 'text'})";

    private record Packing(String extension, UnaryOperator<byte[]> pack, IOFunction<InputStream, InputStream> unpack) {}

    private static final List<Packing> PACKINGS = List.of(
            new Packing("zip", csv -> Archives.zip("sales.csv", csv), packed -> {
                ZipInputStream zip = new ZipInputStream(packed);
                zip.getNextEntry();
                return zip;
            }),
            new Packing("bz2", csv -> Archives.bzip2(csv), BZip2CompressorInputStream::new),
            new Packing("zst", csv -> Archives.zstd(csv), ZstdInputStream::new));

    @ParameterizedTest
    @ValueSource(ints = {100_000, 1_000_000})
    void eachFormat(int rows, @TempDir Path folder) throws Exception {
        try (Connection bare = Bench.duckDb(folder.resolve("bare.duckdb"));
                Sandbox sandbox = Bench.sandbox(TestEngine.DUCKDB, folder)) {
            Path data = sandbox.options().data();
            Path csv = folder.resolve("sales.csv");
            Bench.execute(bare, "create table sales as " + Sales.select(rows));
            Bench.execute(bare, "copy sales to '" + csv + "'");
            Bench.execute(
                    bare,
                    "copy (select printf('%8d%-20s%12s%s%4d', id, name, amount::text, day::text, quantity) from sales) to '"
                            + data.resolve("sales.txt") + "' (format csv, header false)");
            sandbox.project("bronze/fixed.yaml", "source: {file: sales.txt, format: fixed}\ncolumns: " + POSITIONS);
            Map<String, Stopwatch.Work> bareParses = new LinkedHashMap<>();
            bareParses.put(
                    "fixed",
                    () -> Bench.execute(
                            bare, "create or replace table loaded as " + CUT.formatted(data.resolve("sales.txt"))));
            for (Packing packing : PACKINGS) {
                String name = "sales.csv." + packing.extension();
                sandbox.data(name, packing.pack().apply(Files.readAllBytes(csv)))
                        .project("bronze/" + packing.extension() + ".yaml", Sales.definition("{file: " + name + "}"));
                bareParses.put(packing.extension(), () -> {
                    try (InputStream plain =
                            packing.unpack().apply(new BufferedInputStream(Files.newInputStream(data.resolve(name))))) {
                        Files.copy(plain, csv, StandardCopyOption.REPLACE_EXISTING);
                    }
                    Bench.execute(bare, "create or replace table loaded as from " + Sales.readCsv(csv));
                });
            }
            try (Service service = new Service(sandbox)) {
                for (Map.Entry<String, Stopwatch.Work> format : bareParses.entrySet()) {
                    Stopwatch watch = new Stopwatch();
                    watch.rounds(2, 5, () -> {
                        watch.time("bare parse", format.getValue());
                        watch.time(
                                "request",
                                () -> assertThat(Bench.rows(
                                                Bench.load(
                                                        service, "{\"select\": [\"bronze." + format.getKey() + "\"]}"),
                                                "read"))
                                        .isEqualTo(rows));
                    });
                    watch.report(rows + " rows of " + format.getKey(), "bare parse");
                }
            }
            for (String table : bareParses.keySet()) {
                assertThat(sandbox.value("select (sum(amount) * 100)::bigint from bronze." + table))
                        .isEqualTo("" + Bench.number(bare, "select sum(amount) * 100 from sales"));
            }
        }
    }
}
