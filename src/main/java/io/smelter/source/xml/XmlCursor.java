package io.smelter.source.xml;

import static io.smelter.error.Message.safe;

import com.ctc.wstx.api.WstxInputProperties;
import com.ctc.wstx.stax.WstxInputFactory;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.json.JsonTrees;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.Closeable;
import java.io.FilterReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLResolver;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.codehaus.stax2.XMLInputFactory2;
import org.jspecify.annotations.Nullable;

/**
 * Streams the tags and text of an XML file through Woodstox, within limits.
 *
 * <p>Nothing but the file is ever read: an external DTD counts as empty, and a use of an external entity fails. The
 * document's own entities are expanded, as often as the longest of them fits into a limit.
 */
final class XmlCursor implements Closeable {
    private static final int MAX_EXPANDED_CHARS = 20_000_000;
    private static final int MIN_CHARS_PER_ENTITY = 20;

    /** Matches ahead of its position, so that a declaration in a comment cannot swallow a real one. */
    private static final Pattern ENTITY =
            Pattern.compile("<!ENTITY(?=\\s++(?:%\\s++)?[^\\s<]++\\s++(\"[^\"]*+|'[^']*+))");

    private static final int MAX_NAMES = 100_000;
    private static final int MAX_NAME_CHARS = 500;
    private static final int MAX_PROLOG_CHARS = 1_000_000;
    private static final int READ_AHEAD = 1 << 16;

    enum Event {
        START,
        TEXT,
        END,
        END_OF_FILE
    }

    private final DataFile file;
    private final XMLStreamReader reader;
    private final Runnable requireNotCancelled;

    /** The parser keeps every name that it has met, so their number has a limit. */
    private final Set<String> names = new HashSet<>();

    private long charsInEvent;
    private long maxCharsInEvent = MAX_PROLOG_CHARS;
    private int events;

    XmlCursor(DataFile file, Charset stated, Runnable requireNotCancelled) throws IOException {
        this.file = file;
        this.requireNotCancelled = requireNotCancelled;
        Charset encoding = stated.equals(StandardCharsets.UTF_8) ? declaredEncoding(file) : stated;
        XMLInputFactory factory = factory();
        factory.setProperty(
                WstxInputProperties.P_MAX_ENTITY_COUNT,
                MAX_EXPANDED_CHARS / Math.max(longestEntity(encoding), MIN_CHARS_PER_ENTITY));
        charsInEvent = 0;
        Reader text = counted(file.open(encoding));
        try {
            this.reader = factory.createXMLStreamReader(text);
        } catch (XMLStreamException e) {
            text.close();
            throw failure(e, 1);
        } catch (Failure e) {
            text.close();
            throw e;
        }
    }

    /** Makes a factory for each file, because a factory keeps the names of all that it has read. */
    private static XMLInputFactory factory() {
        WstxInputFactory factory = new WstxInputFactory();
        factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
        factory.setProperty(WstxInputProperties.P_DTD_RESOLVER, (XMLResolver)
                (publicId, systemId, base, name) -> new StringReader(""));

        factory.setProperty(WstxInputProperties.P_MAX_ELEMENT_DEPTH, JsonTrees.MAX_DEPTH);
        factory.setProperty(WstxInputProperties.P_MAX_TEXT_LENGTH, Limits.RECORD_CHARS);
        factory.setProperty(WstxInputProperties.P_MAX_ATTRIBUTE_SIZE, Limits.RECORD_CHARS);
        factory.setProperty(WstxInputProperties.P_MAX_ATTRIBUTES_PER_ELEMENT, Limits.COLUMNS);
        factory.setProperty(XMLInputFactory2.P_LAZY_PARSING, false);
        factory.setProperty(XMLInputFactory2.P_AUTO_CLOSE_INPUT, true);
        return factory;
    }

    /**
     * Gives the encoding that the byte-order mark or the declaration states. The text is then decoded as any file's is,
     * since the parser's own decoder replaces bytes that do not fit.
     */
    private static Charset declaredEncoding(DataFile file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file.path())) {
            return Charset.forName(factory()
                    .createXMLStreamReader(new ByteArrayInputStream(bytes.readNBytes(READ_AHEAD)))
                    .getEncoding());
        } catch (XMLStreamException | IllegalArgumentException e) {
            // .NET often declares UTF-16 in a file of single bytes. Any text that is not UTF-8 still fails, with its
            // line.
            return StandardCharsets.UTF_8;
        }
    }

    /** Finds the length of the longest entity without parsing the DTD, since that would already expand some. */
    private int longestEntity(Charset encoding) throws IOException {
        XMLInputFactory factory = factory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        try (Reader text = counted(file.open(encoding))) {
            XMLStreamReader prolog = factory.createXMLStreamReader(text);
            while (prolog.next() != XMLStreamConstants.START_ELEMENT) {
                if (prolog.getEventType() == XMLStreamConstants.DTD) {
                    return ENTITY.matcher(String.valueOf(prolog.getText()))
                            .results()
                            .mapToInt(entity -> entity.end(1) - entity.start(1))
                            .max()
                            .orElse(0);
                }
            }
            return 0;
        } catch (XMLStreamException e) {
            throw failure(e, 1);
        }
    }

    /** Bounds the text that the parser takes for one event, which it holds in memory. */
    private Reader counted(Reader text) {
        return new FilterReader(text) {
            @Override
            public int read(char[] target, int offset, int length) throws IOException {
                int count = super.read(target, offset, length);
                charsInEvent += count;
                if (charsInEvent > maxCharsInEvent) {
                    throw tooLarge(
                            0,
                            safe(
                                    "8 million characters in a tag, a text or a comment, and a million up to the root element"));
                }
                return count;
            }
        };
    }

    /** Moves to the next tag or piece of text. */
    Event next() {
        try {
            while (true) {
                charsInEvent = 0;
                if (++events % 1024 == 0) {
                    requireNotCancelled.run();
                }
                switch (reader.next()) {
                    case XMLStreamConstants.START_ELEMENT -> {
                        noteNames();
                        return Event.START;
                    }
                    case XMLStreamConstants.END_ELEMENT -> {
                        return Event.END;
                    }
                    case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA, XMLStreamConstants.SPACE -> {
                        return Event.TEXT;
                    }
                    case XMLStreamConstants.END_DOCUMENT -> {
                        return Event.END_OF_FILE;
                    }

                    case XMLStreamConstants.PROCESSING_INSTRUCTION -> noteName(reader.getPITarget());
                    default -> {}
                }
            }
        } catch (XMLStreamException e) {
            throw failure(e, line());
        } catch (IndexOutOfBoundsException e) {
            // Woodstox trips over an entity in an attribute's default where that straddles two of its buffers.
            throw file.failure(
                    0,
                    ErrorCode.MALFORMED_INPUT,
                    "The XML's DTD cannot be read. Write its attributes' defaults without entities.");
        }
    }

    private void noteNames() {
        maxCharsInEvent = Limits.RECORD_CHARS + READ_AHEAD;
        noteName(reader.getLocalName());
        for (int i = 0; i < reader.getNamespaceCount(); i++) {
            noteName(String.valueOf(reader.getNamespacePrefix(i)));
            noteName(String.valueOf(reader.getNamespaceURI(i)));
        }
        for (int i = 0; i < reader.getAttributeCount(); i++) {
            noteName(reader.getAttributeLocalName(i));
        }
    }

    private void noteName(String name) {
        if (name.length() > MAX_NAME_CHARS || (names.add(name) && names.size() > MAX_NAMES)) {
            throw tooLarge(line(), safe("100,000 different names, of 500 characters each"));
        }
    }

    /** Gives the line on which the current tag starts. */
    int line() {
        return reader.getLocation().getLineNumber();
    }

    /** Gives the element's name, with its prefix. */
    String name() {
        return qualified(reader.getPrefix(), reader.getLocalName());
    }

    private static String qualified(@Nullable String prefix, String localName) {
        return prefix == null || prefix.isEmpty() ? localName : prefix + ":" + localName;
    }

    /** Gives the element's attributes, each with an at sign, less the marks of null and the schema's location. */
    Map<String, String> attributes() {
        if (reader.getAttributeCount() == 0) {
            return Map.of();
        }
        Map<String, String> attributes = new LinkedHashMap<>();
        for (int i = 0; i < reader.getAttributeCount(); i++) {
            String name = reader.getAttributeLocalName(i);
            if (!marksNull(i) && !(isOfSchema(i) && name.endsWith("chemaLocation"))) {
                attributes.put("@" + qualified(reader.getAttributePrefix(i), name), reader.getAttributeValue(i));
            }
        }
        return attributes;
    }

    /** Says whether the element is marked as null: by {@code xsi:nil}, or by OData's {@code m:null}. */
    boolean isNil() {
        for (int i = 0; i < reader.getAttributeCount(); i++) {
            if (marksNull(i) && reader.getAttributeValue(i).strip().matches("true|1")) {
                return true;
            }
        }
        return false;
    }

    private boolean marksNull(int attribute) {
        return switch (reader.getAttributeLocalName(attribute)) {
            case "nil" -> isOfSchema(attribute);
            case "null" ->
                String.valueOf(reader.getAttributeNamespace(attribute)).matches(".*/(dataservices|odata/ns)/metadata");
            default -> false;
        };
    }

    private boolean isOfSchema(int attribute) {
        return XMLConstants.W3C_XML_SCHEMA_INSTANCE_NS_URI.equals(reader.getAttributeNamespace(attribute));
    }

    void appendText(StringBuilder text) {
        text.append(reader.getTextCharacters(), reader.getTextStart(), reader.getTextLength());
    }

    boolean isWhitespace() {
        return reader.isWhiteSpace();
    }

    /** Moves from an element's start to its end. */
    void skipElement() {
        for (int depth = 1; depth > 0; ) {
            Event event = next();
            depth += event == Event.START ? 1 : event == Event.END ? -1 : 0;
        }
    }

    Failure tooLarge(long line, Message limit) {
        return file.failure(line, ErrorCode.TOO_LARGE, "The XML is past a limit: {}.", limit);
    }

    private Failure failure(XMLStreamException e, int fallbackLine) {
        if (e.getCause() instanceof IOException cause && !(cause instanceof CharConversionException)) {
            return file.unreadable(cause);
        }
        int line = e.getLocation() == null ? fallbackLine : e.getLocation().getLineNumber();
        String words = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
        if (words.matches("(Maximum .*|Text size|Attribute) limit \\(.*")) {
            return tooLarge(
                    line,
                    safe(
                            "200 levels, 1,000 attributes, 8 million characters in a value, and 20 million in all uses of entities"));
        } else if (words.contains("reference to external")) {
            return file.failure(
                    line,
                    ErrorCode.MALFORMED_INPUT,
                    "The XML uses an external entity, which is never read. Put its text in the document.");
        } else if (words.startsWith("Undeclared general entity")) {
            return file.failure(
                    line,
                    ErrorCode.MALFORMED_INPUT,
                    "The XML uses an entity that it does not declare, and an external DTD is never read. Write the character itself. {}",
                    words);
        } else if (words.startsWith("Unexpected EOF in prolog")) {
            return file.failure(
                    line, ErrorCode.EMPTY_INPUT, "The file is empty: it has not even a root element. Export it again.");
        } else if (words.matches("Unexpected (EOF|end of input).*")) {
            return file.failure(line, ErrorCode.MALFORMED_INPUT, "The XML is cut short.");
        }
        return file.failure(line, ErrorCode.MALFORMED_INPUT, "This is not well-formed XML: {}", words);
    }

    @Override
    public void close() throws IOException {
        try {
            reader.close();
        } catch (XMLStreamException e) {
            throw new IOException(e);
        }
    }
}
