package io.smelter.project.yaml;

import io.smelter.error.Place;
import io.smelter.project.Problems;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Parses YAML into SnakeYAML's nodes, which keep their line numbers and their original text. */
public final class YamlNodes {
    private YamlNodes() {}

    /** Parses a file, and gives null for an empty text or after a problem. */
    public static @Nullable Node parse(String file, String yaml, Problems problems) {
        try {
            LoaderOptions options = new LoaderOptions();
            options.setMergeOnCompose(true);
            return new Yaml(options).compose(new StringReader(yaml));
        } catch (MarkedYAMLException e) {
            Mark mark = e.getProblemMark();
            problems.add(
                    new Place(file, mark == null ? 0 : mark.getLine() + 1),
                    // A password that starts with * is taken for an alias.
                    "This is not valid YAML (" + e.getProblem().strip().replaceFirst("(?s)(undefined alias).*", "$1")
                            + "). Indent with spaces, and quote values that hold any of : # @ * { } [ ]");
        } catch (YAMLException e) {
            problems.add(new Place(file, 0), "This is not valid YAML: " + e.getMessage());
        }
        return null;
    }

    /** Lists a map's entries. Between braces, YAML splits decimal(6,2) at its comma, so this joins it again. */
    static List<NodeTuple> entries(MappingNode map) {
        List<NodeTuple> split = map.getValue();
        List<NodeTuple> entries = new ArrayList<>();
        for (int i = 0; i < split.size(); i++) {
            Node name = split.get(i).getKeyNode();
            Node value = split.get(i).getValueNode();
            if (i + 1 < split.size()
                    && raw(value).matches("\\w+\\(\\s*\\d+")
                    && raw(split.get(i + 1).getKeyNode()).matches("\\d+\\s*\\)")) {
                String whole = raw(value) + "," + raw(split.get(++i).getKeyNode());
                value = new ScalarNode(
                        Tag.STR, whole, value.getStartMark(), value.getEndMark(), DumperOptions.ScalarStyle.PLAIN);
            }
            entries.add(new NodeTuple(name, value));
        }
        return entries;
    }

    /** Gives a scalar's text as written, and an empty text for any other node. */
    public static String raw(@Nullable Node node) {
        return node instanceof ScalarNode scalar ? scalar.getValue() : "";
    }

    static int line(Node node) {
        return node.getStartMark().getLine() + 1;
    }

    /** A block's text starts on the line after its | or >. */
    static int firstLineOfText(Node node) {
        boolean isBlock = node instanceof ScalarNode scalar
                && (scalar.getScalarStyle() == DumperOptions.ScalarStyle.LITERAL
                        || scalar.getScalarStyle() == DumperOptions.ScalarStyle.FOLDED);
        return line(node) + (isBlock ? 1 : 0);
    }
}
