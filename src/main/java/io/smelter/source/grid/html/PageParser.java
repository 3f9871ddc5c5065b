package io.smelter.source.grid.html;

import io.smelter.error.ErrorCode;
import io.smelter.source.grid.html.RowSpool.HtmlCell;
import io.smelter.source.grid.html.RowSpool.HtmlRow;
import io.smelter.source.grid.table.Cell;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.Field;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.input.ProxyReader;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.jsoup.nodes.Node;
import org.jsoup.parser.Parser;
import org.jsoup.parser.StreamParser;
import org.jspecify.annotations.Nullable;

/**
 * Parses a page, and moves its tables' rows to a {@link RowSpool}, since a tree takes up to fifty times a page's size.
 *
 * <p>Each row is spooled when the parser has completed it. A table's first rows also stay in the tree, for selectors to
 * look at, and so does any row that holds a table. The others are removed, and the nodes that remain are limited.
 */
final class PageParser {
    private static final int KEPT_ROWS = 100;
    private static final int MAX_NODES = 1_000_000;
    private static final String HIDDEN = "[hidden], [style~=(?i)display\\s*:\\s*none]";

    private static final class Table {
        private final RowSpool.Extent extent;
        private @Nullable Element section;

        Table(RowSpool.Extent extent) {
            this.extent = extent;
        }
    }

    private final DataFile file;
    private final RowSpool spool;
    private final IdentityHashMap<Element, Table> tables = new IdentityHashMap<>();
    private final Set<Element> keptRows = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Element> shortenedTables = Collections.newSetFromMap(new IdentityHashMap<>());
    private long nodes;
    /** Counts the tags that were read since an element was last completed, because comments complete none. */
    private long pendingTags;

    PageParser(DataFile file, RowSpool spool) {
        this.file = file;
        this.spool = spool;
    }

    Document parse(Reader text, Runnable requireNotCancelled) throws IOException {
        try (StreamParser parser = new StreamParser(Parser.htmlParser()).parse(countingTags(text), "")) {
            for (Iterator<Element> completed = parser.iterator(); completed.hasNext(); ) {
                requireNotCancelled.run();
                Element element = completed.next();
                nodes += ownNodes(element);
                pendingTags = 0;
                requireFewNodes();
                if (element.nameIs("tr") && element.parent() != null && isRead(element.parent())) {
                    takeWithEarlierRows(element);
                } else if (isRead(element) && element.childrenSize() == 0) {
                    remove(element);
                }
            }
            Document page = parser.document();

            for (Element row : page.getElementsByTag("tr")) {
                take(row);
            }
            return page;
        }
    }

    /** Gives where a table's rows are in the spool, if it has any. */
    Optional<RowSpool.Extent> extent(Element table) {
        return Optional.ofNullable(tables.get(table)).map(known -> known.extent);
    }

    private Reader countingTags(Reader text) {
        return new ProxyReader(text) {
            @Override
            public int read(char[] chars, int offset, int length) throws IOException {
                int read = super.read(chars, offset, length);
                for (int i = 0; i < read; i++) {
                    pendingTags += chars[offset + i] == '<' ? 1 : 0;
                }
                requireFewNodes();
                return read;
            }
        };
    }

    private void requireFewNodes() {
        if (nodes + 2 * pendingTags > MAX_NODES) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "The page has more than a million tags, attributes and texts outside the rows of its tables, which is the limit. Get the data as CSV.");
        }
    }

    /** Counts an element with its attributes and its texts. */
    private static int ownNodes(Element element) {
        return 1 + element.attributesSize() + element.childNodeSize() - element.childrenSize();
    }

    /** Says whether the element is a section whose rows are read. A footer holds totals, so its rows are not. */
    private static boolean isRead(Element section) {
        return section.nameIs("thead") || section.nameIs("tbody");
    }

    /** Keeps the rows in order, since the parser does not report a row that misnested tags follow. */
    private void takeWithEarlierRows(Element row) throws IOException {
        Deque<Element> rows = new ArrayDeque<>();
        for (Element earlier = row; earlier != null && !keptRows.contains(earlier); earlier = previousRow(earlier)) {
            rows.push(earlier);
        }
        for (Element each : rows) {
            take(each);
        }
    }

    private static @Nullable Element previousRow(Element row) {
        Element section = row.parent();
        Element candidate = row.previousElementSibling();
        while (section != null) {
            for (; candidate != null; candidate = candidate.previousElementSibling()) {
                if (candidate.nameIs("tr")) {
                    return candidate;
                }
            }
            section = section.previousElementSibling();
            candidate = section == null || !isRead(section) ? null : section.lastElementChild();
        }
        return null;
    }

    private void take(Element row) throws IOException {
        Element section = row.parent();
        Element parent = section == null ? null : section.parent();
        if (section == null || parent == null || !isRead(section) || keptRows.contains(row)) {
            return;
        }
        Table table = tables.computeIfAbsent(parent, unused -> new Table(spool.startTable()));
        List<HtmlCell> cells = new ArrayList<>();
        for (Element cell = row.firstElementChild(); cell != null; cell = cell.nextElementSibling()) {
            if (cell.nameIs("td") || cell.nameIs("th")) {
                cells.add(new HtmlCell(
                        value(cell), cell.nameIs("th"), Math.max(1, span(cell, "colspan")), span(cell, "rowspan")));
            }
        }
        spool.add(table.extent, new HtmlRow(!section.equals(table.section), section.nameIs("thead"), cells));
        table.section = section;
        if (table.extent.rows() <= KEPT_ROWS || row.stream().anyMatch(inner -> inner.nameIs("table"))) {
            keptRows.add(row);
        } else {
            shortenedTables.add(parent);
            remove(row);
        }
    }

    /** Removes an element with the spaces and comments before it. */
    private void remove(Element element) {
        for (Node before; (before = element.previousSibling()) != null && !(before instanceof Element); ) {
            before.remove();
        }
        nodes -= element.stream().mapToInt(PageParser::ownNodes).sum();
        element.remove();
    }

    private static int span(Element cell, String attribute) {
        String span = cell.attr(attribute).strip();
        return !span.isEmpty() && span.matches("\\d{1,5}") ? Integer.parseInt(span) : 1;
    }

    /** Drops hidden sort keys and puts ^ before a superscript, since either would join a number's digits. */
    private Cell value(Element cell) {
        if (cell.childrenSize() == 0) {
            return Cell.of(Field.Kind.TEXT, cell.text());
        }
        if (!shortenedTables.isEmpty() && cell.stream().anyMatch(shortenedTables::contains)) {
            // The text of the rows that have left the tree would be missing.
            return Cell.of(Field.Kind.ERROR, "#TABLE!");
        }
        Element visible = cell.clone();
        visible.children().select(HIDDEN).remove();
        visible.getElementsByTag("sup").forEach(raised -> raised.prependText("^"));
        return Cell.of(Field.Kind.TEXT, visible.text());
    }
}
