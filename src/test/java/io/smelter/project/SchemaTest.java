package io.smelter.project;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.smelter.project.read.DefinitionFile;
import io.smelter.project.read.ProjectReader;
import io.smelter.sql.Engine;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Holds the JSON Schemas to the readers. At each place that a schema describes, the reader is offered every word in
 * its own source code and in the schema, and has to take just those that the schema does.
 */
class SchemaTest {

    private static final YAMLMapper YAML = new YAMLMapper();
    private static final JsonSchemaFactory SCHEMAS = JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7);
    private static final Pattern QUOTED_WORD = Pattern.compile("\"([a-z0-9_]+( [a-z]+)?|[.,])\"");
    private static final Pattern REFUSAL =
            Pattern.compile("Unknown (value|type|format)|Expected keys|needs a precision");
    private static final String NONSENSE = "xyzzy";

    private static JsonNode schema(String name) throws IOException {
        return YAML.readTree(
                Path.of("src/main/resources/schemas", name + ".json").toFile());
    }

    private static List<Path> files(String ending, String... folders) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String folder : folders) {
            try (Stream<Path> all = Files.walk(Path.of(folder))) {
                all.filter(file -> file.toString().matches(".*\\.(" + ending + ")"))
                        .forEach(files::add);
            }
        }
        return files;
    }

    @ParameterizedTest
    @CsvSource({"table, bronze/t.yaml", "settings, smelter.yaml"})
    void theReadersTakeTheSchemasKeysAndWordsAndNoOthers(String name, String path) throws IOException {
        Set<String> words = new TreeSet<>();
        for (Path file : files(
                "java|json",
                "src/main/java/io/smelter/project",
                "src/main/java/io/smelter/sql/SqlType.java",
                "src/main/resources/schemas")) {
            QUOTED_WORD.matcher(Files.readString(file)).results().forEach(word -> words.add(word.group(1)));
        }
        new Walk(schema(name), path, words).visit(schema(name), name, value -> value);
    }

    /** In its methods, {@code embed} makes a whole file of a value at the place. */
    private record Walk(JsonNode root, String file, Set<String> words) {

        void visit(JsonNode node, String place, UnaryOperator<JsonNode> embed) {
            List<JsonNode> forms = forms(node).toList();
            compareWords(node, forms, place, embed);
            if (forms.stream().noneMatch(form -> form.has("properties"))) {
                assertThat(problems(embed.apply(YAML.createObjectNode().putNull(NONSENSE))))
                        .as(place + " has keys that the schema lacks")
                        .doesNotContain("Unknown key '" + NONSENSE + "'");
            }
            for (JsonNode form : forms) {
                if (form.has("properties")) {
                    compareKeys(form, place, embed);
                } else if (form.has("additionalProperties")) {
                    visit(
                            form.get("additionalProperties"),
                            place + ".*",
                            value -> embed.apply(YAML.createObjectNode().set("some", value)));
                } else if (form.has("items")) {
                    visit(
                            form.get("items"),
                            place + "[]",
                            value -> embed.apply(YAML.createArrayNode().add(value)));
                }
            }
        }

        private Stream<JsonNode> forms(JsonNode node) {
            if (node.has("$ref")) {
                return forms(root.at(node.get("$ref").asText().substring(1)));
            }
            JsonNode parts = node.has("anyOf") ? node.get("anyOf") : node.path("allOf");
            return parts.isMissingNode() ? Stream.of(node) : parts.valueStream().flatMap(this::forms);
        }

        /** Which keys are allowed depends on the others, so each of the schema's examples is tried. */
        private void compareKeys(JsonNode form, String place, UnaryOperator<JsonNode> embed) {
            List<ObjectNode> examples = form.has("examples")
                    ? form.get("examples")
                            .valueStream()
                            .map(ObjectNode.class::cast)
                            .toList()
                    : List.of(YAML.createObjectNode());
            Map<String, ObjectNode> takenBeside = new TreeMap<>();
            for (ObjectNode example : examples) {
                ObjectNode crowded = example.deepCopy();
                words.stream().filter(word -> !example.has(word)).forEach(crowded::putNull);
                String problems = problems(embed.apply(crowded));
                words.stream()
                        .filter(word -> !problems.contains("Unknown key '" + word + "'"))
                        .forEach(word -> takenBeside.merge(
                                word, example, (first, later) -> later.has(word) && !first.has(word) ? later : first));
            }
            assertThat(form.get("properties").fieldNames())
                    .toIterable()
                    .as("the keys of " + place)
                    .containsExactlyInAnyOrderElementsOf(takenBeside.keySet());
            takenBeside.forEach((key, example) -> {
                JsonNode property = form.get("properties").get(key);
                assertThat(property.path("description").asText())
                        .as(place + "." + key)
                        .isNotBlank();
                visit(
                        property,
                        place + "." + key,
                        value -> embed.apply(example.deepCopy().set(key, value)));
            });
        }

        private void compareWords(JsonNode node, List<JsonNode> forms, String place, UnaryOperator<JsonNode> embed) {
            Predicate<String> reader = word -> !REFUSAL.matcher(problems(embed.apply(TextNode.valueOf(word))))
                    .find();
            if (reader.test(NONSENSE) && forms.stream().noneMatch(form -> form.has("enum"))) {
                return;
            }
            ObjectNode alone = node.deepCopy();
            JsonSchema schema = SCHEMAS.getSchema(alone.set("definitions", root.get("definitions")));
            assertThat(words.stream()
                            .filter(word -> schema.validate(asYaml(word)).isEmpty()))
                    .as("the words of " + place)
                    .containsExactlyInAnyOrderElementsOf(
                            words.stream().filter(reader).toList());
        }

        /** As an editor reads it. */
        private static JsonNode asYaml(String word) {
            return word.matches("true|false|\\d{1,9}")
                    ? YAML.valueToTree(word.matches("\\d+") ? (Object) Integer.valueOf(word) : Boolean.valueOf(word))
                    : TextNode.valueOf(word);
        }

        private String problems(JsonNode document) {
            try {
                ProjectReader.parse(
                        new ProjectFiles(new TreeMap<>(Map.of(file, document.toString()))),
                        new ProjectEnvironment(Engine.DUCKDB, null, Map.of()));
                return "";
            } catch (ProjectException e) {
                return String.valueOf(e.getMessage());
            }
        }
    }

    @Test
    void everyExampleIsValid() throws IOException {
        JsonSchema table = SCHEMAS.getSchema(schema("table"));
        JsonSchema settings = SCHEMAS.getSchema(schema("settings"));
        Map<String, String> examples = new TreeMap<>();
        for (Path file : files("ya?ml|sql", "sql", "examples", "src/main/archive")) {
            DefinitionFile.of(file.toString(), Files.readString(file))
                    .yaml()
                    .ifPresent(yaml -> examples.put(file.toString(), yaml));
        }
        Pattern block = Pattern.compile("(?s)```yaml[^\\n]*\\n(.*?)```|/\\*---\\n(.*?)---\\*/");
        for (Path page : files("md", "docs", "examples", "README.md")) {
            // Its YAML is Helm's.
            if (!page.endsWith("kubernetes.md")) {
                block.matcher(Files.readString(page))
                        .results()
                        .forEach(found -> examples.put(
                                page + " at " + found.start(),
                                Objects.requireNonNullElse(found.group(1), found.group(2))));
            }
        }
        assertThat(examples).hasSizeGreaterThan(50);
        JsonNode settingsKeys = schema("settings").get("properties");
        for (Map.Entry<String, String> example : examples.entrySet()) {
            JsonNode yaml = YAML.readTree(example.getValue());
            boolean isSettings = example.getKey().endsWith("smelter.yaml")
                    || yaml.propertyStream().anyMatch(entry -> settingsKeys.has(entry.getKey()));
            assertThat((isSettings ? settings : table).validate(yaml))
                    .as(example.getKey())
                    .isEmpty();
        }
    }
}
