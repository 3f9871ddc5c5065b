package io.smelter.chart;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.smelter.testing.Launcher;
import io.smelter.testing.Launcher.Result;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;

/** The rendered chart, and what a kubelet would make of its pods. */
record Release(List<JsonNode> manifests) {
    private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\((\\w+)\\)");

    static boolean canRender() {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "helm")));
    }

    static Result helmTemplate(String... flags) {
        ProcessBuilder command = new ProcessBuilder("helm", "template", "smelter", "helm/smelter");
        command.command().addAll(List.of(flags));
        return Launcher.run(command);
    }

    /** With a file of the chart's {@code ci} folder. */
    static Release of(String values) {
        Result rendered = helmTemplate("--values", "helm/smelter/ci/" + values);
        assertThat(rendered.exit()).as(rendered.err()).isZero();
        List<JsonNode> manifests = new ArrayList<>();
        ObjectMapper mapper = new ObjectMapper();
        new Yaml().loadAll(rendered.out()).forEach(manifest -> manifests.add(mapper.valueToTree(manifest)));
        return new Release(manifests);
    }

    /** The first of its kind. */
    JsonNode get(String kind) {
        return manifests.stream()
                .filter(manifest -> manifest.path("kind").asText().equals(kind))
                .findFirst()
                .orElseThrow();
    }

    Map<String, String> serviceVariables() {
        return variables(get("Deployment").at("/spec/template/spec/containers/0"), "");
    }

    ProcessBuilder cronJobPod(String jobUid) {
        JsonNode container = get("CronJob").at("/spec/jobTemplate/spec/template/spec/containers/0");
        Map<String, String> variables = variables(container, jobUid);
        List<String> words = new ArrayList<>();
        container.get("command").forEach(word -> words.add(expanded(word.asText(), variables)));
        ProcessBuilder command = new ProcessBuilder(words);
        command.environment().putAll(variables);
        return command;
    }

    /** As a ConfigMap's volume is laid out: the files in a dated folder, and links to them through {@code ..data}. */
    void mountProject(Path folder) throws IOException {
        Path dated = Files.createDirectories(folder.resolve("..2026_01_01_00_00_00.1"));
        Files.createSymbolicLink(folder.resolve("..data"), dated.getFileName());
        for (JsonNode item : get("Deployment").findValue("items")) {
            Path path = Path.of(item.get("path").asText());
            Files.createDirectories(dated.resolve(path).getParent());
            Files.writeString(
                    dated.resolve(path),
                    get("ConfigMap").get("data").get(item.get("key").asText()).asText());
            Path link = folder.resolve(path.getName(0));
            if (!Files.exists(link)) {
                Files.createSymbolicLink(link, Path.of("..data").resolve(path.getName(0)));
            }
        }
    }

    private Map<String, String> variables(JsonNode container, String jobUid) {
        Map<String, String> variables = new HashMap<>();
        for (JsonNode variable : container.get("env")) {
            JsonNode secretKey = variable.at("/valueFrom/secretKeyRef/key");
            String value = variable.has("value")
                    ? expanded(variable.get("value").asText(), variables)
                    : secretKey.isMissingNode() ? jobUid : token(secretKey.asText());
            variables.put(variable.get("name").asText(), value);
        }
        return variables;
    }

    String token(String name) {
        String encoded = requireNonNull(get("Secret").get("data").get(name)).asText();
        return new String(Base64.getDecoder().decode(encoded), StandardCharsets.UTF_8);
    }

    private static String expanded(String text, Map<String, String> variables) {
        return REFERENCE
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1) == null ? "$" : variables.getOrDefault(found.group(1), found.group())));
    }
}
