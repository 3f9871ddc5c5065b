package io.smelter.source.xml;

import static io.smelter.sql.Names.fold;

import io.smelter.project.FileOptions;
import io.smelter.source.input.DataFile;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The places of a document's elements, from which the likely records are told. It holds no values. */
public final class XmlOutline {
    private static final int MAX_PLACES = 20_000;
    private static final int MAX_LIKELY = 50;

    /** All elements that have the same names from the root down. */
    private static final class Node {
        final List<String> place;
        final Map<String, Node> children = new LinkedHashMap<>();
        long count;
        long countOfParent;
        boolean repeats;
        boolean hasAttributes;
        boolean hasText;

        Node(List<String> place) {
            this.place = place;
        }

        boolean hasFields() {
            return hasAttributes || !children.isEmpty();
        }

        Stream<Node> descendants() {
            return children.values().stream().flatMap(child -> Stream.concat(Stream.of(child), child.descendants()));
        }
    }

    private final Node document = new Node(List.of());
    private int places;

    XmlOutline(DataFile file, Charset encoding, Runnable requireNotCancelled) {
        try (XmlCursor cursor = new XmlCursor(file, encoding, requireNotCancelled)) {
            readChildren(cursor, document);
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    /**
     * Gives what {@code records} could be, the commonest element first: the outermost elements that repeat and have
     * attributes or children. Failing those, it is the ones that repeat, and else the innermost that has all the data.
     */
    public static List<String> likelyRecords(DataFile file, FileOptions options) {
        return new XmlOutline(file, options.encoding(), () -> {}).likelyRecords();
    }

    private void readChildren(XmlCursor cursor, Node parent) {
        for (XmlCursor.Event event = cursor.next();
                event == XmlCursor.Event.START || event == XmlCursor.Event.TEXT;
                event = cursor.next()) {
            if (event == XmlCursor.Event.TEXT) {
                parent.hasText |= !cursor.isWhitespace();
            } else if (places >= MAX_PLACES && !parent.children.containsKey(cursor.name())) {
                cursor.skipElement();
            } else {
                Node node = parent.children.computeIfAbsent(cursor.name(), name -> {
                    places++;
                    return new Node(Stream.concat(parent.place.stream(), Stream.of(name))
                            .toList());
                });
                node.repeats |= node.count++ > 0 && node.countOfParent == parent.count;
                node.countOfParent = parent.count;
                node.hasAttributes = node.hasAttributes || !cursor.attributes().isEmpty();
                readChildren(cursor, node);
            }
        }
    }

    private Node root() {
        return document.children.values().iterator().next();
    }

    List<String> likelyRecords() {
        List<Node> repeated = outermostRepeated(document)
                .sorted(Comparator.comparing(node -> -node.count))
                .toList();
        List<Node> likely = repeated.stream().filter(Node::hasFields).toList();
        if (likely.isEmpty()) {
            likely = withAllData();
        }
        return likely.stream().limit(MAX_LIKELY).map(this::shortestPath).toList();
    }

    /** Goes down through mere wrappers. One with attributes may be the record itself, so it is kept too. */
    private List<Node> withAllData() {
        List<Node> found = new ArrayList<>();
        Node node = root();
        while (onlyChild(node)
                .filter(child -> child.hasFields() || child.repeats)
                .isPresent()) {
            if (node.hasAttributes && node.place.size() > 1) {
                found.add(node);
            }
            node = onlyChild(node).orElseThrow();
        }
        if (node.hasFields() || node.hasText) {
            found.add(node);
        }
        return found;
    }

    private static Stream<Node> outermostRepeated(Node parent) {
        return parent.children.values().stream()
                .flatMap(child -> child.repeats ? Stream.of(child) : outermostRepeated(child));
    }

    private static Optional<Node> onlyChild(Node node) {
        return node.children.values().stream()
                .filter(any -> node.children.size() == 1)
                .findFirst();
    }

    /** Gives the shortest path that leads to this place alone. It has the parent, by which a document without records is known. */
    private String shortestPath(Node node) {
        List<String> names = node.place.stream().map(ElementPath::localName).toList();
        for (int from = names.size() - 2; from >= 0; from--) {
            ElementPath path = ElementPath.of(String.join("/", names.subList(from, names.size())));
            if (outermost(document, path).toList().equals(List.of(node))) {
                return path.text();
            }
        }
        return "/" + String.join("/", node.place);
    }

    private static Stream<Node> outermost(Node parent, ElementPath path) {
        return parent.children.values().stream()
                .flatMap(child -> path.matches(child.place) ? Stream.of(child) : outermost(child, path));
    }

    /** Gives the records' path if nothing else could be meant: the root's children all have one name, and are no mere wrapper. */
    Optional<String> certainRecords() {
        return onlyChild(root())
                .filter(child ->
                        child.repeats || (child.hasFields() && likelyRecords().equals(List.of(shortestPath(child)))))
                .map(child -> "/" + String.join("/", child.place));
    }

    /** Says whether the document is a bare root, with no attribute, text or child. */
    boolean isBare() {
        return !root().hasFields() && !root().hasText;
    }

    /**
     * Says whether a document in which the path finds nothing simply has no records, and is not of another kind. The
     * path's parent must be there, or else some empty element, and nothing in it may look like records of another name.
     */
    boolean isEmptyAt(ElementPath records) {
        if (records.parent().isPresent()) {
            List<Node> parents = outermost(document, records.parent().get()).toList();
            return !parents.isEmpty()
                    && parents.stream()
                            .noneMatch(parent -> holdsRecords(parent)
                                    || onlyChild(parent)
                                            .filter(child -> child.hasText && isError(child))
                                            .isPresent());
        }
        return !isError(root())
                && document.descendants().noneMatch(node -> node.repeats)
                && document.descendants()
                        .anyMatch(node -> node.children.isEmpty() && !node.hasText && isNamedFor(node, records));
    }

    /** Says whether an empty element could be the records' parent: it is the root, or its name has theirs, as in items. */
    private static boolean isNamedFor(Node node, ElementPath records) {
        String stem = fold(records.lastName()).replaceFirst("y$", "");
        return node.place.size() == 1
                || fold(node.place.get(node.place.size() - 1)).contains(stem);
    }

    private static boolean isError(Node node) {
        return fold(ElementPath.localName(node.place.get(node.place.size() - 1)))
                .matches(".*(error|fault|exception).*");
    }

    private static boolean holdsRecords(Node parent) {
        return onlyChild(parent)
                        .filter(child -> child.hasFields() || child.repeats)
                        .isPresent()
                || parent.children.values().stream().anyMatch(child -> child.repeats && !child.children.isEmpty());
    }
}
