package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.init.Init;
import io.smelter.control.history.Step;
import io.smelter.source.draft.FileDrafter;
import io.smelter.sql.Names;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.PublicData;
import io.smelter.testing.Xlsx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

/** Drafts of files load as they are, and keep every value. */
class InitTest extends EngineSuite {

    private Init.Report draft(Map<String, String> source, String... files) {
        return new Init(sandbox.options()).fromFiles(List.of(files), true, new FileDrafter.Hints(source, List.of(), 0));
    }

    private Init.Report draftAndLoad(String... files) {
        Init.Report report = draft(Map.of(), files);
        assertThat(report.problems()).isEmpty();
        assertThat(sandbox.load().steps()).flatMap(Step::warnings).isEmpty();
        return report;
    }

    private String definition(String table) throws IOException {
        return Files.readString(sandbox.options().project().resolve("bronze/" + table + ".yaml"));
    }

    @Test
    void typesComeFromTheWholeFile() throws IOException {
        sandbox.data(
                "t.csv",
                IntStream.rangeClosed(1, 30_000)
                        .mapToObj(i -> i + ",1,2,3,2026-01-31,true,2026-01-31 10:00:00\n")
                        .collect(joining(
                                "",
                                "order_id,amount,code,big,day,paid,updated_at\n",
                                "30001,0.125,007,5000000000,n/a,FALSE,2026-02-01\n")));
        draftAndLoad("t.csv");
        assertThat(definition("t"))
                .contains(
                        "order_id: int\n",
                        "amount: decimal(18,3)\n",
                        "code: text  # Text, to keep its leading zeros.",
                        "big: bigint\n",
                        "day: {type: date, null_if: [n/a]}",
                        "paid: boolean\n",
                        "# key: [order_id]",
                        "# extract: {cursor: updated_at}");
        assertThat(sandbox.rows("select amount, code, big, day, paid from bronze.t where order_id = 30001"))
                .containsExactly("0.125|007|5000000000|null|false");

        sandbox.project("bronze/t.yaml", definition("t").replaceAll("# (write|key|extract):", "$1:"));
        assertThat(step(sandbox.load(), "bronze.t").rows().unchanged()).isEqualTo(30_001);
    }

    @Test
    void whatCanBeReadInTwoWaysStaysTextAndSaysWhy() throws IOException {
        sandbox.data("t.csv", """
                n;day;amount;card;country;shortened;zip;fine;caller;price;born
                1;01/02/2024;1.234;4111111111111111;NA;1.23457E+11;10115;2024-01-01 10:00:00.1234567;+4930123456;1.234,50;25/04/2026
                2;03/04/2024;12;5500000000000004;NULL;12;80331;2024-01-01 10:00:00;4930654321;7,25;01/02/2026
                """);
        draftAndLoad("t.csv");
        assertThat(
                        sandbox.rows(
                                "select day, amount, card, country, shortened, zip, fine, caller, price, born from bronze.t order by n"))
                .containsExactly(
                        "01/02/2024|1.234|4111111111111111|NA|1.23457E+11|10115|2024-01-01 10:00:00.1234567|+4930123456|1234.50|2026-04-25",
                        "03/04/2024|12|5500000000000004|null|12|80331|2024-01-01 10:00:00|4930654321|7.25|2026-02-01");
        assertThat(definition("t").lines().filter(line -> line.matches(" .*: .*text.*")))
                .hasSize(8)
                .allMatch(line -> line.contains("  # "));
        assertThat(definition("t")).contains("format: \"dd/MM/yyyy\"", "may group thousands", "'NA' is kept");
    }

    @Test
    void identifiersKeepTheirPunctuation() {
        sandbox.data("t.csv", "section_no,tag_ids,paid,price\n1.1,\"1,2\",1.5,$5\n1.10,3,2.25,$6.50\n");
        draftAndLoad("t.csv");
        assertThat(sandbox.rows("select section_no, tag_ids, paid, price from bronze.t order by paid"))
                .containsExactly("1.1|1,2|1.50|$5", "1.10|3|2.25|$6.50");
    }

    @Test
    void oddNamesStayText() throws IOException {
        List<String> names = List.of(
                "a: b",
                "\"q\" 'r'",
                "${HOME}",
                "$${x}",
                "#c",
                "null",
                "<<",
                "x\nwrite: view",
                // Babelfish takes no ] in a bulk copy's names, and garbles an emoji in a name.
                sql("{a}, [b] 😀", "{a}, [b"),
                "größe ™",
                "a.b\\");
        String header = names.stream()
                .map(name -> '"' + name.replace("\"", "\"\"") + '"')
                .collect(joining(","));
        String file = "o'dd: \"${HOME}\" [1] {a,b} #*.csv";
        sandbox.data(file, header + ",_file,_load_id\n" + "1,".repeat(names.size()) + "mine,7\n")
                .data("o'dd: \"${HOME}\" 1 a #x.csv", "other\nrow\n");
        draftAndLoad(file);
        assertThat(sandbox.rows(
                        "select " + Names.quoteAll(names) + ", _file, source_load_id from bronze.o_dd_HOME_1_a_b"))
                .containsExactly("1|".repeat(names.size()) + "mine|7");
    }

    @Test
    void everyFormatIsDrafted() throws Exception {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(packed)) {
            zip.write("id\tv\n1\t2.50\n".getBytes(StandardCharsets.UTF_8));
        }
        sandbox.data("tabs.tsv.gz", packed.toByteArray())
                .data(
                        "lines.jsonl",
                        "{\"id\": 1, \"v\": 2.50, \"s\": \"NULL\", \"z\": \"12\", \"a.b\": \"2026-01-31\"}\n")
                .data(
                        "doc.json",
                        "{\"n\": 1, \"data\": {\"a b\": [{\"v\": 2.5, \"o\": {\"k\": 1}}]}, \"more\": [{\"v\": 3}]}")
                .data("page.html", "<table><tr><th>v<tr><td>2.50</table><table><tr><th>w<th>x<tr><td>1<td>-</table>")
                .data(
                        "book.xlsx",
                        new Xlsx()
                                .sheet(
                                        "Q1 ${x}",
                                        List.of("Sales"),
                                        List.of("v", "w"),
                                        List.of(1.234, "n/a"),
                                        List.of(2, 5))
                                .sheet("Empty")
                                .sheet("Days", List.of("day"), List.of(Xlsx.date("46053")))
                                .bytes());
        try (var duckDb = DriverManager.getConnection("jdbc:duckdb:");
                var statement = duckDb.createStatement()) {
            statement.execute("copy (select 2.50 as v, '007' as s, [1] as l, 18446744073709551615::ubigint as u) to '"
                    + sandbox.options().data().resolve("columns.parquet") + "'");
        }
        assertThat(draftAndLoad(sandbox.options().data().toString()).written()).hasSize(9);
        assertThat(sandbox.value("select v from bronze.tabs")).isEqualTo("2.50");
        assertThat(sandbox.value("select v, s, z from bronze.lines")).isEqualTo("2.50|NULL|12");
        assertThat(definition("lines")).contains("z: text", "a.b: date");
        assertThat(sandbox.value("select v, o from bronze.doc_data_a_b")).isEqualTo("2.5|{\"k\":1}");
        assertThat(sandbox.value("select v from bronze.doc_more")).isEqualTo("3");
        assertThat(sandbox.value("select v from bronze.page_1")).isEqualTo("2.50");
        assertThat(sandbox.value("select w, x from bronze.page_2")).isEqualTo("1|-");
        assertThat(sandbox.value("select sum(v), sum(w) from bronze.book_Q1_x")).isEqualTo("3.234|5");
        assertThat(sandbox.value("select day from bronze.book_Days")).isEqualTo("2026-01-31");
        assertThat(sandbox.value("select v, s, l, u from bronze.columns"))
                .isEqualTo("2.50|007|[1]|18446744073709551615");
    }

    @Test
    void untidyFilesLoseNoRowUnannounced() {
        sandbox.data("bare.csv", "1,Ana,2026-01-31\n2,Ben,2026-02-01\n")
                .data("years.csv", "country,2020,2021\nNorway,5,6\nTotal,5,6\n")
                .data("titled.csv", "Sales report\nid,amount\n1,5\n2,6\n")
                .data("ragged.csv", "id,name\n1,Ana\n3,Cy\nEnd of report\n");
        assertThat(draft(Map.of(), "bare.csv", "years.csv", "titled.csv", "ragged.csv")
                        .written())
                .map(written -> String.join(" ", written.cautions()))
                .satisfiesExactly(
                        bare -> assertThat(bare).contains("Line 1 looks like a row"),
                        years -> assertThat(years).contains("line 3 may be a total"),
                        titled -> assertThat(titled).doesNotContain("looks like a row"),
                        ragged -> assertThat(ragged).contains("to etl.rejects: line 4 has 1 field"));
        assertThat(step(sandbox.load(), "bronze.ragged").rows().rejected()).isEqualTo(1);
        assertThat(sandbox.value("select sum(column1) from bronze.bare")).isEqualTo("3");
        assertThat(sandbox.value("select max(\"2021\") from bronze.years")).isEqualTo("6");
        assertThat(sandbox.value("select sum(amount) from bronze.titled")).isEqualTo("11");
    }

    @Test
    void nothingIsOverwrittenAndOneBadFileStopsNoOther() throws IOException {
        sandbox.project("smelter.yaml", "layers: [raw]")
                .project("raw/Old.sql", "select 1 as mine")
                .data("old.csv", "id\n1\n")
                .data("a/t.csv", "id\n1\n")
                .data("b/t.csv", "id\n2\n")
                .data("latin.csv", "name\nRené\n".getBytes(StandardCharsets.ISO_8859_1));
        Init.Report report = draft(Map.of(), "old.csv", "latin.csv", "a", "b");
        assertThat(report.kept()).singleElement().asString().endsWith("Old.sql");
        assertThat(report.problems()).singleElement().asString().contains("latin.csv:2", "encoding");
        assertThat(report.written()).map(written -> written.table().toString()).containsExactly("raw.a_t", "raw.b_t");
        assertThat(sandbox.options().project().resolve("smelter.yaml")).hasContent("layers: [raw]");

        draft(Map.of("encoding", "windows-1252"), "latin.csv");
        sandbox.load();
        assertThat(sandbox.value("select name, mine from raw.latin cross join raw.old"))
                .isEqualTo("René|1");
    }

    /** How a column's values are written, and the plain spelling of what they mean. */
    private record Cell(String written, String meant) {}

    private static IntFunction<Cell> randomColumn(Random random) {
        int scale = random.nextInt(5);
        long bound = (long) Math.pow(10, 1 + random.nextInt(14));
        Locale locale = List.of(Locale.US, Locale.GERMANY).get(random.nextInt(2));
        String pattern = "%" + (random.nextBoolean() ? "," : "") + "." + scale + "f";
        DateTimeFormatter format = DateTimeFormatter.ofPattern(
                List.of("dd/MM/yyyy", "M/d/yyyy", "dd.MM.yyyy", "yyyy-MM-dd", "d-MMM-yyyy")
                        .get(random.nextInt(5)),
                Locale.US);
        int days = random.nextBoolean() ? 12 : 28;
        int kind = random.nextInt(4);
        return row -> {
            if (kind == 0) {
                LocalDate day = LocalDate.of(2026, 1 + random.nextInt(12), 1 + random.nextInt(days));
                return new Cell(format.format(day), day.toString());
            } else if (kind == 1) {
                String code = "%05d".formatted(row == 0 ? 7 : random.nextInt(100_000));
                return new Cell(code, code);
            }
            BigDecimal number = BigDecimal.valueOf(random.nextLong(-bound, bound), scale);
            return new Cell(String.format(locale, pattern, number), number.toPlainString());
        };
    }

    @Test
    void aColumnLandsAsWhatItMeansOrElseAsItWasWritten() {
        Random random = new Random(10);
        List<List<Cell>> columns = Stream.generate(() ->
                        IntStream.range(0, 3).mapToObj(randomColumn(random)).toList())
                .limit(60)
                .toList();
        StringBuilder file = new StringBuilder(
                IntStream.range(0, columns.size()).mapToObj(i -> ";c" + i).collect(joining("", "n", "\n")));
        for (int row = 0; row < 3; row++) {
            file.append(row);
            for (List<Cell> column : columns) {
                file.append(';').append(column.get(row).written());
            }
            file.append('\n');
        }
        sandbox.data("t.csv", file.toString());
        draftAndLoad("t.csv");
        int typed = 0;
        for (int i = 0; i < columns.size(); i++) {
            List<String> landed = sandbox.rows("select c" + i + " from bronze.t order by n");
            List<String> meant = columns.get(i).stream().map(Cell::meant).toList();
            assertThat(landed)
                    .isIn(meant, columns.get(i).stream().map(Cell::written).toList());
            typed += landed.equals(meant) ? 1 : 0;
        }
        assertThat(typed).isGreaterThan(45);
    }

    @Test
    void publicFilesLoadWithTheirKnownValues() {
        Path data = PublicData.folder("northwind").getParent();
        sandbox.using(sandbox.options().project(), data);
        draftAndLoad("northwind", "jaffle-shop", "nebraska-1033");
        assertThat(sandbox.value("select count(*), count(shippedDate), sum(freight) from bronze.orders"))
                .isEqualTo("830|809|64942.69");
        assertThat(sandbox.value(
                        "select count(*), sum(unitPrice * quantity * (1 - discount)) from bronze.order_details"))
                .matches("2155\\|1265793\\.03950*");
        assertThat(sandbox.value("select count(*), count(region) from bronze.customers"))
                .isEqualTo("91|31");
        assertThat(sandbox.value("select count(*) from bronze.products")).isEqualTo("77");
        assertThat(sandbox.value("select min(territoryID) from bronze.territories"))
                .isEqualTo("01581");
        assertThat(sandbox.value("select count(*) from bronze.raw_customers")).isEqualTo("100");
        assertThat(sandbox.value("select count(*) from bronze.raw_orders")).isEqualTo("99");
        assertThat(sandbox.value("select count(*), sum(amount) from bronze.raw_payments"))
                .isEqualTo("113|167200");
        assertThat(
                        sandbox.value(
                                "select count(*), sum(quantity), sum(total_cost), min(ship_date), max(ship_date) from bronze.ne_1033_data"))
                .isEqualTo("1036|2915|5553135.17|2006-03-07|2014-01-30");
    }
}
