package io.smelter.source.grid.workbook;

import com.fasterxml.aalto.stax.InputFactoryImpl;
import io.smelter.error.ErrorCode;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.warehouse.Session;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Streams one XML part of an xlsx archive, within the limits of size. Names are compared without their namespaces,
 * which differ between ordinary and Strict Open XML. No DTD or external entity is read.
 */
final class XmlPart implements Closeable {
    private static final XMLInputFactory PARSERS = new InputFactoryImpl();
    private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");
    private static final int MAX_DEPTH = 200;

    static {
        PARSERS.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    }

    private final DataFile file;
    private final ZipEntry entry;
    private final CheckedInputStream checked;
    private final XMLStreamReader xml;
    private long unpacked;
    private long unpackedAtEvent;
    private int depth;

    XmlPart(DataFile file, ZipFile zip, ZipEntry entry, Session cancellable) throws IOException, XMLStreamException {
        long packed = Files.size(file.path());
        this.file = file;
        this.entry = entry;
        this.checked = new CheckedInputStream(zip.getInputStream(entry), new CRC32());
        // The bytes are counted, because the sizes that an archive states need not be true.
        this.xml = PARSERS.createXMLStreamReader(new ProxyInputStream(checked) {
            @Override
            protected void afterRead(int bytes) {
                cancellable.requireNotCancelled();
                unpacked += Math.max(bytes, 0);
                Limits.requireUnpackable(file, packed, unpacked);
                requireShort(unpacked - unpackedAtEvent);
            }
        });
    }

    /** Moves to the next start of an element, at any depth. At the part's end, it verifies the checksum. */
    boolean nextElement() throws XMLStreamException {
        while (xml.hasNext()) {
            if (nextEvent() == XMLStreamConstants.START_ELEMENT) {
                return true;
            }
        }
        if (checked.getChecksum().getValue() != entry.getCrc()) {
            throw new XMLStreamException("The checksum differs");
        }
        return false;
    }

    /** Moves to the next child of the element at this depth, or else to that element's end. */
    boolean nextChild(int parent) throws XMLStreamException {
        while (depth >= parent) {
            if (nextEvent() == XMLStreamConstants.START_ELEMENT && depth == parent + 1) {
                return true;
            }
        }
        return false;
    }

    private int nextEvent() throws XMLStreamException {
        unpackedAtEvent = unpacked;
        int event = xml.next();
        if (event == XMLStreamConstants.END_ELEMENT) {
            depth--;
        } else if (event == XMLStreamConstants.START_ELEMENT && ++depth > MAX_DEPTH) {
            throw new XMLStreamException("The elements nest too deeply");
        }
        return event;
    }

    int depth() {
        return depth;
    }

    String name() {
        return xml.getLocalName();
    }

    /** Gives an attribute's value, or empty text if the element lacks it. */
    String attribute(String name) {
        for (int i = 0; i < xml.getAttributeCount(); i++) {
            if (xml.getAttributeLocalName(i).equals(name)) {
                return xml.getAttributeValue(i);
            }
        }
        return "";
    }

    int number(String attribute, int absent) {
        String value = attribute(attribute);
        return value.isEmpty() ? absent : Integer.parseInt(value.strip());
    }

    static boolean isTrue(String value) {
        return value.equals("1") || value.equalsIgnoreCase("true");
    }

    /** Reads the element's text, up to its end. */
    String text() throws XMLStreamException {
        String first = "";
        StringBuilder joined = null;
        for (int own = depth; depth >= own; ) {
            int event = nextEvent();
            if (event == XMLStreamConstants.CHARACTERS || event == XMLStreamConstants.CDATA) {
                if (first.isEmpty()) {
                    first = xml.getText();
                } else {
                    joined = (joined == null ? new StringBuilder(first) : joined).append(xml.getText());
                    requireShort(joined.length());
                }
            }
        }
        return joined == null ? first : joined.toString();
    }

    /** Reads a shared or inline string: its own text and that of its runs, without their fonts or phonetic guides. */
    String richText() throws XMLStreamException {
        StringBuilder text = new StringBuilder();
        for (int own = depth; nextChild(own); ) {
            if (name().equals("t")) {
                text.append(unescaped(text()));
            } else if (name().equals("r")) {
                text.append(richText());
            }
            requireShort(text.length());
        }
        return text.toString();
    }

    /** Decodes the escapes for characters that XML cannot hold, such as {@code _x000D_}. */
    static String unescaped(String text) {
        return text.contains("_x")
                ? ESCAPE.matcher(text)
                        .replaceAll(code ->
                                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))))
                : text;
    }

    private void requireShort(long length) {
        if (length > Limits.RECORD_CHARS) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "The workbook has more than 8 MB in a cell, which is the limit. Save it as CSV.");
        }
    }

    @Override
    public void close() throws IOException {
        checked.close();
    }
}
