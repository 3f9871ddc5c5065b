package io.smelter.project;

import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.sql.Engine;
import io.smelter.sql.Mention;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import java.io.StringReader;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A YAML value that knows its file and line, and may be absent. Asking for it in a form that it does not have records a
 * problem and gives nothing, so that reading goes on to the next mistake.
 */
final class Setting {
    private static final Pattern VARIABLE = Pattern.compile("(\\$?)\\$\\{(\\w+)(?::([^}]*))?}");

    private record Document(String file, Surroundings surroundings, Problems problems) {}

    private final Document document;
    private final String key;
    private final int line;
    private final @Nullable Node node;
    private @Nullable Map<String, Setting> entries;

    private Setting(Document document, String key, int line, @Nullable Node node) {
        this.document = document;
        this.key = key;
        this.line = line;
        this.node = node;
    }

    static Setting parse(String file, String yaml, Surroundings surroundings, Problems problems) {
        Node root = null;
        try {
            LoaderOptions options = new LoaderOptions();
            options.setMergeOnCompose(true);
            root = new Yaml(options).compose(new StringReader(yaml));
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
        return new Setting(new Document(file, surroundings, problems), "the file", 1, root);
    }

    String key() {
        return key;
    }

    Place place() {
        return new Place(document.file(), line);
    }

    void problem(String message) {
        document.problems().add(place(), message);
    }

    boolean isPresent() {
        return node != null && !node.getTag().equals(Tag.NULL);
    }

    boolean isMap() {
        return node instanceof MappingNode;
    }

    /** This map, having reported each key that is not one of these. */
    Setting allowing(Collection<String> keys) {
        for (Setting entry : entries()) {
            if (!keys.contains(entry.key)) {
                String named = mayBeRestOfPassword(entry) ? "" : " '" + entry.shownKey() + "'";
                entry.problem("Unknown key" + named + "." + Names.hint(entry.key, keys));
            }
        }
        return this;
    }

    /** Within braces, a comma ends an unquoted password and makes a key of what follows. */
    private boolean mayBeRestOfPassword(Setting entry) {
        Setting password = get("password");
        return password.isPresent()
                && password.line == entry.line
                && password.node instanceof ScalarNode text
                && text.isPlain();
    }

    /** With no space after its colon, a key takes in its value, which may be a secret. */
    private String shownKey() {
        return key.replaceFirst("(?s):.+", ":…");
    }

    Setting allowing(String... keys) {
        return allowing(List.of(keys));
    }

    Setting get(String name) {
        Setting entry = entriesByKey().get(name);
        return entry != null ? entry : new Setting(document, name, line, null);
    }

    /** Whether the key is written, be its value null or not. */
    boolean has(String name) {
        return entriesByKey().containsKey(name);
    }

    /** A map with no keys, at this place. */
    Setting absent() {
        return new Setting(document, key, line, null);
    }

    Optional<String> variable(String name) {
        return Optional.ofNullable(document.surroundings().variables().get(name));
    }

    Collection<Setting> entries() {
        return entriesByKey().values();
    }

    private Map<String, Setting> entriesByKey() {
        if (entries == null) {
            entries = new LinkedHashMap<>();
            if (node instanceof MappingNode map) {
                readEntries(map.getValue(), entries);
            } else if (isPresent()) {
                problem("Expected keys and values (key: value) in " + described() + ".");
            }
        }
        return entries;
    }

    private void readEntries(List<NodeTuple> tuples, Map<String, Setting> into) {
        for (int i = 0; i < tuples.size(); i++) {
            Node name = tuples.get(i).getKeyNode();
            Node value = tuples.get(i).getValueNode();
            // In a flow map, YAML splits decimal(6,2) at its comma.
            if (i + 1 < tuples.size()
                    && raw(value).matches("\\w+\\(\\s*\\d+")
                    && raw(tuples.get(i + 1).getKeyNode()).matches("\\d+\\s*\\)")) {
                String whole = raw(value) + "," + raw(tuples.get(++i).getKeyNode());
                value = new ScalarNode(
                        Tag.STR, whole, value.getStartMark(), value.getEndMark(), DumperOptions.ScalarStyle.PLAIN);
            }
            Setting entry = new Setting(document, raw(name), lineOf(name), value);
            if (into.putIfAbsent(entry.key, entry) != null) {
                entry.problem("'" + entry.key + "' is given twice. Remove one.");
            }
        }
    }

    private static String raw(Node node) {
        return node instanceof ScalarNode scalar ? scalar.getValue() : "";
    }

    private static int lineOf(Node node) {
        return node.getStartMark().getLine() + 1;
    }

    /** The items of a list; a single value counts as a list of one. */
    List<Setting> items() {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream()
                    .map(item -> new Setting(document, key, lineOf(item), item))
                    .toList();
        }
        return isPresent() ? List.of(this) : List.of();
    }

    Optional<String> text() {
        if (!isPresent()) {
            return Optional.empty();
        }
        if (!(node instanceof ScalarNode scalar)) {
            problem("Expected a single value for " + described() + ".");
            return Optional.empty();
        }
        int before = document.problems().count();
        String text = VARIABLE.matcher(scalar.getValue()).replaceAll(use -> Matcher.quoteReplacement(valueOf(use)));
        return document.problems().count() == before ? Optional.of(text) : Optional.empty();
    }

    private String valueOf(MatchResult use) {
        if (!use.group(1).isEmpty()) {
            return use.group().substring(1);
        }
        String value = document.surroundings().variables().getOrDefault(use.group(2), use.group(3));
        if (value == null) {
            problem("The environment variable %1$s is not set. Set it, or give a default: ${%1$s:value}."
                    .formatted(use.group(2)));
            return "";
        }
        return value;
    }

    /** The spelling of a value in which nothing is to be filled in. */
    static String withoutVariables(String text) {
        return VARIABLE.matcher(text).replaceAll(use -> Matcher.quoteReplacement("$" + use.group()));
    }

    /** What the environment put into it. */
    List<String> variableValues() {
        return VARIABLE.matcher(node == null ? "" : raw(node))
                .results()
                .flatMap(use ->
                        Stream.ofNullable(document.surroundings().variables().get(use.group(2))))
                .toList();
    }

    /** For a word that is short for a map with nothing else in it. */
    Setting asEmptyMap() {
        return new Setting(document, key, line, null);
    }

    List<String> texts() {
        return items().stream().flatMap(item -> item.text().stream()).toList();
    }

    /** The items as they are written, so that NULL is a word like any other. */
    List<String> words() {
        List<Setting> items = node instanceof ScalarNode && !raw(node).isEmpty() ? List.of(this) : items();
        return items.stream()
                .map(item -> item.text().orElseGet(() -> item.node == null ? "" : raw(item.node)))
                .toList();
    }

    /** This setting, having reported its absence. */
    Setting required(String example) {
        if (!isPresent()) {
            problem("'" + shownKey() + "' is missing. Add it, as in " + shownKey() + ": " + example);
        }
        return this;
    }

    /** The text as the parser reads it; the message of its IllegalArgumentException is the problem. */
    <T> Optional<T> as(Function<String, T> parser) {
        try {
            return text().map(parser);
        } catch (IllegalArgumentException e) {
            problem(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    Optional<String> oneOf(String... words) {
        return as(text -> {
            if (!List.of(words).contains(fold(text))) {
                throw new IllegalArgumentException(
                        "Unknown value '" + text + "' for '" + key + "'." + Names.hint(text, List.of(words)));
            }
            return fold(text);
        });
    }

    boolean flag(boolean otherwise) {
        return oneOf("true", "false", "yes", "no")
                .map(word -> word.equals("true") || word.equals("yes"))
                .orElse(otherwise);
    }

    Optional<Long> count() {
        return matching("\\d{1,18}", "a whole number, 0 or more").map(Long::parseLong);
    }

    Optional<String> matching(String regex, String expected) {
        return as(text -> {
            if (!text.matches(regex)) {
                throw new IllegalArgumentException("'" + key + "' must be " + expected + ", not '" + text + "'.");
            }
            return text;
        });
    }

    Optional<TableName> tableName() {
        return as(text -> {
            List<Mention> names = new SqlText(text, Engine.SQLSERVER).mentions();
            if (names.size() != 1 || names.get(0).start() != 0 || names.get(0).end() != text.length()) {
                throw new IllegalArgumentException(
                        "'" + text + "' is not a table name. Write schema.table, with brackets around unusual names.");
            }
            return names.get(0).name();
        });
    }

    /** SQL that stands for this setting. */
    UserSql asSql(String text) {
        return new UserSql(new SqlText(text, document.surroundings().engine()), place());
    }

    Optional<UserSql> sql() {
        return sql(document.surroundings().engine());
    }

    /** The value without its layout, descriptions and credentials, to tell whether it has changed. */
    String essence() {
        if (isMap()) {
            return entries().stream()
                    .filter(entry -> !entry.key.equals("description") || key.equals("columns"))
                    .filter(entry -> !key.equals("headers") || !UrlReader.isCredential(entry.key))
                    .map(entry -> entry.key + ":" + entry.essence())
                    .collect(joining(",", "{", "}"));
        }
        return node instanceof SequenceNode
                ? items().stream().map(Setting::essence).collect(joining(",", "[", "]"))
                : "'" + text().orElse("").strip() + "'";
    }

    Optional<UserSql> sql(Engine engine) {
        boolean block = node instanceof ScalarNode scalar
                && (scalar.getScalarStyle() == DumperOptions.ScalarStyle.LITERAL
                        || scalar.getScalarStyle() == DumperOptions.ScalarStyle.FOLDED);
        Place start = new Place(document.file(), node == null ? line : lineOf(node) + (block ? 1 : 0));
        return text().map(text -> new UserSql(new SqlText(text, engine).trimmed(), start));
    }

    private String described() {
        return key.equals("the file") ? key : "'" + key + "'";
    }
}
