package io.smelter.testing;

import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.text.StringEscapeUtils;

/** Writes workbooks cell by cell, so that a test says exactly what is stored. */
public final class Xlsx {
    /** The formats that a cell's style can name, by position. */
    private static final String STYLES = """
            <styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/><numFmt numFmtId="165" formatCode="[Red]0.00 &quot;days&quot;"/>
            <numFmt numFmtId="166" formatCode="000\\-00"/></numFmts>
            <cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="21"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="166"/></cellXfs></styleSheet>""";

    private static final String TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.";

    /** A cell's XML, from after its address. */
    public record Cell(String xml) {}

    private final Map<String, String> parts = new LinkedHashMap<>();
    private final Map<String, String> extras = new LinkedHashMap<>();
    private final Map<String, Integer> strings = new LinkedHashMap<>();
    private final StringBuilder sheets = new StringBuilder();
    private final StringBuilder links = new StringBuilder();
    private boolean from1904;
    private boolean uncalculated;

    public static Cell number(String stored) {
        return new Cell("><v>" + stored + "</v>");
    }

    public static Cell date(String days) {
        return styled(1, days);
    }

    public static Cell styled(int style, String stored) {
        return new Cell("s='" + style + "'><v>" + stored + "</v>");
    }

    /** As libraries save a workbook. */
    public Xlsx uncalculated() {
        uncalculated = true;
        return this;
    }

    /** Makes a table of this range of the first sheet, whose last row is its totals. */
    public Xlsx withTotals(String range) {
        extras.put(
                "xl/worksheets/_rels/sheet1.xml.rels",
                "<Relationships><Relationship Id='t' Type='x/table' Target='../tables/table1.xml'/></Relationships>");
        extras.put("xl/tables/table1.xml", "<table ref='" + range + "' totalsRowCount='1'/>");
        return this;
    }

    /** Adds a part, or replaces one. */
    public Xlsx part(String name, String xml) {
        extras.put(name, xml);
        return this;
    }

    public Xlsx from1904() {
        from1904 = true;
        return this;
    }

    public Xlsx sheet(String name, List<?>... rows) {
        return sheet(name, "visible", Arrays.asList(rows));
    }

    /** A value is a {@link Cell}, a number, a boolean or a string, of which the empty one leaves the cell out. */
    public Xlsx sheet(String name, String state, Iterable<? extends List<?>> rows) {
        int id = parts.size() + 1;
        StringBuilder xml = new StringBuilder("<worksheet><sheetData>");
        int number = 0;
        for (List<?> row : rows) {
            xml.append("<row r='").append(++number).append("'>");
            for (int i = 0; i < row.size(); i++) {
                if (!row.get(i).equals("")) {
                    xml.append("<c r='" + (char) ('A' + i) + number + "' "
                            + cell(row.get(i)).xml() + "</c>");
                }
            }
            xml.append("</row>");
        }
        parts.put(
                "xl/worksheets/sheet" + id + ".xml",
                xml.append("</sheetData></worksheet>").toString());
        sheets.append("<sheet name='%s' state='%s' sheetId='%d' r:id='s%3$d'/>".formatted(name, state, id));
        links.append("<Relationship Id='s%d' Target='worksheets/sheet%1$d.xml'/>".formatted(id));
        return this;
    }

    private Cell cell(Object value) {
        if (value instanceof String text) {
            return new Cell("t='s'><v>" + strings.computeIfAbsent(text, key -> strings.size()) + "</v>");
        }
        if (value instanceof Boolean truth) {
            return new Cell("t='b'><v>" + (truth ? 1 : 0) + "</v>");
        }
        return value instanceof Cell cell ? cell : number(value.toString());
    }

    public byte[] bytes() {
        Map<String, String> all = new LinkedHashMap<>(parts);
        all.put("[Content_Types].xml", """
                <Types><Override PartName="/xl/workbook.xml" ContentType="%1$ssheet.main+xml"/>
                <Override PartName="/xl/styles.xml" ContentType="%1$sstyles+xml"/>
                <Override PartName="/xl/sharedStrings.xml" ContentType="%1$ssharedStrings+xml"/></Types>""".formatted(TYPE));
        all.put("xl/workbook.xml", """
                <workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">
                <workbookPr date1904="%d"/><sheets>%s</sheets><calcPr fullCalcOnLoad="%b"/></workbook>""".formatted(from1904 ? 1 : 0, sheets, uncalculated));
        all.put("xl/_rels/workbook.xml.rels", "<Relationships>" + links + "</Relationships>");
        all.put("xl/styles.xml", STYLES);
        all.put(
                "xl/sharedStrings.xml",
                strings.keySet().stream()
                        .map(text ->
                                "<si><t>" + StringEscapeUtils.escapeXml10(text).replace("\r", "_x000D_") + "</t></si>")
                        .collect(joining("", "<sst>", "</sst>")));
        all.putAll(extras);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, String> part : all.entrySet()) {
                zip.putNextEntry(new ZipEntry(part.getKey()));
                zip.write(part.getValue().getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }
}
