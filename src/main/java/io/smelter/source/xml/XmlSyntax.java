package io.smelter.source.xml;

import static io.smelter.error.Message.data;
import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.FileOptions;
import io.smelter.project.JsonPath;
import io.smelter.project.yaml.YamlText;
import io.smelter.source.Batch;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.json.JsonRecord;
import io.smelter.source.json.JsonSource;
import io.smelter.source.json.JsonTrees;
import io.smelter.source.json.KeyFindings;
import io.smelter.source.json.OnePassReader;
import io.smelter.source.json.RecordSyntax;
import io.smelter.source.layout.Headers;
import io.smelter.source.record.Field;
import io.smelter.source.record.FileContents;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Presents XML as nested records, so that it is flattened as JSON is. {@link XmlTrees} says what the trees look like.
 *
 * <p>XML does not say whether an element is a list or a container where it occurs once, or is empty. So that a column has
 * one form in every row, what any record shows of an element goes into the {@link KeyFindings}, and holds for all.
 */
public final class XmlSyntax implements RecordSyntax {
    private static final Pattern PREFIXES = Pattern.compile("(?<=^|\\.)(@?[\\p{L}\\d_-]+:|@)");
    private static final Pattern UNSUPPORTED =
            Pattern.compile("(?s).*(\\.\\./|//|\\*|\\[(?![\\d\"'])).*|.*/.*\\[.*|.*\\[.*/.*|/.*");
    private static final int MAX_CACHED_NAMES = 10_000;

    private final FileOptions options;
    private final Runnable requireNotCancelled;
    private final ElementPath records;
    private final Map<String, String> plainNames = new HashMap<>();

    /** Makes the syntax for these files, which must show their records if the options do not name them. */
    public XmlSyntax(List<DataFile> files, FileOptions options, Session cancellable) {
        this.options = options;
        this.requireNotCancelled = cancellable::requireNotCancelled;
        this.records =
                ElementPath.of(options.records() != null ? options.records().text() : unnamedRecords(files));
    }

    public static Batch read(
            List<DataFile> files, FileOptions options, Headers headers, ReadRequest request, Workspace workspace) {
        return new JsonSource(
                        options,
                        new XmlSyntax(files, options, workspace.load()),
                        request,
                        workspace,
                        new OnePassReader(request.table(), workspace))
                .read(files, headers);
    }

    private String unnamedRecords(List<DataFile> files) {
        for (DataFile file : files) {
            XmlOutline outline = outline(file);
            if (!outline.isBare()) {
                return outline.certainRecords()
                        .orElseThrow(() -> file.failure(
                                0, ErrorCode.AMBIGUOUS_LAYOUT, "Say which element is a row: {}", suggestions(outline)));
            }
        }
        return "/*/*";
    }

    private XmlOutline outline(DataFile file) {
        return new XmlOutline(file, options.encoding(), requireNotCancelled);
    }

    private static Message suggestions(XmlOutline outline) {
        return data(outline.likelyRecords().stream()
                .limit(5)
                .map(path -> "records: " + YamlText.value(path))
                .collect(joining(" or ")));
    }

    @Override
    public FileContents<JsonRecord> records(DataFile file) {
        return new FileContents<>(file, () -> {
            ElementPath path = recordsIn(file);
            return new XmlRecords(file, open(file), path, () -> requireEmpty(file));
        });
    }

    /** A whole path is exact in a file that has it exactly so, which lets it choose between twins. */
    private ElementPath recordsIn(DataFile file) throws IOException {
        if (!records.startsAtRoot()) {
            return records;
        }
        try (XmlRecords exact = new XmlRecords(file, open(file), records.exactly(), () -> {})) {
            return exact.next() != null ? records.exactly() : records;
        }
    }

    private XmlCursor open(DataFile file) throws IOException {
        return new XmlCursor(file, options.encoding(), requireNotCancelled);
    }

    private void requireEmpty(DataFile file) {
        XmlOutline outline = outline(file);
        if (!outline.isEmptyAt(records)) {
            throw file.failure(
                    0,
                    ErrorCode.MALFORMED_INPUT,
                    "The document has no element '{}', which 'records' names. It suggests {}. If it may have no records, write their parent too, as in records: parent/{}",
                    safe(records.text()),
                    outline.likelyRecords().isEmpty() ? safe("none") : suggestions(outline),
                    safe(records.lastName()));
        }
    }

    /**
     * Passes on each text and attribute outside the records, and each element there that is empty, with its path. A link
     * such as {@code <link rel="next" href="…"/>} also comes as {@code rel=next}.
     */
    public void forEachOutside(DataFile file, BiConsumer<List<String>, String> values) {
        try (XmlCursor cursor = open(file)) {
            List<String> place = new ArrayList<>();
            StringBuilder text = new StringBuilder();
            for (XmlCursor.Event event = cursor.next(); event != XmlCursor.Event.END_OF_FILE; event = cursor.next()) {
                if (event == XmlCursor.Event.START) {
                    text.setLength(0);
                    place.add(cursor.name());
                    if (records.matches(place)) {
                        cursor.skipElement();
                        place.remove(place.size() - 1);
                    } else {
                        passAttributes(cursor.attributes(), place, values);
                    }
                } else if (event == XmlCursor.Event.END) {
                    values.accept(place, text.toString().strip());
                    text.setLength(0);
                    place.remove(place.size() - 1);
                } else if (text.length() < Limits.RECORD_CHARS) {
                    cursor.appendText(text);
                }
            }
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    private static void passAttributes(
            Map<String, String> attributes, List<String> place, BiConsumer<List<String>, String> values) {
        attributes.forEach((name, value) ->
                values.accept(Stream.concat(place.stream(), Stream.of(name)).toList(), value));
        if (attributes.containsKey("@rel") && attributes.containsKey("@href")) {
            values.accept(List.of("rel=" + attributes.get("@rel")), attributes.get("@href"));
        }
    }

    /** Gives the first value at a path outside the records. */
    public Optional<String> outside(DataFile file, JsonPath path) {
        ElementPath wanted = ElementPath.of(path.text());
        List<String> found = new ArrayList<>();
        forEachOutside(file, (place, value) -> {
            if (found.isEmpty() && wanted.matches(place)) {
                found.add(value);
            }
        });
        return found.stream().findFirst();
    }

    /** Takes JSON's paths, and also slashes between names, {@code @name} for an attribute, and {@code text()}. */
    @Override
    public Optional<JsonPath> path(String text) {
        if (!isSupported(text)) {
            // XPath counts positions from 1, so a path in its style could silently pick the neighbour.
            throw new Failure(
                    ErrorCode.INVALID_PROJECT,
                    "'{}' is not a path that XML takes. Write names from the record down, as in address/city or price/@currency. A position goes with dots and counts from 0, as in phones.phone[0].",
                    safe(text));
        }
        Optional<List<JsonPath.Step>> steps = text.contains("/") || text.equals(".")
                ? Optional.of(Stream.of(text.split("/", -1))
                        .filter(name -> !name.matches("[.$]?"))
                        .<JsonPath.Step>map(JsonPath.Key::new)
                        .toList())
                : JsonPath.parse(text).map(JsonPath::steps);
        return steps.map(all -> {
            List<JsonPath.Step> named = all.stream()
                    .filter(step ->
                            !(step instanceof JsonPath.Key key && key.name().matches("#text|text\\(\\)")))
                    .toList();
            return new JsonPath(text, named.isEmpty() && !text.equals("$") ? List.of(new JsonPath.Key(TEXT)) : named);
        });
    }

    private static boolean isSupported(String path) {
        return !UNSUPPORTED.matcher(path).matches();
    }

    /** Leaves out prefixes and positions, without which two paths may read the same element. */
    @Override
    public String maskedPlace(String text) {
        List<JsonPath.Step> steps = isSupported(text)
                ? path(text).map(JsonPath::steps).orElse(List.of(new JsonPath.Key(text)))
                : List.of(new JsonPath.Key(text));
        if (steps.isEmpty() || (options.explode() != null && steps.equals(List.of(new JsonPath.Key(TEXT))))) {
            return "$";
        }
        return steps.stream()
                .flatMap(step -> step instanceof JsonPath.Key key ? Stream.of(plainName(key.name())) : Stream.empty())
                .collect(joining(".", text.startsWith("$") ? "$." : "", ""));
    }

    /** The record's own text goes by its element's name. */
    @Override
    public String plainName(String key) {
        if (plainNames.size() > MAX_CACHED_NAMES) {
            plainNames.clear();
        }
        return plainNames.computeIfAbsent(
                key,
                any -> key.equals(TEXT)
                        ? records.lastName()
                        : PREFIXES.matcher(key).replaceAll(""));
    }

    @Override
    public boolean arraysAreRepeats() {
        return true;
    }

    /** Adds the attributes of each child that does not repeat, as {@code price.@currency}. */
    @Override
    public Collection<Map.Entry<String, JsonNode>> entries(JsonNode object, KeyFindings findings) {
        List<Map.Entry<String, JsonNode>> entries = new ArrayList<>(object.size());
        for (Map.Entry<String, JsonNode> child : object.properties()) {
            entries.add(child);
            for (Map.Entry<String, JsonNode> part : child.getValue().properties()) {
                if (part.getKey().startsWith("@")
                        && !findings.has(KeyFindings.Kind.REPEATS, plainName(child.getKey()))) {
                    entries.add(Map.entry(child.getKey() + "." + part.getKey(), part.getValue()));
                }
            }
        }
        return entries;
    }

    @Override
    public Field field(String name, JsonNode value, @Nullable SqlType type, KeyFindings findings) {
        boolean isJson = type != null && type.is(SqlType.Kind.JSON);

        if (value.isArray()) {
            if (type != null && !isJson) {
                return new Field(
                        name,
                        Field.Kind.ERROR,
                        "has '" + name + "' " + value.size()
                                + " times, but its column takes one value: use 'explode', a position such as [0], or the type json");
            }
            findings.add(KeyFindings.Kind.REPEATS, name);
            return JsonTrees.field(name, value);
        }
        boolean hasChildren = value.isObject()
                && !value.has(TEXT)
                && value.propertyStream().anyMatch(part -> !part.getKey().startsWith("@"));
        if (type != null && !isJson) {
            return hasChildren ? JsonTrees.field(name, value) : text(name, value, !type.isText());
        }
        if (hasChildren) {
            findings.add(KeyFindings.Kind.HAS_CHILDREN, name);
        }
        boolean repeats = findings.has(KeyFindings.Kind.REPEATS, name);
        if (!isJson && !repeats && !findings.has(KeyFindings.Kind.HAS_CHILDREN, name)) {
            return text(name, value, false);
        }
        if (value.isNull()
                || (!repeats && value.isTextual() && value.textValue().isBlank())) {
            return JsonTrees.field(name, NullNode.getInstance());
        }
        return JsonTrees.field(
                name,
                repeats || value.isTextual()
                        ? JsonNodeFactory.instance.arrayNode().add(value)
                        : value);
    }

    /** Gives an element's text. Under a type other than text, line breaks around it are only layout. */
    private static Field text(String name, JsonNode element, boolean strips) {
        String text = (element.isObject() ? element.path(TEXT) : element).textValue();
        return text == null
                ? new Field(name, Field.Kind.NULL, "")
                : new Field(name, Field.Kind.TEXT, strips ? text.strip() : text);
    }
}
