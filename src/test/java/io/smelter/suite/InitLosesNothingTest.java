package io.smelter.suite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.app.init.Init;
import io.smelter.source.draft.FileDrafter;
import io.smelter.sql.NameLimit;
import io.smelter.sql.Names;
import io.smelter.testing.Archives;
import io.smelter.testing.EngineSuite;
import io.smelter.testing.Xlsx;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A draft keeps every row and the header. Where {@code init} asks, its advice works as it is written. */
class InitLosesNothingTest extends EngineSuite {

    private static final Pattern OPTION = Pattern.compile("--(source|columns|max-rejects) ([^ ]*[^ .])");

    /** Drafts a file with the first option that the text has, as a shell would pass it. */
    private Init.Report draft(String file, String advice) {
        Matcher option = OPTION.matcher(advice);
        String name = option.find() ? option.group(1) : "";
        String value = name.isEmpty() ? "" : option.group(2).replace("'", "");
        String[] setting = value.split("=", 2);
        return new Init(sandbox.options())
                .fromFiles(
                        List.of(file),
                        true,
                        new FileDrafter.Hints(
                                name.equals("source") ? Map.of(setting[0], setting[1]) : Map.of(),
                                name.equals("columns") ? List.of(value.split(",", -1)) : List.of(),
                                name.equals("max-rejects") ? Long.parseLong(value) : 0));
    }

    private String question(String file) {
        Init.Report report = draft(file, "");
        assertThat(report.written()).isEmpty();
        assertThat(report.problems()).hasSize(1);
        return report.problems().get(0);
    }

    /** Drafts the whole data folder, loads it, and gives the tables' names. */
    private List<String> draftAndLoad(String advice) {
        Init.Report report = draft(sandbox.options().data().toString(), advice);
        assertThat(report.problems()).isEmpty();
        assertThat(report.dataHasAllFiles()).isTrue();
        assertThat(report.written())
                .allSatisfy(written -> assertThat(written.file()).content().doesNotContain("max_rejects"));
        sandbox.load();
        return report.written().stream().map(written -> written.table().table()).toList();
    }

    @Test
    void irregularRowsAndHeadersLoad() {
        sandbox.data("short.csv", "d;a;b\n2026-01-01;1;\n2026-01-02;2\n2026-01-03;3\n2026-01-04;4\n")
                .data("quoted.csv", "id,name,n\n1,'Bolt',5\n2,'Nut',6\n3,'Cog, big',7\n")
                .data("sqlcmd.csv", "id,amt\n--,---\n1,12.50\n2,NULL\n\n(2 rows affected)\n")
                .data(
                        "years.csv",
                        "Source,Survey,\n\nland,code,1960,1961,1962,1963,\nAruba,AW,1.5,2.5,3.5,4.5,\nChad,TD,2.5,3.5,4.5,5.5,\n")
                .data(
                        "book.xlsx",
                        new Xlsx()
                                .sheet(
                                        "errors",
                                        List.of("id", "share"),
                                        List.of(1, 2),
                                        List.of(2, new Xlsx.Cell("t='e'><v>#DIV/0!</v>")),
                                        List.of(3, 0.25))
                                .bytes());
        draftAndLoad("");
        assertThat(sandbox.value("select count(*), sum(a), count(b) from bronze.short"))
                .isEqualTo("4|10|0");
        assertThat(sandbox.rows("select name from bronze.quoted order by id"))
                .containsExactly("Bolt", "Nut", "Cog, big");
        assertThat(sandbox.value("select count(*), sum(amt) from bronze.sqlcmd"))
                .isEqualTo("2|12.50");
        assertThat(sandbox.value("select count(land), sum(\"1963\") from bronze.years"))
                .isEqualTo("2|10.0");

        assertThat(sandbox.value("select count(*), sum(share) from bronze.book"))
                .isEqualTo("3|2.25");
    }

    @Test
    void onlyNotesAreRejectedUnasked() {
        sandbox.data("notes.csv", "id,name,n\n1,Ana,5\n2,Ben,6\nSource: our survey\n")
                .data("two.csv", "Rank,Land,Range,,\n,,low,mid,high\n1,Peru,3,4,5\n2,Chad,6,7,8\n")
                .data("wide.csv", "id,name\n1,Ana\n2,Ben,extra\n3,Cy\n")
                .data("shifted.csv", "id,name,n\n1,Ana,5\n2,6\n3,Cy,7\n")
                .data("broken.jsonl", "{\"id\": 1}\n{\"id\":\n")
                .data("unnamed.csv", "day,a\n2026-01-01,1,2\n2026-01-02,3,4\n2026-01-03,5,6\n");
        assertThat(draft("notes.csv", "").written()).hasSize(1);
        assertThat(draft("two.csv", "").written()).hasSize(1);
        assertThat(question("unnamed.csv")).contains("its header names every field");
        for (String file : List.of("wide.csv", "shifted.csv", "broken.jsonl")) {
            assertThat(draft(file, question(file)).written()).as(file).hasSize(1);
        }
        assertThat(sandbox.load().steps())
                .hasSize(5)
                .allMatch(step -> step.rows().rejected() == 1);
        assertThat(sandbox.value("select sum(id), sum(n) from bronze.notes")).isEqualTo("3|11");
        assertThat(sandbox.value("select min(Land), sum(low) from bronze.two")).isEqualTo("Chad|9");
    }

    @Test
    void adviceWorksAsItIsWritten() {
        sandbox.data("escaped.csv", "id|note\n1|\"a \\\"big\\\" one\"\n")
                .data("counted.csv", "region,1,2,3\nNorth,50,61,7\nSouth,8,93,10\n")
                .data("page.txt", "<items><item id=\"1\"/><item id=\"2\"/></items>")
                .data("fixed.txt", "0001BOLT        M6  \n0002NUT         M8  \n0003COG         M10 \n")
                .data("colons.dat", "1::Heat::Crime|Drama\n2::Up::Comedy\n")
                .data(
                        "codes.txt",
                        IntStream.range(0, 26)
                                .mapToObj(i -> "A" + (char) ('A' + i) + " PLACE" + "S".repeat(i) + "\n")
                                .collect(joining()));
        for (String file : List.of("escaped.csv", "counted.csv", "page.txt", "fixed.txt", "colons.dat")) {
            assertThat(draft(file, question(file)).problems()).as(file).isEmpty();
        }
        assertThat(question("codes.txt")).contains("fixed width");
        draft("codes.txt", "--columns code:1-2,name:4-50");
        sandbox.load();
        assertThat(sandbox.value("select note from bronze.escaped")).isEqualTo("a \"big\" one");
        assertThat(sandbox.value("select sum(\"2\") from bronze.counted")).isEqualTo("154");
        assertThat(sandbox.value("select sum(id) from bronze.page")).isEqualTo("3");
        assertThat(sandbox.value("select min(id), min(name) from bronze.fixed")).isEqualTo("0001|BOLT        M6");
        assertThat(sandbox.value("select sum(column1), max(column3) from bronze.colons"))
                .isEqualTo("3|Crime|Drama");
        assertThat(sandbox.value("select count(*), min(code) from bronze.codes"))
                .isEqualTo("26|AA");
    }

    @Test
    void xmlAndFixedWidthGetTypes() {
        sandbox.data("shop.xml", """
                <shop><orders><order id="1"><total currency="EUR">2.50</total></order><order id="2"><total/></order></orders>
                <users><user><born>2001-02-03</born></user><user><born/></user></users></shop>
                """).data("spaced.fixed", """
                item name    Amount  Note
                Big bolt       2.50  new
                Washer        10.00
                """).data("report.csv", """
                id name     amount
                -- -------- ------
                 1 Big bolt   2.50
                 2 Nut       10.00
                 3 Cog        1.00
                 4 Pin        1.00
                """);
        draftAndLoad("");
        assertThat(sandbox.value("select sum(id), sum(total), min(\"total.currency\") from bronze.shop_orders_order"))
                .isEqualTo("3|2.50|EUR");
        assertThat(sandbox.value("select count(*), max(born) from bronze.shop_users_user"))
                .isEqualTo("2|2001-02-03");
        assertThat(sandbox.value("select min(\"item name\"), sum(Amount), count(Note) from bronze.spaced"))
                .isEqualTo("Big bolt|12.50|1");
        assertThat(sandbox.value("select sum(id), sum(amount) from bronze.report"))
                .isEqualTo("10|14.50");
    }

    @Test
    void archivesAreDrafted() {

        sandbox.data("b.csv.bz2", Archives.bzip2("n\n5\n"))
                .data("z.csv.zst", Archives.zstd("n\n5\n"))
                .data("one.zip", Archives.zip("2026.jsonl", "{\"n\": 5}"))
                .data(
                        "many.zip",
                        Archives.zip(
                                "README.txt",
                                "Hello",
                                "in/c.csv",
                                "n\n5\n",
                                "j.json",
                                "[{\"n\": 5}]",
                                "t/k=1/a.csv",
                                "n\n2\n",
                                "t/k=2/a.csv",
                                "n\n3\n"));
        assertThat(draftAndLoad("--source encoding=windows-1252"))
                .containsExactlyInAnyOrder("b", "z", "one", "c", "j", "t")
                .allSatisfy(table -> assertThat(sandbox.value("select sum(n) from bronze." + table))
                        .isEqualTo("5"));
    }

    @Test
    void partitionsAreOneTableAndTypedValuesAreKept() throws Exception {
        sandbox.data("daily/day=2026-01-01/orders.csv", "id\n1\n")
                .data("daily/day=2026-01-01/users.csv", "name,age\nAna,5\n")
                .data("daily/day=2026-01-02/orders.csv", "id\n2\n")
                .data("spark/part-00000-a1.csv", "n\n1\n")
                .data("spark/part-00001-a1.csv", "n\n2.5\n");
        Path data = sandbox.options().data();
        try (var duckDb = DriverManager.getConnection("jdbc:duckdb:");
                var statement = duckDb.createStatement()) {
            statement.execute("copy (from (values (2025, 1), (2026, 2)) t(year, n)) to '" + data.resolve("hive")
                    + "' (format parquet, partition_by year)");
            statement.execute(
                    "copy (from (values ('nan'::double, 'inf'::double, '2026-01-31 10:00:00.123456789'::timestamp_ns, 'infinity'::date),"
                            + " (0.1::double, 1.5::double, null, null)) t(x, y, fine, far)) to '"
                            + data.resolve("odd.parquet") + "'");
        }
        assertThat(draftAndLoad("--source encoding=windows-1252"))
                .containsExactlyInAnyOrder("orders", "users", "spark", "hive", "odd");
        assertThat(sandbox.value("select sum(id), max(day) from bronze.orders")).isEqualTo("3|2026-01-02");
        assertThat(sandbox.value("select sum(n) from bronze.spark")).isEqualTo("3.5");
        assertThat(sandbox.value("select sum(year * n) from bronze.hive")).isEqualTo("6077");
        assertThat(sandbox.value("select count(*), sum(x), max(y), max(fine), max(far) from bronze.odd"))
                .isEqualTo("2|0.1|inf|2026-01-31 10:00:00.123456789|infinity");

        sandbox.data("lake/_delta_log/0.json", "{}").data("lake/part-00000-a1.csv", "n\n1\n");
        assertThat(question("lake")).contains("Delta");
    }

    @Test
    void longNamesAreShortened() {
        String name = "was it good? say why, in 1.5 lines. ".repeat(5).strip();
        sandbox.data("c.csv", "\"" + name + "\"\n5\n").data("j.jsonl", "{\"" + name + "\": 5}\n");
        String column = Names.quote(new NameLimit(63, true).shorten(name));
        assertThat(draftAndLoad(""))
                .hasSize(2)
                .allSatisfy(table -> assertThat(sandbox.value("select " + column + " from bronze." + table))
                        .isEqualTo("5"));
    }
}
