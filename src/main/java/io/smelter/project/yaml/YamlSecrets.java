package io.smelter.project.yaml;

import static io.smelter.project.yaml.YamlNodes.raw;
import static java.util.stream.Collectors.joining;

import io.smelter.project.ProjectFiles;
import io.smelter.project.Secrets;
import io.smelter.project.Source;
import java.io.StringReader;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.scanner.Scanner;
import org.yaml.snakeyaml.scanner.ScannerImpl;
import org.yaml.snakeyaml.tokens.ScalarToken;

/**
 * Takes the secrets and the comments out of a YAML file, and keeps every line where it was.
 *
 * <p>The parsed tree says which values are secrets, through anchors and merges. The scanner's tokens say where each
 * value is written. Between the values, whatever follows a # is a comment.
 */
public final class YamlSecrets {
    /** Most files have none of these, and need not be parsed. */
    private static final Pattern WORTH_PARSING = Pattern.compile("#|\\\\|url|password|headers|auth|body");

    /** Merges nest no deeper in a sane file, and one that merges itself must end somewhere. */
    private static final int MAX_MERGE_DEPTH = 8;

    /** A value, with the keys that lead to it. */
    private record Entry(String path, String key, Node node) {
        Stream<Entry> get(String name) {
            return entries().filter(entry -> entry.key.equals(name));
        }

        Stream<Entry> items() {
            return node instanceof SequenceNode list
                    ? list.getValue().stream().map(item -> new Entry(path, key, item))
                    : Stream.of(this);
        }

        /** Lists the entries, including those that it merges in, even if it overrides them. */
        Stream<Entry> entries() {
            return entries(0);
        }

        private Stream<Entry> entries(int depth) {
            if (!(node instanceof MappingNode map) || depth > MAX_MERGE_DEPTH) {
                return Stream.empty();
            }
            return map.getValue().stream().flatMap(tuple -> {
                String name = raw(tuple.getKeyNode());
                Entry entry = new Entry(path + '\0' + name, name, tuple.getValueNode());
                return name.equals("<<") ? entry.items().flatMap(item -> item.entries(depth + 1)) : Stream.of(entry);
            });
        }
    }

    private final BinaryOperator<String> marker;

    /** The replacement of each secret, by the index at which its value ends. */
    private final Map<Integer, String> replacements = new HashMap<>();

    private YamlSecrets(BinaryOperator<String> marker) {
        this.marker = marker;
    }

    /**
     * Gives the text without its secrets and comments.
     *
     * @param marker is told of each value that could be a secret, and of its place, and gives what to write for it
     */
    public static String replace(String file, String yaml, BinaryOperator<String> marker) {
        if (!WORTH_PARSING.matcher(yaml).find()) {
            return yaml;
        }
        try {
            YamlSecrets secrets = new YamlSecrets(marker);
            Node root = new Yaml().compose(new StringReader(yaml));
            if (root != null && file.equals(ProjectFiles.SETTINGS)) {
                secrets.findInSettings(new Entry("", "", root));
            } else if (root != null) {
                secrets.findInTable(new Entry("", "", root));
            }
            return secrets.rewrite(yaml, YamlSecrets::withoutComments);
        } catch (YAMLException e) {
            // In a valid project, this can only be another engine's variant, which no run reads.
            return "";
        }
    }

    private void findInSettings(Entry root) {
        for (Entry connection : root.get("connections").flatMap(Entry::entries).toList()) {
            connection.get("url").forEach(url -> note(url.path(), url.node(), "jdbc:", Secrets::mayBeIn));
            connection.get("password").forEach(password -> note(password.path(), password.node(), "", any -> true));
        }
        // A webhook has no name. It is identified by its statuses, so that no edit gives it another's messages.
        Map<String, Integer> counts = new HashMap<>();
        for (Entry webhook : root.get("notify").flatMap(Entry::items).toList()) {
            String when = webhook.get("when")
                    .flatMap(Entry::items)
                    .map(word -> raw(word.node()))
                    .sorted()
                    .collect(joining(","));
            String place = "notify\0" + when + counts.merge(when, 1, Integer::sum);
            webhook.get("url").forEach(url -> note(place + url.path(), url.node(), "https://", any -> true));
        }
    }

    private void findInTable(Entry root) {
        for (Entry source : root.get("source").toList()) {
            findInRequest(source);
            source.get("url").forEach(url -> note(url.path(), url.node(), "https://", Secrets::mayBeIn));
            source.get("headers")
                    .flatMap(Entry::entries)
                    .forEach(header -> note(
                            header.path(),
                            header.node(),
                            "",
                            value -> Secrets.isSuspectName(header.key()) || value.matches("(?is)(bearer|basic) .+")));
        }
    }

    /** Finds the secrets in {@code auth} and {@code body}. A user may be an API key. */
    private void findInRequest(Entry source) {
        for (Entry setting : source.get("auth")
                .flatMap(Entry::entries)
                .flatMap(Entry::entries)
                .toList()) {
            switch (setting.key()) {
                case "user", "password", "client_secret" ->
                    note(setting.path(), setting.node(), "", value -> !value.isEmpty());
                case "token_url" -> note(setting.path(), setting.node(), "https://", Secrets::mayBeIn);
                default -> {}
            }
        }
        source.get("body").forEach(body -> findInBody(body, false, Collections.newSetFromMap(new IdentityHashMap<>())));
    }

    /** A secret comes back as text, so a number or a boolean is taken for one only if it is long and named as a credential. */
    private void findInBody(Entry value, boolean isUnderSuspect, Set<Node> visited) {
        boolean isSuspect = isUnderSuspect || Secrets.isSuspectName(value.key());
        if (value.node() instanceof ScalarNode scalar) {
            boolean isLiteral = scalar.isPlain() && scalar.getValue().matches("true|false|-?[\\d.]+");
            note(
                    value.path(),
                    scalar,
                    "",
                    text -> isLiteral
                            ? Secrets.isCredentialName(value.key()) && text.length() >= Source.Url.SHORTEST_SECRET
                            : !text.matches("(\\{\\w+})?")
                                    && (isSuspect || (Secrets.isSuspectName(text) && text.matches("(?s).*[=:>].*"))));
        } else if (visited.add(value.node())) {
            List<Entry> parts = (value.node() instanceof SequenceNode ? value.items() : value.entries()).toList();
            for (int i = 0; i < parts.size(); i++) {
                Entry part = parts.get(i);
                findInBody(
                        value.node() instanceof SequenceNode
                                ? new Entry(part.path() + '\0' + i, part.key(), part.node())
                                : part,
                        isSuspect,
                        visited);
            }
        }
    }

    /** Hides the secrets of a table's {@code auth} and {@code body}, however they are quoted, and keeps all else. */
    public static String hideInRequest(String yaml) {
        YamlSecrets secrets = new YamlSecrets((place, value) -> "***");
        new Entry("", "", new Yaml().compose(new StringReader(yaml)))
                .get("source")
                .forEach(secrets::findInRequest);
        return secrets.rewrite(yaml, UnaryOperator.identity());
    }

    /** Even a value that may stay is reported, since a stored version may have had a secret in its place. */
    private void note(String place, Node node, String scheme, Predicate<String> mayBeSecret) {
        if (node instanceof ScalarNode value && !value.getTag().equals(Tag.NULL)) {
            String name = marker.apply(place, value.getValue());
            boolean isOnlyVariables =
                    Variables.withoutBareUses(value.getValue()).matches("(?i)(bearer |basic |token )?\\s*");
            if (!isOnlyVariables && mayBeSecret.test(value.getValue())) {
                replacements.putIfAbsent(value.getEndMark().getIndex(), '"' + scheme + name + '"');
            }
        }
    }

    private String rewrite(String yaml, UnaryOperator<String> betweenValues) {
        // The scanner counts code points.
        int[] points = yaml.codePoints().toArray();
        StringBuilder text = new StringBuilder();
        int done = 0;
        Scanner scanner = new ScannerImpl(new StreamReader(yaml), new LoaderOptions());
        while (scanner.checkToken()) {
            if (scanner.getToken() instanceof ScalarToken token) {
                int start = token.getStartMark().getIndex();
                text.append(betweenValues.apply(new String(points, done, start - done)));
                done = token.getEndMark().getIndex();
                String written = new String(points, start, done - start);
                String replacement = replacements.get(done);
                text.append(replacement == null ? written : replacement + written.replaceAll("\\V", ""));
            }
        }
        return text + betweenValues.apply(new String(points, done, points.length - done));
    }

    private static String withoutComments(String betweenValues) {
        return betweenValues.replaceAll("[ \\t]*#.*", "");
    }
}
