package io.smelter.source.grid.workbook;

import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.ItemReader;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLStreamException;
import org.apache.commons.io.FilenameUtils;

/** Reads what an xlsx file says of its sheets: where their parts are, their styles, and their tables. */
final class XlsxWorkbook {
    static final int MAX_COLUMNS = 16_384;

    /** A link from one part to another. The type is the last word of the link's type, such as "styles". */
    private record Link(String id, String type, String target) {}

    @FunctionalInterface
    private interface ElementReader {
        void read(XmlPart xml) throws XMLStreamException;
    }

    private final DataFile file;
    private final Session cancellable;
    /** Holds the archive's entries by their names in lower case, since links name them in any case. */
    private final Map<String, ZipEntry> entries = new HashMap<>();

    private boolean countsFrom1904;
    private boolean awaitsCalculation;
    private List<CellFormat> formats = List.of();

    private XlsxWorkbook(DataFile file, Session cancellable) {
        this.file = file;
        this.cancellable = cancellable;
    }

    static List<Sheet> sheets(DataFile file, Workspace workspace) throws IOException, XMLStreamException {
        try (ZipFile zip = new ZipFile(file.path().toFile())) {
            return new XlsxWorkbook(file, workspace.load()).sheets(zip, workspace::temporaryFile);
        }
    }

    private List<Sheet> sheets(ZipFile zip, Supplier<Path> temporaryFile) throws IOException, XMLStreamException {
        zip.stream().forEach(entry -> entries.put(resolve("", entry.getName()), entry));
        String main = target(links(zip, ""), "officeDocument", "xl/workbook.xml");
        if (!entries.containsKey(main) || main.endsWith(".bin")) {
            throw file.failure(
                    0,
                    ErrorCode.MALFORMED_INPUT,
                    "This is not an xlsx workbook, though it may be xlsb or ods. Save it as xlsx.");
        }
        List<Link> links = links(zip, main);
        Map<String, String> targets =
                links.stream().collect(Collectors.toMap(Link::id, Link::target, (first, second) -> first));
        String stringsPart = target(links, "sharedStrings", "xl/sharedstrings.xml");
        SharedStrings strings = new SharedStrings(file, temporaryFile, all -> readStrings(stringsPart, all));
        List<Sheet> sheets = new ArrayList<>();
        read(zip, main, xml -> {
            switch (xml.name()) {
                // An extension has an element of the same name, further down.
                case "workbookPr" -> countsFrom1904 |= XmlPart.isTrue(xml.attribute("date1904"));
                case "calcPr" -> awaitsCalculation = XmlPart.isTrue(xml.attribute("fullCalcOnLoad"));
                case "sheet" ->
                    sheets.add(new XlsxSheet(
                            XmlPart.unescaped(xml.attribute("name")),
                            !fold(xml.attribute("state")).endsWith("hidden"),
                            targets.getOrDefault(xml.attribute("id"), ""),
                            strings));
                default -> {}
            }
            Workbooks.requireFew(file, sheets.size());
        });
        readStyles(zip, target(links, "styles", "xl/styles.xml"));
        return sheets;
    }

    private void readStyles(ZipFile zip, String part) throws IOException, XMLStreamException {
        Map<Integer, String> codes = new HashMap<>();
        List<Integer> ids = new ArrayList<>();
        read(zip, part, xml -> {
            // Conditional formats and named styles have the same elements, under other parents.
            String parent = xml.name();
            for (int depth = xml.depth();
                    (parent.equals("numFmts") || parent.equals("cellXfs")) && xml.nextChild(depth); ) {
                if (parent.equals("numFmts")) {
                    codes.put(xml.number("numFmtId", 0), xml.attribute("formatCode"));
                } else {
                    ids.add(xml.number("numFmtId", 0));
                }
                Workbooks.requireFew(file, codes.size() + ids.size());
            }
        });
        formats = CellFormat.ofStyles(ids, codes, countsFrom1904);
    }

    private void readStrings(String part, Consumer<String> strings) throws IOException {
        Workbooks.guarded(file, () -> 0, () -> {
            try (ZipFile zip = new ZipFile(file.path().toFile())) {
                read(zip, part, xml -> {
                    if (xml.name().equals("si")) {
                        strings.accept(xml.richText());
                    }
                });
                return strings;
            }
        });
    }

    private List<Link> links(ZipFile zip, String part) throws IOException, XMLStreamException {
        String folder = FilenameUtils.getPath(part);
        List<Link> links = new ArrayList<>();
        read(zip, folder + "_rels/" + FilenameUtils.getName(part) + ".rels", xml -> {
            if (xml.name().equals("Relationship")
                    && !xml.attribute("TargetMode").equals("External")) {
                String type = xml.attribute("Type");
                links.add(new Link(
                        xml.attribute("Id"),
                        type.substring(type.lastIndexOf('/') + 1),
                        resolve(folder, xml.attribute("Target"))));
                Workbooks.requireFew(file, links.size());
            }
        });
        return links;
    }

    private static String target(List<Link> links, String type, String usual) {
        return links.stream()
                .filter(link -> link.type().equals(type))
                .map(Link::target)
                .findFirst()
                .orElse(usual);
    }

    private static String resolve(String folder, String target) {
        String path = fold(target).replace('\\', '/');
        return Objects.requireNonNullElse(
                FilenameUtils.normalize(path.startsWith("/") ? path.substring(1) : folder + path, true), "");
    }

    /** Visits the elements of a part, if the archive has it. */
    private void read(ZipFile zip, String part, ElementReader reader) throws IOException, XMLStreamException {
        ZipEntry entry = entries.get(part);
        if (entry != null) {
            try (XmlPart xml = new XmlPart(file, zip, entry, cancellable)) {
                while (xml.nextElement()) {
                    reader.read(xml);
                }
            }
        }
    }

    /** Gives the column of an address such as AB12, counted from 0. */
    static int column(String address) {
        int column = 0;
        for (int i = 0; i < address.length() && column <= MAX_COLUMNS && Character.isLetter(address.charAt(i)); i++) {
            column = column * 26 + Character.toUpperCase(address.charAt(i)) - 'A' + 1;
        }
        return Objects.checkIndex(column - 1, MAX_COLUMNS);
    }

    private final class XlsxSheet implements Sheet {
        private final String name;
        private final boolean isVisible;
        private final String part;
        private final SharedStrings strings;

        XlsxSheet(String name, boolean isVisible, String part, SharedStrings strings) {
            this.name = name;
            this.isVisible = isVisible;
            this.part = part;
            this.strings = strings;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public boolean isVisible() {
            return isVisible;
        }

        @Override
        public boolean awaitsCalculation() {
            return awaitsCalculation;
        }

        @Override
        public List<Totals> totals() throws IOException {
            return Workbooks.guarded(file, () -> 0, () -> {
                List<Totals> totals = new ArrayList<>();
                try (ZipFile zip = new ZipFile(file.path().toFile())) {
                    for (Link link : links(zip, part)) {
                        if (link.type().equals("table")) {
                            read(zip, link.target(), xml -> {
                                if (xml.depth() == 1 && xml.number("totalsRowCount", 0) > 0) {
                                    String[] corners = xml.attribute("ref")
                                            .replace("$", "")
                                            .split(":", -1);
                                    totals.add(new Totals(
                                            Long.parseLong(corners[1].replaceAll("\\D", "")),
                                            column(corners[0]),
                                            column(corners[1])));
                                }
                            });
                        }
                    }
                }
                return totals;
            });
        }

        @Override
        public ItemReader<StoredCell> cells() throws IOException {
            ZipEntry entry = entries.get(part);
            if (entry == null) {
                throw Workbooks.damaged(file, 0);
            }
            return new XlsxCells(file, entry, strings.open(), formats, cancellable);
        }
    }
}
