package io.smelter.source.grid.workbook;

import io.smelter.source.grid.table.Cell;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.Field.Kind;
import io.smelter.source.record.ItemReader;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLStreamException;
import org.jspecify.annotations.Nullable;

/** Streams the cells of one sheet of an xlsx file. */
final class XlsxCells implements ItemReader<StoredCell> {
    private final DataFile file;
    private final ZipFile zip;
    private final ZipEntry entry;
    private final IntFunction<Cell> strings;
    private final List<CellFormat> formats;
    private final Session cancellable;
    private @Nullable XmlPart part;
    private boolean inData;
    private long row;
    private int column;

    XlsxCells(DataFile file, ZipEntry entry, IntFunction<Cell> strings, List<CellFormat> formats, Session cancellable)
            throws IOException {
        this.file = file;
        this.zip = new ZipFile(file.path().toFile());
        this.entry = entry;
        this.strings = strings;
        this.formats = formats;
        this.cancellable = cancellable;
    }

    @Override
    public @Nullable StoredCell next() throws IOException {
        return Workbooks.guarded(file, () -> row, () -> Optional.ofNullable(nextCell()))
                .orElse(null);
    }

    private @Nullable StoredCell nextCell() throws IOException, XMLStreamException {
        if (part == null) {
            part = new XmlPart(file, zip, entry, cancellable);
        }
        XmlPart xml = part;
        while (xml.nextElement()) {
            if (xml.depth() == 2) {
                // Drawings that are anchored to cells have elements called row too.
                inData = xml.name().equals("sheetData");
            } else if (inData && xml.name().equals("row")) {
                startRow(xml.number("r", Math.toIntExact(row + 1)));
            } else if (inData && xml.name().equals("c")) {
                StoredCell cell = cell(xml);
                if (cell.formula() != null || cell.value().kind() != Kind.NULL) {
                    return cell;
                }
            }
        }
        return null;
    }

    private void startRow(long number) throws XMLStreamException {
        if (number < row) {
            throw new XMLStreamException("The rows are out of order");
        }
        row = number;
        column = -1;
    }

    private StoredCell cell(XmlPart xml) throws XMLStreamException {
        String address = xml.attribute("r");
        column = address.isEmpty()
                ? Objects.checkIndex(column + 1, XlsxWorkbook.MAX_COLUMNS)
                : XlsxWorkbook.column(address);
        String type = xml.attribute("t");
        int style = xml.number("s", 0);
        String formula = null;
        String stored = null;
        String inline = null;
        for (int depth = xml.depth(); xml.nextChild(depth); ) {
            switch (xml.name()) {
                case "v" -> stored = xml.text();
                case "f" -> formula = xml.text();
                case "is" -> inline = xml.richText();
                default -> {}
            }
        }
        if (inline != null) {
            return new StoredCell(row, column, StoredCell.text(inline), formula, inline.isEmpty());
        }
        boolean isText = type.equals("str") || type.equals("inlineStr");
        if (stored == null || (!isText && stored.isBlank())) {
            return new StoredCell(
                    row, column, formula == null ? Cell.EMPTY : StoredCell.uncalculated(formula), null, true);
        }
        CellFormat format = style < formats.size() ? formats.get(style) : CellFormat.GENERAL;
        Cell value = isText ? StoredCell.text(XmlPart.unescaped(stored)) : value(type, stored.strip(), format);
        return new StoredCell(row, column, value, formula, isZero(type, stored));
    }

    private static boolean isZero(String type, String stored) {
        return stored.isEmpty()
                || (!type.equals("s") && !type.equals("b") && (stored.equals("0") || stored.equals("0.0")));
    }

    private Cell value(String type, String stored, CellFormat format) throws XMLStreamException {
        return switch (type) {
            case "", "n" -> format.number(stored);
            case "s" -> strings.apply(Integer.parseInt(stored));
            case "b" ->
                Cell.of(Kind.BOOLEAN, Boolean.toString(!stored.equals("0") && !stored.equalsIgnoreCase("false")));
            case "d" -> format.iso(stored);
            case "e" -> Cell.of(Kind.ERROR, stored);
            default -> throw new XMLStreamException("The cell's type is unknown");
        };
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
