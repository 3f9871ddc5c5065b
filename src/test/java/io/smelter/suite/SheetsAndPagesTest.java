package io.smelter.suite;

import static io.smelter.testing.Xlsx.date;
import static io.smelter.testing.Xlsx.number;
import static io.smelter.testing.Xlsx.styled;
import static java.util.stream.Collectors.joining;

import io.smelter.testing.EngineSuite;
import io.smelter.testing.FileCases;
import io.smelter.testing.PublicData;
import io.smelter.testing.Xlsx;
import io.smelter.testing.Xlsx.Cell;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Workbooks and HTML tables. */
class SheetsAndPagesTest extends EngineSuite {

    private static byte[] column(Object... cells) {
        return new Xlsx()
                .sheet(
                        "S",
                        "visible",
                        Stream.concat(Stream.of("v"), Stream.of(cells))
                                .map(cell -> List.of(cell))
                                .toList())
                .bytes();
    }

    @Test
    void cellsAreReadAsTheyAreMeant() {
        FileCases cases = new FileCases(sandbox);
        cases.saved("whole.xlsx", column(number("31001.0"), number("1.2E+3"), styled(3, "1234"), 9007199254740993L))
                .columns("v: text")
                .gives("v", "31001", "1200", "01234", "9007199254740993");
        cases.saved(
                        "fractions.xlsx",
                        column(number("1.1000000000000001"), styled(4, "0.30000000000000004"), number("2.5E-2")))
                .gives("v", "1.100", "0.300", "0.025");
        cases.saved("days.xlsx", column(date("46023"), date("59"), date("60"), date("46023.5"), 46023))
                .columns("v: date")
                .allowingRejects()
                .gives("v", "2026-01-01", "1900-02-28")
                .rejects(
                        "days.xlsx:4: v '#DATE(60)'", "days.xlsx:5: v '2026-01-01 12:00:00'", "days.xlsx:6: v '46023'");
        cases.saved(
                        "mac.xlsx",
                        new Xlsx()
                                .from1904()
                                .sheet("S", List.of("v"), List.of(date("44561")))
                                .bytes())
                .columns("v: {type: date, format: dd/MM/yyyy}")
                .gives("v", "2026-01-01");
        cases.saved("clock.xlsx", column(date("46023.604166666664"), styled(2, "0.375"), styled(2, "1.5625")))
                .gives("v", "2026-01-01 14:30:00", "09:00:00", "37:30:00");
        byte[] formulas = column(
                new Cell("><f>1+1</f><v>2</v>"),
                new Cell("t='e'><f>1/0</f><v>#DIV/0!</v>"),
                new Cell("><f>1+2</f>"),
                new Cell("t='e'><v>#N/A</v>"));
        cases.saved("formulas.xlsx", formulas)
                .allowingRejects()
                .gives("v", "2")
                .rejects(
                        "formulas.xlsx:3: the row has an error",
                        "formulas.xlsx:4: the row has an error",
                        "formulas.xlsx:5:");
        cases.saved("mended.xlsx", formulas)
                .columns("v: {type: int, null_if: ['#N/A']}")
                .allowingRejects()
                .gives("v", "2", "null")
                .rejects("mended.xlsx:3: v '#DIV/0!'", "mended.xlsx:4: v '=1+2'");
        Xlsx results = new Xlsx()
                .sheet(
                        "S",
                        List.of("id", "v"),
                        List.of(1, new Cell("><f>A2-1</f><v>0</v>")),
                        List.of(2, new Cell("t='str'><f>TRIM(C3)</f><v></v>")));
        cases.saved("calculated.xlsx", results.bytes()).gives("id, v", "1|0", "2|null");
        cases.saved("generated.xlsx", results.uncalculated().bytes()).fails("never calculated", "2 of 2 rows");
        cases.saved("typed.xlsx", column("1.234", 5))
                .columns("v: 'decimal(8,3)'")
                .fails("decimal");
        cases.verify();
    }

    @Test
    void everyFormOfACellArrives() {
        FileCases cases = new FileCases(sandbox);
        String rich =
                "<r><rPr><b/><sz val='11'/></rPr><t>東</t></r>\n<r><t xml:space='preserve'>京 </t></r><rPh sb='0' eb='2'><t>トウキョウ</t></rPh><phoneticPr fontId='1'/>";
        cases.saved(
                        "inline.xlsx",
                        column(
                                new Cell("t='inlineStr'><is>" + rich + "</is>"),
                                new Cell("t='inlineStr'><is><t>a<![CDATA[<b>]]>&amp;</t></is>"),
                                "a_x000D_b",
                                "_x005F_x000D_",
                                "_xD83D__xDE00_",
                                new Cell("t='str'><f>A1</f><v>#N/A</v>")))
                .gives("v", "東京 ", "a<b>&", "a\rb", "_x000D_", "😀", "#N/A");
        cases.saved(
                        "shared.xlsx",
                        new Xlsx()
                                .sheet("S", List.of("v"), List.of("w"))
                                .part(
                                        "xl/sharedStrings.xml",
                                        "<x:sst xmlns:x='urn:x'><x:si><x:t>v</x:t></x:si><x:si>" + rich
                                                + "</x:si></x:sst>")
                                .bytes())
                .gives("v", "東京 ");
        cases.saved("broken.xlsx", column("a", "_xD83D_", number("NaN"), number("1E-999999999")))
                .allowingRejects()
                .gives("v", "a")
                .rejects("broken.xlsx:3: the row has an error", "broken.xlsx:4:", "broken.xlsx:5:");
        cases.saved("truth.xlsx", column(true, false, new Cell("t='b'><f>1=1</f><v>true</v>")))
                .selects("count(*), sum(cast(v as int))", "3|2");
        cases.saved(
                        "iso.xlsx",
                        column(new Cell("t='d'><v>2026-04-03</v>"), new Cell("t='d'><v>2026-04-05T00:00:00.000Z</v>")))
                .gives("v", "2026-04-03", "2026-04-05");
        byte[] codes = column(styled(5, "1234"), styled(5, "123456"));
        cases.saved("codes.xlsx", codes).gives("v", "012-34", "1234-56");
        cases.saved("numbers.xlsx", codes).columns("v: int").gives("v", "1234", "123456");
        byte[] dates = column(date("46115"), "05/04/2026", "5 April");
        cases.saved("mixed.xlsx", dates)
                .columns("v: {type: date, format: dd/MM/yyyy}")
                .allowingRejects()
                .gives("v", "2026-04-03", "2026-04-05")
                .rejects("mixed.xlsx:4: v '5 April'");
        cases.saved("swapped.xlsx", dates)
                .columns("v: {type: date, format: yyyy-dd-MM}")
                .fails("has real dates");
        cases.saved(
                        "unnumbered.xlsx",
                        new Xlsx()
                                .sheet("S")
                                .part(
                                        "xl/worksheets/sheet1.xml",
                                        "<worksheet><sheetData><row><c><v>1</v></c><c/><c><v>3</v></c></row><row><c r='C2'><v>6</v></c><c r='A2'><v>4</v></c></row></sheetData></worksheet>")
                                .bytes())
                .source("header: false")
                .columns("a: int, b: int, c: int")
                .gives("a, b, c", "1|null|3", "4|null|6");
        cases.saved("twice.xlsx", column(new Cell("><v>1</v></c><c r='A2'><v>2</v>")))
                .fails("twice.xlsx:2", "damaged");
        cases.saved("cut.xlsx", Arrays.copyOf(codes, 300)).fails("damaged or cut short");
        cases.verify();
    }

    @Test
    void aLibrarysZeroCountsWhereItSuppliedResults() {
        Cell zero = new Cell("><f>B1</f><v>0</v>");
        Xlsx book = new Xlsx()
                .uncalculated()
                .sheet(
                        "S",
                        List.of("given", "left"),
                        List.of(zero, zero),
                        List.of(new Cell("><f>B1</f><v>2</v>"), zero));
        FileCases cases = new FileCases(sandbox);
        cases.saved("book.xlsx", book.bytes())
                .columns("given: int, left: {type: int, on_invalid: set_null}")
                .gives("given, left", "0|null", "2|null");
        cases.verify();
    }

    @Test
    void aMarkedRowOfTotalsIsSkipped() {
        Xlsx book = new Xlsx()
                .sheet(
                        "S",
                        List.of("item", "n"),
                        List.of("a", 1),
                        List.of("b", 2),
                        List.of("Summe", 3),
                        List.of("c", 4))
                .withTotals("A1:B4");
        FileCases cases = new FileCases(sandbox);
        cases.saved("book.xlsx", book.bytes())
                .gives("item, n", "a|1", "b|2", "c|4")
                .warns("Row 4 of book.xlsx was skipped");
        cases.verify();
    }

    @Test
    void aLongTableLeavesTheTree() {
        String rows = IntStream.range(0, 300)
                .mapToObj(i -> (i % 7 == 0 ? "<tbody>" : "") + "<tr><td>" + i + "<td><b>x</b>\n<!-- -->")
                .collect(joining());
        sandbox.data(
                "page.html",
                "<table id=layout><tr><th>menu<tr><td><table id=inner><tr><th>id<th>v" + rows + "</table></table>");
        FileCases cases = new FileCases(sandbox);
        cases.table("by_names", "page.html")
                .columns("id: int, v: text")
                .selects("count(*), sum(id), min(v), max(v)", "300|44850|x|x");
        cases.table("outer", "page.html").source("selector: '#layout'").fails("has an error");
        cases.saved("comments.html", "<table><tr><th>a<tr><td>1</table>" + "<!>".repeat(600_000))
                .fails("more than a million tags");
        cases.verify();
    }

    @Test
    void anUnnamedColumnThatIsFilledLateIsAColumn() {
        List<List<?>> rows = new ArrayList<>(List.of(List.of("", "id", "qty")));
        for (int id = 1; id <= 120; id++) {
            rows.add(id == 110 ? List.of("", id, 0.5, "", 7) : List.of("", id, 1));
        }
        FileCases cases = new FileCases(sandbox);
        cases.saved("late.xlsx", new Xlsx().sheet("S", "visible", rows).bytes())
                .selects("count(*), sum(qty), count(column3), count(column4), max(column4)", "120|119.5|0|1|7");
        cases.verify();
    }

    @Test
    void theSheetAndItsHeaderAreFound() {
        sandbox.data(
                "book.xlsx",
                new Xlsx()
                        .sheet("Notes", List.of("Read me"))
                        .sheet(
                                "May",
                                List.of("", "Sales"),
                                List.of(),
                                List.of("", "ID", "Qty"),
                                List.of("", 1, 5),
                                List.of(),
                                List.of("", 2),
                                List.of("", 3, 1, "stray"))
                        .sheet("June", List.of("id", "price"), List.of(4, 6))
                        .sheet("Old", "hidden", List.of(List.of("id", "qty"), List.of(9, 9)))
                        .bytes());
        FileCases cases = new FileCases(sandbox);
        cases.table("by_names", "book.xlsx")
                .columns("id: int, qty: int")
                .gives("id, qty, column3", "1|5|null", "2|null|null", "3|1|stray");
        cases.table("by_sheet", "book.xlsx").source("sheet: june").gives("id, price", "4|6");
        cases.table("several", "book.xlsx").columns("id: int").fails("'May', 'June'", "'sheet'");
        cases.table("misspelt", "book.xlsx").source("sheet: Juny").fails("Did you mean 'June'?");
        cases.table("lacking", "book.xlsx")
                .source("sheet: June")
                .columns("id: int, qty: int")
                .fails("no column 'qty'");
        cases.saved(
                        "titled.xlsx",
                        new Xlsx()
                                .sheet("S", List.of("Report"), List.of("a", "b"), List.of(1, 2), List.of(3, 4))
                                .bytes())
                .gives("a, b", "1|2", "3|4");
        cases.saved(
                        "bare.xlsx",
                        new Xlsx()
                                .sheet("S", List.of(1, "x"), List.of(2, "y", "z"))
                                .bytes())
                .source("header: false")
                .columns("a: int, b: text")
                .allowingRejects()
                .gives("a, b", "1|x")
                .rejects("bare.xlsx:2: the row has 3 fields");
        cases.saved("old.xls", "not a zip").fails("not an xlsx or xls workbook", "format: html");
        cases.saved("huge.xlsx", column("x".repeat(8_200_000))).fails("8 MB in a cell");
        cases.verify();
    }

    @Test
    void htmlTables() {
        sandbox.data("page.html", """
                <table id=menu><tr><td>Home<td>Id</table>
                <div id=main><table>
                <thead><tr><th rowspan=2>Region<th rowspan=2>Id<th colspan=2>Price<tr><th>Min<th>Max</thead>
                <tr><th rowspan=2>N &amp; E<td>1<td><span style="display:none">009</span>1,200.50<td>3
                <tr><td>2<td colspan=2>4.25
                <tr><td>S<td>3<td>5<td>100<sup>2</sup>
                <tfoot><tr><td>Total<td>6<td>9<td>9</table></div>""");
        FileCases cases = new FileCases(sandbox);
        cases.table("by_names", "page.html")
                .columns("region: text, id: int, min: 'decimal(8,2)', max: int")
                .allowingRejects()
                .gives("region, id, min, max", "N & E|1|1200.50|3", "N & E|2|4.25|null")
                .rejects("page.html:5: max '100^2'")
                .warns("tfoot");
        cases.table("by_selector", "page.html").source("selector: '#main'").gives("Min", "1,200.50", "4.25", "5");
        cases.table("several", "page.html").fails("'#menu'", "'selector'");
        cases.table("unmatched", "page.html").source("selector: .prices").fails("No table matches", "#menu");
        cases.table("invalid", "page.html").source("selector: 'a[['").fails("not valid CSS");
        cases.saved(
                        "groups.html",
                        "<table><tr><th colspan=2>A<th colspan=2>B<tr><th>x<th>y<th>x<th>z<tr><td>1<td>2<td>3<td>4</table>")
                .gives("A x, y, B x, z", "1|2|3|4");
        cases.saved(
                        "titled.html",
                        "<table><tr><td colspan=2>Sales<tr><td>a<td>b<tr><td>&nbsp;<td><tr><td>1<td>2</table>")
                .gives("a, b", "1|2");
        cases.saved("login.html", "<p>Sign in").fails("No table was found");
        cases.saved("vast.html", "<table><tr><td colspan=9999>a</table>").fails("limit of 1000");
        cases.verify();
    }

    @Test
    void nebraska() {
        sandbox.using(sandbox.options().project(), PublicData.folder("nebraska-1033"));
        FileCases cases = new FileCases(sandbox);
        String figures = "count(*), sum(quantity), sum(total_cost), min(ship_date), max(ship_date)";
        String right = "1036|2915|5553135.17|2006-03-07|2014-01-30";
        cases.table("declared", "*.xlsx")
                .columns("quantity: int, total_cost: 'decimal(12,2)', ship_date: date")
                .selects(figures, right);
        cases.table("undeclared", "*.xlsx").selects(figures, right);
        cases.verify();
    }
}
