package io.smelter.source.json;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.JsonPath;
import io.smelter.project.yaml.YamlText;
import io.smelter.sql.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Finds the keys of a record that a definition's names and paths mean.
 *
 * <p>A name finds its key in any letter case, and in XML with any prefix. But once an object has two such twins, or the
 * definition names both, the name finds only the key that is written exactly so, in every record. Otherwise a record that
 * lacks {@code t} would give its {@code T}. Twins are told apart by their scope, which is the name of their parent.
 */
final class KeyLookup {
    static final String TOP = "";

    private final RecordSyntax syntax;
    private final KeyFindings findings;
    private final Set<String> namedTwice = new HashSet<>();

    /** The paths are all that the definition names. */
    KeyLookup(RecordSyntax syntax, KeyFindings findings, Stream<List<JsonPath.Step>> paths) {
        this.syntax = syntax;
        this.findings = findings;
        Map<String, String> written = new HashMap<>();
        paths.forEach(steps -> {
            for (int i = 0; i < steps.size(); i++) {
                if (steps.get(i) instanceof JsonPath.Key key) {
                    String place = place(scopeAfter(steps.subList(0, i)), key.name());
                    if (!written.computeIfAbsent(fold(place + '\0' + key.name()), any -> key.name())
                            .equals(key.name())) {
                        namedTwice.add(place);
                    }
                }
            }
        });
    }

    /** Gives what twins have in common. */
    String looseName(String key) {
        return fold(syntax.plainName(key));
    }

    String scopeAfter(List<JsonPath.Step> steps) {
        for (int i = steps.size() - 1; i >= 0; i--) {
            if (steps.get(i) instanceof JsonPath.Key key) {
                return looseName(key.name());
            }
        }
        return TOP;
    }

    private String place(String scope, String key) {
        return scope + '\0' + looseName(key);
    }

    boolean hasTwin(String scope, String key) {
        String place = place(scope, key);
        return namedTwice.contains(place) || findings.has(KeyFindings.Kind.HAS_TWIN, place);
    }

    void noteTwin(String scope, String key) {
        findings.add(KeyFindings.Kind.HAS_TWIN, place(scope, key));
    }

    /** Finds the key that a name means. Fails if it could mean two. */
    Optional<String> find(Iterable<String> keys, String name, String scope) {
        List<String> found = new ArrayList<>(2);
        for (String key : keys) {
            if (key.equalsIgnoreCase(name) || syntax.plainName(key).equalsIgnoreCase(name)) {
                found.add(key);
            }
        }
        if (found.size() > 1) {
            noteTwin(scope, name);
            if (!found.contains(name)) {
                throw new Failure(
                        ErrorCode.AMBIGUOUS_LAYOUT,
                        "'{}' could mean {}. Write it exactly as the one that you want, as in from: {}",
                        safe(name),
                        Names.abridgeQuoted(found),
                        YamlText.value(found.get(0)));
            }
        }
        if (found.contains(name)) {
            return Optional.of(name);
        }
        return found.isEmpty() || hasTwin(scope, name) ? Optional.empty() : Optional.of(found.get(0));
    }

    JsonNode at(JsonNode root, List<JsonPath.Step> steps) {
        return at(root, steps, TOP);
    }

    /** Follows the steps, and gives the missing node if they lead nowhere. */
    JsonNode at(JsonNode root, List<JsonPath.Step> steps, String rootScope) {
        JsonNode node = root;
        String scope = rootScope;
        for (JsonPath.Step step : steps) {
            if (step instanceof JsonPath.Key key) {
                node = child(node, key.name(), scope);
                scope = looseName(key.name());
            } else {
                node = asArray(node).path(((JsonPath.Index) step).position());
            }
        }
        return node;
    }

    private JsonNode child(JsonNode parent, String name, String scope) {
        if (!parent.isArray() || !syntax.arraysAreRepeats()) {
            return find(parent::fieldNames, name, scope).map(parent::path).orElse(MissingNode.getInstance());
        }
        ArrayNode all = JsonNodeFactory.instance.arrayNode();
        for (JsonNode element : parent) {
            asArray(child(element, name, scope)).forEach(all::add);
        }
        return all.size() > 1 ? all : all.path(0);
    }

    JsonNode asArray(JsonNode node) {
        return syntax.arraysAreRepeats() && !node.isArray() && !node.isMissingNode()
                ? JsonNodeFactory.instance.arrayNode().add(node)
                : node;
    }
}
