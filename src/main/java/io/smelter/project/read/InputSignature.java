package io.smelter.project.read;

import static io.smelter.project.yaml.YamlNodes.raw;
import static io.smelter.sql.Names.fold;

import io.smelter.project.ColumnRule;
import io.smelter.project.Mask;
import io.smelter.project.Problems;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Secrets;
import io.smelter.project.Settings;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.project.yaml.Variables;
import io.smelter.project.yaml.YamlNodes;
import io.smelter.sql.Hashes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;

/**
 * Where a process would read a project's inputs. Two processes may do each other's work only if their signatures agree.
 * No password, token or file's content goes into one.
 *
 * <p>Each map holds hashes, under names that a message can quote. They agree if no name that both have has two values,
 * so a connection or a variable that a deploy adds or removes makes no difference.
 *
 * @param addresses the servers that are read
 * @param values all else that the environment decides: whole URLs, other variables, and the mask key
 */
public record InputSignature(String dataFolder, Map<String, String> addresses, Map<String, String> values) {
    private static final String OF_FILE = " in ";

    /** The keys whose variables affect no row, or are covered in another way. */
    private static final Set<String> IGNORED = Set.of(
            "/connections",
            "/notify",
            "/keep_runs",
            "/description",
            "/timeout",
            "/retries",
            "/source/timeout",
            "/source/auth/basic",
            "/source/auth/oauth2/client_secret",
            "/source/ready");

    public static InputSignature of(Project project, Path dataFolder, ProjectEnvironment projectEnvironment) {
        Reader reader = new Reader(new Variables(projectEnvironment.variables()));
        for (Settings.Connection connection : project.settings().connections()) {
            if (!StoredProject.hasMarker(connection.url())) {
                note(
                        reader.addresses,
                        "the address of the connection " + fold(connection.name()),
                        connection.address());
            }
        }
        project.files().texts().forEach((path, text) -> {
            if (path.equals(ProjectFiles.SETTINGS)) {
                reader.read(path, text);
            } else {
                DefinitionFile.of(path, text).yaml().ifPresent(yaml -> reader.read(path, yaml));
            }
        });
        project.tables().stream()
                .flatMap(table -> table.rules().columns().stream())
                .map(ColumnRule::mask)
                .filter(Mask.Hash.class::isInstance)
                .findAny()
                .ifPresent(mask -> note(reader.values, Mask.KEY_VARIABLE, mask.toString()));
        return new InputSignature(
                dataFolder.toAbsolutePath().normalize().toString(), hashed(reader.addresses), hashed(reader.values));
    }

    /** Narrows the signature to a run of these tables, to which the URLs of other tables do not matter. */
    public InputSignature forTables(Collection<Table> tables) {
        Set<String> files = tables.stream().map(table -> table.place().file()).collect(Collectors.toSet());
        return new InputSignature(dataFolder, within(addresses, files), within(values, files));
    }

    private static Map<String, String> within(Map<String, String> hashes, Set<String> files) {
        Map<String, String> kept = new TreeMap<>(hashes);
        kept.keySet()
                .removeIf(name -> name.contains(OF_FILE)
                        && !files.contains(name.substring(name.indexOf(OF_FILE) + OF_FILE.length())));
        return kept;
    }

    /** Names the first input that differs between the two, if any does. */
    public Optional<String> differenceFrom(InputSignature other) {
        return addressThatDiffers(other).or(() -> difference(values, other.values));
    }

    /** Names the first difference in the data folder or the servers, if there is any. */
    public Optional<String> addressThatDiffers(InputSignature other) {
        return isSameFolder(other.dataFolder) ? difference(addresses, other.addresses) : Optional.of("the data folder");
    }

    private boolean isSameFolder(String other) {
        try {
            return dataFolder.equals(other) || Files.isSameFile(Path.of(dataFolder), Path.of(other));
        } catch (IOException | InvalidPathException e) {
            return false;
        }
    }

    private static Optional<String> difference(Map<String, String> mine, Map<String, String> theirs) {
        return mine.keySet().stream()
                .filter(name -> theirs.containsKey(name) && !theirs.get(name).equals(mine.get(name)))
                .findFirst();
    }

    private static void note(Map<String, SortedSet<String>> into, String name, String value) {
        into.computeIfAbsent(name, any -> new TreeSet<>()).add(value);
    }

    private static Map<String, String> hashed(Map<String, SortedSet<String>> found) {
        Map<String, String> hashes = new TreeMap<>();
        found.forEach((name, all) ->
                hashes.put(name, Hashes.of(String.join("\0", all)).substring(0, 16)));
        return hashes;
    }

    /** Walks YAML as it is written, since a parsed project no longer knows which values came from variables. */
    private static final class Reader {
        private final Variables variables;
        private final Map<String, SortedSet<String>> addresses = new HashMap<>();
        private final Map<String, SortedSet<String>> values = new HashMap<>();
        private final Set<Node> ancestors = Collections.newSetFromMap(new IdentityHashMap<>());

        Reader(Variables variables) {
            this.variables = variables;
        }

        void read(String file, String yaml) {
            if (yaml.contains("${") || yaml.contains("url")) {
                walk(file, "", YamlNodes.parse(file, yaml, new Problems()));
            }
        }

        private void walk(String file, String path, @Nullable Node node) {
            if (node == null || IGNORED.contains(path) || !ancestors.add(node)) {
                return;
            }
            if (node instanceof MappingNode map) {
                map.getValue().forEach(tuple -> walk(file, path + "/" + raw(tuple.getKeyNode()), tuple.getValueNode()));
            } else if (node instanceof SequenceNode list) {
                list.getValue().forEach(item -> walk(file, path, item));
            } else if (node instanceof ScalarNode value) {
                readValue(file, path, value.getValue());
            }
            ancestors.remove(node);
        }

        private void readValue(String file, String path, String text) {
            if (path.equals("/source/url")) {
                String url = Secrets.withoutCredentials(
                        variables.expandWithoutCredentials(text).strip());
                note(addresses, "the URL's host" + OF_FILE + file, fold(url.replaceFirst("(?s)(//[^/?]*).*", "$1")));
                note(values, "the URL" + OF_FILE + file, url);
            } else if (path.startsWith("/source/body")) {
                if (!Secrets.isCredentialName(path.substring(path.lastIndexOf('/') + 1))) {
                    variables
                            .nonCredentialValuesIn(Secrets.withoutCredentialsInBody(text))
                            .forEach(use -> note(values, "the variable " + use.getKey(), use.getValue()));
                }
            } else if (!path.startsWith("/source/headers/")
                    || !Secrets.isCredentialHeader(path.substring(path.lastIndexOf('/') + 1))) {
                variables
                        .nonCredentialValuesIn(text)
                        .forEach(use -> note(values, "the variable " + use.getKey(), use.getValue()));
            }
        }
    }
}
