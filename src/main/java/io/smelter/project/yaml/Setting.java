package io.smelter.project.yaml;

import static io.smelter.project.yaml.YamlNodes.raw;
import static io.smelter.sql.Names.fold;

import io.smelter.error.Place;
import io.smelter.project.Problems;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.UserSql;
import io.smelter.sql.Engine;
import io.smelter.sql.Mention;
import io.smelter.sql.Names;
import io.smelter.sql.SqlText;
import io.smelter.sql.TableName;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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
public final class Setting {
    private static final int MAX_DEPTH = 50;
    private static final int MAX_PARTS = 10_000;

    private record Document(String file, Engine engine, Variables variables, Problems problems) {}

    private final Document document;
    private final String key;
    private final int line;
    private final @Nullable Node node;
    private @Nullable Map<String, Setting> entries;
    private boolean isReportedEmpty;

    private Setting(Document document, String key, int line, @Nullable Node node) {
        this.document = document;
        this.key = key;
        this.line = line;
        this.node = node;
    }

    public static Setting parse(String file, String yaml, ProjectEnvironment projectEnvironment, Problems problems) {
        Document document = new Document(
                file, projectEnvironment.engine(), new Variables(projectEnvironment.variables()), problems);
        return new Setting(document, "the file", 1, YamlNodes.parse(file, yaml, problems));
    }

    public String key() {
        return key;
    }

    public Place place() {
        return new Place(document.file(), line);
    }

    public void problem(String message) {
        document.problems().add(place(), message);
    }

    /** Reports a problem at a line within the value. */
    public void problem(Place place, String message) {
        document.problems().add(place, message);
    }

    public boolean isPresent() {
        return node != null && !node.getTag().equals(Tag.NULL);
    }

    public boolean isMap() {
        return node instanceof MappingNode;
    }

    /** Says whether the value is written without quotes, and so may be a number or a boolean. */
    public boolean isUnquoted() {
        return node instanceof ScalarNode scalar && scalar.isPlain();
    }

    /** Gives the text without the values of the variables that are named like a credential. */
    public String textWithoutCredentials() {
        return document.variables().expandWithoutCredentials(raw(node));
    }

    /** Says whether the value has more than 50 levels or 10,000 parts. An alias can make it endless. */
    public boolean isOversized() {
        return size(0, 0) > MAX_PARTS;
    }

    private int size(int depth, int before) {
        int size = depth > MAX_DEPTH ? MAX_PARTS + 1 : before + 1;
        for (Setting part : isMap() ? entries() : isList() ? items() : List.<Setting>of()) {
            size = size > MAX_PARTS ? size : part.size(depth + 1, size);
        }
        return size;
    }

    public boolean isList() {
        return node instanceof SequenceNode;
    }

    /** Reports each key that is not one of these, or that has no value, and returns this map. */
    public Setting allowing(Collection<String> keys) {
        for (Setting entry : entries()) {
            if (!keys.contains(entry.key)) {
                String named = mayBeRestOfPassword(entry) ? "" : " '" + entry.shownKey() + "'";
                entry.problem("Unknown key" + named + "." + Names.hint(entry.key, keys));
            } else if (!entry.isPresent() && !entry.meansNull()) {
                entry.problem("'" + entry.key + "' has no value. Give it one, or remove the key.");
                entry.isReportedEmpty = true;
            }
        }
        return this;
    }

    /** Says whether null is a valid value here. Anywhere else it would be mistaken for a key that was left out. */
    private boolean meansNull() {
        return key.equals("else")
                || (List.of("null_if", "is_current", "unknown", "corrupt").contains(key)
                        && !raw(node).isEmpty());
    }

    /** Within braces, a comma ends an unquoted password and makes a key of what follows. */
    private boolean mayBeRestOfPassword(Setting entry) {
        Setting password = has("client_secret") ? get("client_secret") : get("password");
        return password.isPresent()
                && password.line == entry.line
                && password.node instanceof ScalarNode text
                && text.isPlain();
    }

    /** Gives the key for a message. With no space after its colon, a key includes its value, which may be a secret. */
    private String shownKey() {
        return key.replaceFirst("(?s):.+", ":…");
    }

    public Setting allowing(String... keys) {
        return allowing(List.of(keys));
    }

    public Setting get(String name) {
        Setting entry = entriesByKey().get(name);
        return entry != null ? entry : new Setting(document, name, line, null);
    }

    /** Says whether the key is written, even with a null value. */
    public boolean has(String name) {
        return entriesByKey().containsKey(name);
    }

    /** Gives an absent value at this place. */
    public Setting absent() {
        return new Setting(document, key, line, null);
    }

    public Optional<String> variable(String name) {
        return Optional.ofNullable(document.variables().values().get(name));
    }

    public Collection<Setting> entries() {
        return entriesByKey().values();
    }

    private Map<String, Setting> entriesByKey() {
        if (entries == null) {
            entries = new LinkedHashMap<>();
            if (node instanceof MappingNode map) {
                readEntries(YamlNodes.entries(map), entries);
            } else if (isPresent()) {
                problem("Expected keys and values (key: value) in " + described() + ".");
            }
        }
        return entries;
    }

    private void readEntries(List<NodeTuple> tuples, Map<String, Setting> into) {
        for (NodeTuple tuple : tuples) {
            Node name = tuple.getKeyNode();
            Setting entry = new Setting(document, raw(name), YamlNodes.line(name), tuple.getValueNode());
            if (into.putIfAbsent(entry.key, entry) != null) {
                entry.problem("'" + entry.key + "' is given twice. Remove one.");
            }
        }
    }

    /** Gives the items of a list; a single value counts as a list of one. */
    public List<Setting> items() {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream()
                    .map(item -> new Setting(document, key, YamlNodes.line(item), item))
                    .toList();
        }
        return isPresent() ? List.of(this) : List.of();
    }

    public Optional<String> text() {
        if (!isPresent()) {
            return Optional.empty();
        }
        if (!(node instanceof ScalarNode scalar)) {
            problem("Expected a single value for " + described() + ".");
            return Optional.empty();
        }
        int before = document.problems().count();
        String text = document.variables().expand(scalar.getValue(), this::problem);
        return document.problems().count() == before ? Optional.of(text) : Optional.empty();
    }

    /** Gives the values of the variables that it uses which are named like a credential. */
    public Stream<String> credentialValues() {
        return document.variables().credentialValuesIn(raw(node));
    }

    public boolean usesVariables() {
        return raw(node).contains("${");
    }

    /** Gives the values of the variables that it uses. */
    public List<String> variableValues() {
        return document.variables().usedIn(raw(node));
    }

    /** Gives the items of a list, and reports any that is null. */
    public List<Setting> values() {
        List<Setting> items = items();
        items.stream()
                .filter(item -> !item.isPresent())
                .forEach(item -> item.problem("An item of '" + key + "' has no value. Give it one, or remove it."));
        return items;
    }

    public List<String> texts() {
        return values().stream().flatMap(item -> item.text().stream()).toList();
    }

    /** Gives the items as they are written, so that NULL is a word like any other. */
    public List<String> words() {
        List<Setting> items = node instanceof ScalarNode && !raw(node).isEmpty() ? List.of(this) : items();
        return items.stream()
                .map(item -> item.text().orElseGet(() -> raw(item.node)))
                .toList();
    }

    /** Reports a problem if the setting is absent, and returns it. */
    public Setting required(String example) {
        if (!isPresent() && !isReportedEmpty) {
            problem("'" + shownKey() + "' is missing. Add it, as in " + shownKey() + ": " + example);
        }
        return this;
    }

    /** Parses the text. An {@code IllegalArgumentException} from the parser is reported as a problem. */
    public <T> Optional<T> as(Function<String, T> parser) {
        try {
            return text().map(parser);
        } catch (IllegalArgumentException e) {
            problem(String.valueOf(e.getMessage()));
            return Optional.empty();
        }
    }

    public Optional<String> oneOf(String... words) {
        return as(text -> {
            if (!List.of(words).contains(fold(text))) {
                throw new IllegalArgumentException(
                        "Unknown value '" + text + "' for '" + key + "'." + Names.hint(text, List.of(words)));
            }
            return fold(text);
        });
    }

    public boolean flag(boolean otherwise) {
        return oneOf("true", "false", "yes", "no")
                .map(word -> word.equals("true") || word.equals("yes"))
                .orElse(otherwise);
    }

    public Optional<Long> count() {
        return matching("\\d{1,18}", "a whole number, 0 or more").map(Long::parseLong);
    }

    public Optional<String> matching(String regex, String expected) {
        return as(text -> {
            if (!text.matches(regex)) {
                throw new IllegalArgumentException("'" + key + "' must be " + expected + ", not '" + text + "'.");
            }
            return text;
        });
    }

    public Optional<TableName> tableName() {
        return as(text -> {
            List<Mention> names = new SqlText(text, Engine.SQLSERVER).mentions();
            if (names.size() != 1 || names.get(0).start() != 0 || names.get(0).end() != text.length()) {
                throw new IllegalArgumentException(
                        "'" + text + "' is not a table name. Write schema.table, with brackets around unusual names.");
            }
            return names.get(0).name();
        });
    }

    /** Makes SQL that has this setting's place. */
    public UserSql asSql(String text) {
        return new UserSql(new SqlText(text, document.engine()), place());
    }

    public Optional<UserSql> sql() {
        return sql(document.engine());
    }

    public Optional<UserSql> sql(Engine engine) {
        Place start = new Place(document.file(), node == null ? line : YamlNodes.firstLineOfText(node));
        return text().map(text -> new UserSql(new SqlText(text, engine).trimmed(), start));
    }

    private String described() {
        return key.equals("the file") ? key : "'" + key + "'";
    }

    /** Gives a query for all the rows of a table that this setting names. */
    public UserSql asSelectFrom(TableName table) {
        Engine engine = document.engine();
        return asSql("select * from "
                + new TableName(engine.identifier(table.schema()), engine.identifier(table.table())).quoted());
    }
}
