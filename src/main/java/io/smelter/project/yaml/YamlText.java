package io.smelter.project.yaml;

import static java.util.stream.Collectors.joining;

import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Formats any text so that a project's YAML reads it back unchanged, in a block or between braces. */
public final class YamlText {

    private static final Pattern PLAIN =
            Pattern.compile("(?!(?i:null|true|false|yes|no|on|off)$)[\\p{L}_][\\p{L}\\d_./-]*");

    private YamlText() {}

    public static String key(String text) {
        return PLAIN.matcher(text).matches() ? text : quoted(text);
    }

    /** Formats a value. Unlike a key, it also needs its variables escaped. */
    public static String value(String text) {
        return key(Variables.escaped(text));
    }

    public static String list(List<String> values) {
        return values.stream().map(YamlText::value).collect(joining(", ", "[", "]"));
    }

    /** Formats a map on one line, of values that are YAML already. */
    public static String map(Map<String, String> entries) {
        return entries.entrySet().stream()
                .map(entry -> key(entry.getKey()) + ": " + entry.getValue())
                .collect(joining(", ", "{", "}"));
    }

    /** Formats a comment on one line, without characters that would end it or that YAML forbids. */
    public static String comment(String text) {
        return "# " + text.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", " ");
    }

    private static String quoted(String text) {
        DumperOptions options = new DumperOptions();
        options.setSplitLines(false);
        StringWriter yaml = new StringWriter();
        new Yaml(options)
                .serialize(new ScalarNode(Tag.STR, text, null, null, DumperOptions.ScalarStyle.DOUBLE_QUOTED), yaml);
        return yaml.toString().strip();
    }
}
