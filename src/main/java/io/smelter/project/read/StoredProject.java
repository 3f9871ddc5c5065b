package io.smelter.project.read;

import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.project.Problems;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Secrets;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.yaml.Setting;
import io.smelter.project.yaml.Variables;
import io.smelter.project.yaml.YamlSecrets;
import io.smelter.project.yaml.YamlText;
import io.smelter.sql.Engine;
import io.smelter.sql.Hashes;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A project's files as the warehouse keeps them: line for line, but with no secret and no YAML comment.
 *
 * <p>Each secret is replaced by a marker that is named for its place, such as the password of the connection erp, and
 * not for its value. A process that reads a stored project puts back what its own project has in those places. So a new
 * password changes neither the stored text nor its hash. A secret that is only a {@code ${VAR}} stays as it is written.
 */
public final class StoredProject {
    /** A host that cannot exist, so that a URL which was not put back is still well formed, and leads nowhere. */
    private static final String MARKER = "secret-\\p{XDigit}{16}\\.invalid";

    private static final Pattern ANY_MARKER = Pattern.compile(MARKER);
    private static final Pattern TO_RESTORE = Pattern.compile("\"(?:jdbc:|https://)?(" + MARKER + ")\"|" + MARKER);

    private final ProjectFiles files;
    private final String hash;

    /** The text that each marker stands for. */
    private final Map<String, String> secrets = new HashMap<>();

    public StoredProject(ProjectFiles written) {
        SortedMap<String, String> texts = new TreeMap<>();
        written.texts().forEach((path, text) -> texts.put(path, withoutSecrets(path, text)));
        this.files = new ProjectFiles(texts);
        this.hash = Hashes.of(texts.entrySet().stream()
                .map(file -> file.getKey() + '\0' + file.getValue())
                .collect(joining("\0")));
    }

    public ProjectFiles files() {
        return files;
    }

    public String hash() {
        return hash;
    }

    /** Says whether the text has the marker of a secret in it. */
    public static boolean hasMarker(String text) {
        return ANY_MARKER.matcher(text).find();
    }

    /** Says whether the table cannot be loaded, because a secret of it or of its connection was not put back. */
    public static boolean lacksSecret(Table table) {
        return hasMarker(table.definition())
                || (table.source() instanceof Source.Database database
                        && hasMarker(database.connection().url()
                                + database.connection().user()
                                + database.connection().password()));
    }

    /**
     * Gives another version's stored files, with this project's secrets in them. A marker for which it has none stays.
     */
    public ProjectFiles withSecrets(ProjectFiles stored) {
        SortedMap<String, String> texts = new TreeMap<>(stored.texts());
        texts.replaceAll((path, text) -> TO_RESTORE
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        secrets.getOrDefault(found.group(found.group(1) == null ? 0 : 1), found.group()))));
        return new ProjectFiles(texts);
    }

    private String withoutSecrets(String path, String text) {
        String yamlDone = fold(path).endsWith(".sql")
                ? text
                : YamlSecrets.replace(path, text, (place, value) -> marker(path + '\0' + place, YamlText.key(value)));
        String defaultsDone =
                Variables.replaceSecretDefaults(yamlDone, use -> nextMarker(path + '\0' + use.group(2), use.group(3)));
        return Secrets.replaceInSql(
                defaultsDone, match -> nextMarker(path + '\0' + startOfLine(defaultsDone, match), match.group(2)));
    }

    /**
     * Identifies a password in SQL by the start of its line, so that an edit elsewhere in the file does not mix two up.
     */
    private static String startOfLine(String text, MatchResult match) {
        String before = text.substring(text.lastIndexOf('\n', match.start()) + 1, match.start());
        return Secrets.hideInSql(before).strip() + match.group(1);
    }

    /** Makes a numbered marker, for a place that may occur several times in a file. */
    private String nextMarker(String place, String secret) {
        int count = 0;
        while (secrets.containsKey(markerOf(place + '\0' + count))) {
            count++;
        }
        return marker(place + '\0' + count, secret);
    }

    private String marker(String place, String secret) {
        secrets.put(markerOf(place), secret);
        return markerOf(place);
    }

    private static String markerOf(String place) {
        return "secret-" + Hashes.of(place).substring(0, 16) + ".invalid";
    }

    /** Gives the tables that the paths name, as {@code layer.table} in lower case. */
    public static Set<String> tableNames(ProjectFiles files) {
        return files.texts().keySet().stream()
                .filter(path -> !path.equals(ProjectFiles.SETTINGS))
                .map(path -> DefinitionFile.of(fold(path), ""))
                .filter(file -> !file.folder().equals(ProjectFiles.ROUTINES))
                .map(file -> file.folder() + "." + file.name())
                .collect(Collectors.toSet());
    }

    /** Gives the project's {@code keep_runs}, unless a variable sets it, whose value only its own process knows. */
    public static Optional<Duration> keepRuns(ProjectFiles files) {
        Setting settings = Setting.parse(
                ProjectFiles.SETTINGS,
                files.texts().getOrDefault(ProjectFiles.SETTINGS, ""),
                new ProjectEnvironment(Engine.DUCKDB, null, Map.of()),
                new Problems());
        return settings.get("keep_runs").usesVariables()
                ? Optional.empty()
                : Optional.of(SettingsReader.keepRuns(settings));
    }
}
