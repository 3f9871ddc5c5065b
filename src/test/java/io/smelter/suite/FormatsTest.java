package io.smelter.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.smelter.sql.Json;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import io.smelter.testing.Xlsx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** What all formats share, and Parquet. */
class FormatsTest extends EngineSuite {
    private static final String COLUMNS = "id: bigint, name: text, price: 'decimal(24,4)', day: date";
    private static final String NAMES = "id, name, price, day";

    private static byte[] gzip(byte[] bytes, int times) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            for (int i = 0; i < times; i++) {
                out.write(bytes);
            }
        }
        return packed.toByteArray();
    }

    private byte[] parquet(String select) throws IOException, SQLException {
        Path file = sandbox.options().data().resolve(".parquet");
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duckDb.createStatement()) {
            statement.execute("copy (" + select + ") to '" + file + "' (format parquet)");
        }
        return Files.readAllBytes(file);
    }

    @Test
    void oneTableInEveryFormat() throws IOException, SQLException {
        String first = "{\"id\": 1, \"name\": \"Zoë, 日本\", \"price\": 1.234, \"day\": \"2026-01-01\"}";
        String second = "{\"id\": 2, \"name\": null, \"price\": -0.5, \"day\": null}";
        Map<String, byte[]> files = Map.of(
                "csv", "id,name,price,day\n1,\"Zoë, 日本\",1.234,2026-01-01\n2,,-0.5,".getBytes(UTF_8),
                "tsv", "id\tname\tprice\tday\n1\tZoë, 日本\t1.234\t2026-01-01\n2\t\t-0.5\t".getBytes(UTF_8),
                "json", ("[" + first + "," + second + "]").getBytes(UTF_8),
                "jsonl", (first + "\r\n" + second).getBytes(UTF_8),
                "parquet",
                        parquet("from (values (1, 'Zoë, 日本', 1.234, date '2026-01-01'), (2, null, -0.5, null)) t("
                                + NAMES + ")"),
                "xlsx",
                        new Xlsx()
                                .sheet(
                                        "S",
                                        List.of("id", "name", "price", "day"),
                                        List.of(1, "Zoë, 日本", 1.234, Xlsx.date("46023")),
                                        List.of(2, "", -0.5))
                                .bytes(),
                "html",
                        "<table><tr><th>id<th>name<th>price<th>day<tr><td>1<td>Zoë, 日本<td>1.234<td>2026-01-01<tr><td>2<td><td>-0.5<td></table>"
                                .getBytes(UTF_8));
        String one = "1|Zoë, 日本|1.2340|2026-01-01";
        String two = "2|null|-0.5000|null";
        FileCases cases = new FileCases(sandbox);
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            String format = file.getKey();
            sandbox.data(format + "/a." + format, file.getValue())
                    .data(format + "/b." + format + ".GZ", gzip(file.getValue(), 1));
            cases.table(format, format + "/*").columns(COLUMNS).gives(NAMES, one, two, one, two);
        }
        cases.saved("stated.txt", first)
                .source("format: ndjson")
                .columns(COLUMNS)
                .gives(NAMES, one);
        cases.table("motley", "*/a.*").fails("a table reads one format");
        cases.table("misfit", "csv/*").source("raw: true").fails("'raw' does not apply to csv");
        cases.saved("cut.csv.gz", Arrays.copyOf(gzip(first.getBytes(UTF_8), 1), 30))
                .fails("cut short");
        cases.saved("vast.csv.gz", gzip(new byte[1_000_000], 150)).fails("unpacks to more than the limit");
        cases.verify();
    }

    @Test
    void parquetKeepsItsTypes() throws IOException, SQLException {
        FileCases cases = new FileCases(sandbox);
        cases.saved(
                        "own.parquet",
                        parquet(
                                "select 12345678901234567890.12 as d, -1::tinyint as t, [1, 2] as l, {'a': {'b': [5, 6]}} as s, interval 1 day as i"))
                .columns("b: {from: 's.a.b[1]'}")
                .gives("d, t, l, b, i", "12345678901234567890.12|-1|[1,2]|6|1 day");
        cases.saved("strict.parquet", parquet("from (values (3.0::double), (1.5), ('nan')) t(n)"))
                .columns("n: int")
                .allowingRejects()
                .gives("n", "3")
                .rejects("strict.parquet:2: n '1.5'", "strict.parquet:3: n 'nan'");
        cases.saved("nanos.parquet", parquet("select timestamp_ns '2026-01-01 23:59:59.999999999' as t"))
                .selects("cast(t as date)", "2026-01-01")
                .warns("the rest are cut");
        sandbox.data("p/[1].parquet", parquet("select 1 as n, 1 as m"))
                .data("p/1.parquet", parquet("select 2.5 as N, 'x' as m, 7 as added"));
        cases.table("drift", "p/*").columns("m: text").fails("no column 'added'");
        sandbox.data("q/1.parquet", parquet("select 1 as n, 1 as m"))
                .data("q/[1].parquet", parquet("select 2.5 as N, 'x' as m"));
        cases.table("widened", "q/*").columns("m: text").gives("n, m", "1.0|1", "2.5|x");
        cases.table("clash", "q/*").fails("Column 'm' is text here");
        cases.saved("fake.parquet", "id\n1\n").fails("not a Parquet file");
        cases.verify();
    }

    @Test
    void parquetsInfinitiesAreRejects() throws IOException, SQLException {
        FileCases cases = new FileCases(sandbox);
        String[][] columns = {
            {"date", "9999-12-31", "infinity", "0001-12-31 (BC)"},
            {"timestamp", "0001-01-01", "-infinity", "10000-01-01 00:00:00"},
            {"timestamp_ns", "2026-01-01", "infinity", "-infinity"},
            {"timestamptz", "2026-01-01 00:00:00Z", "infinity", "-infinity"},
            {"time", "23:59:59", "24:00:00", "24:00:00"},
            {"double", "1.5", "nan", "-inf"}
        };
        for (String[] column : columns) {
            String file = "of_" + column[0] + ".parquet";
            cases.saved(
                            file,
                            parquet("select unnest([null, '%s', '%s', '%s']::%s[]) as v"
                                    .formatted(column[1], column[2], column[3], column[0])))
                    .allowingRejects()
                    .selects("count(*), count(v)", "2|1")
                    .rejects(file + ":3: v '" + column[2] + "' is not", file + ":4: v '" + column[3] + "' is not");
        }
        cases.table("mended", "of_double.parquet")
                .columns("v: {type: real, on_invalid: set_null}")
                .gives("v", "null", "1.5", "null", "null");
        cases.table("refused", "of_timestamp.parquet").columns("v: date").fails("not within the years");
        cases.verify();
    }

    @Test
    void randomTablesComeBackEqual() {
        Random random = new Random(6);
        FileCases cases = new FileCases(sandbox);
        for (int table = 0; table < 4; table++) {
            // Up to 15 digits DuckDB reads JSON Lines, and past them Java does.
            int bits = table % 2 == 0 ? 48 : 78;
            List<String> records = new ArrayList<>();
            List<String> expected = new ArrayList<>();
            List<List<?>> rows = new ArrayList<>(List.of(List.of("id", "name", "price", "day")));
            for (int row = 0; row < 300; row++) {
                long id = random.nextLong() >> (5 + random.nextInt(59));
                String name = random.ints(1 + random.nextInt(8), 0, 14)
                        .mapToObj(
                                i -> List.of("a", "0", " ", "\"", "\\", "\n", "\r", "\t", "é", "😀", "<", "&", ",", "'")
                                        .get(i))
                        .collect(joining());
                BigDecimal price = new BigDecimal(new BigInteger(1 + random.nextInt(bits), random), 4);
                price = random.nextBoolean() ? price : price.negate();
                int days = 61 + random.nextInt(100_000);
                LocalDate day = LocalDate.of(1899, 12, 30).plusDays(days);
                records.add("{\"id\":%d,\"name\":%s,\"price\":%s,\"day\":\"%s\"}"
                        .formatted(
                                id, Json.write(name), price.stripTrailingZeros().toPlainString(), day));
                rows.add(List.of(
                        id,
                        name,
                        bits == 48
                                ? Xlsx.number(new BigDecimal(price.doubleValue())
                                        .round(new MathContext(17))
                                        .toString())
                                : price.toPlainString(),
                        Xlsx.date("" + days)));
                expected.add(id + "|" + name + "|" + price.toPlainString() + "|" + day);
            }
            Stream.of(
                            cases.saved("lines" + table + ".jsonl", String.join("\n", records)),
                            cases.saved("document" + table + ".json", "[" + String.join(",", records) + "]"),
                            cases.saved(
                                    "book" + table + ".xlsx",
                                    new Xlsx().sheet("S", "visible", rows).bytes()))
                    .forEach(saved -> saved.columns(COLUMNS).gives(NAMES, expected.toArray(String[]::new)));
        }
        cases.verify();
    }
}
