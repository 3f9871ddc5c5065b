package io.smelter.source.grid;

import io.smelter.error.ErrorCode;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.layout.Fields;
import io.smelter.source.record.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jsoup.nodes.Element;

/**
 * Lays a table's cells out in rows and columns as a browser does, following rowspan and colspan. Several rows of
 * headings are merged into one row of names.
 */
final class HtmlTable {
    private static final long MAX_CELLS = 5_000_000;
    private static final String HIDDEN = "[hidden], [style~=(?i)display\\s*:\\s*none]";

    /** One column of a cell. A cell that spans columns has its value only in the first, so that it counts once. */
    private record Slot(Element cell, String text, boolean isFirst, int lastRow) {
        String value() {
            return isFirst ? text : "";
        }
    }

    private static final Slot GAP = new Slot(new Element("td"), "", true, -1);

    private HtmlTable() {}

    /** Gives the rows without the footer, which holds totals. */
    static List<GridRow> rows(DataFile file, Element table, boolean hasHeader) {
        List<List<Slot>> grid = new ArrayList<>();
        int headings = 0;
        long cells = 0;
        for (Element section : table.children()) {
            List<Slot> above = List.of();
            for (Element row :
                    section.nameIs("thead") || section.nameIs("tbody") ? section.children() : List.<Element>of()) {
                above = slots(file, row, above, grid.size());
                boolean isHeading = section.nameIs("thead")
                        || above.stream().allMatch(slot -> slot.cell().nameIs("th"));
                headings += hasHeader && isHeading && headings == grid.size() ? 1 : 0;
                grid.add(above);
                cells += above.size();
                if (cells > MAX_CELLS) {
                    throw file.failure(
                            grid.size(),
                            ErrorCode.TOO_LARGE,
                            "The table spans more than 5 million cells, which is the limit.");
                }
            }
        }
        // A heading over a group of rows, or an empty one for filters, can follow the names.
        while (headings > 1
                && Fields.filledCount(values(grid.get(headings - 1)))
                        < Math.min(2, grid.get(0).size())) {
            headings--;
        }
        if (headings == grid.size() && table.select("> thead").isEmpty()) {
            headings = Math.min(headings, 1);
        }
        List<GridRow> rows = new ArrayList<>();
        for (int i = Math.max(0, headings - 1); i < grid.size(); i++) {
            List<String> texts = i == headings - 1 && i > 0 ? names(grid.get(i - 1), grid.get(i)) : values(grid.get(i));
            rows.add(new GridRow(
                    i + 1L,
                    texts.stream()
                            .map(text -> Field.unnamed(Field.Kind.TEXT, text))
                            .toList()));
        }
        return rows;
    }

    private static List<String> values(List<Slot> row) {
        return row.stream().map(Slot::value).toList();
    }

    /** Names the columns by the lowest row of headings. A missing or repeated name is prefixed with the one above. */
    private static List<String> names(List<Slot> upper, List<Slot> lower) {
        List<String> names = values(lower);
        return IntStream.range(0, names.size())
                .mapToObj(i ->
                        i < upper.size() && (names.get(i).isEmpty() || Collections.frequency(names, names.get(i)) > 1)
                                ? (upper.get(i).text() + " " + names.get(i)).strip()
                                : names.get(i))
                .toList();
    }

    private static List<Slot> slots(DataFile file, Element row, List<Slot> above, int index) {
        List<Slot> slots = new ArrayList<>();
        Iterator<Element> cells = row.children().stream()
                .filter(cell -> cell.nameIs("td") || cell.nameIs("th"))
                .iterator();
        while (cells.hasNext() || slots.size() < above.size()) {
            if (slots.size() < above.size() && above.get(slots.size()).lastRow() >= index) {
                slots.add(above.get(slots.size()));
            } else if (cells.hasNext()) {
                Element cell = cells.next();
                String text = text(cell);
                int down = span(cell, "rowspan");
                for (int i = 0; i < Math.max(1, span(cell, "colspan")); i++) {
                    slots.add(new Slot(cell, text, i == 0, down == 0 ? Integer.MAX_VALUE : index + down - 1));
                }
            } else {
                slots.add(GAP);
            }
            if (slots.size() > 2 * Limits.COLUMNS) {
                throw file.failure(
                        index + 1L,
                        ErrorCode.TOO_LARGE,
                        "The row spans more columns than the limit of {}.",
                        Limits.COLUMNS);
            }
        }
        return slots;
    }

    private static int span(Element cell, String attribute) {
        String span = cell.attr(attribute).strip();
        return !span.isEmpty() && span.matches("\\d{1,5}") ? Integer.parseInt(span) : 1;
    }

    /** Drops hidden sort keys and puts ^ before a superscript, since either would join a number's digits. */
    private static String text(Element cell) {
        if (cell.childrenSize() == 0) {
            return cell.text();
        }
        Element visible = cell.clone();
        visible.children().select(HIDDEN).remove();
        visible.select("sup").forEach(raised -> raised.prependText("^"));
        return visible.text();
    }
}
