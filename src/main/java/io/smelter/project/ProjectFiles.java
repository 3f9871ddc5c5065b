package io.smelter.project;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The text of a project's files, by path. A run keeps a {@link StoredProject} of them. */
public record ProjectFiles(SortedMap<String, String> texts) {
    public static final String SETTINGS = "smelter.yaml";
    static final String ROUTINES = "routines";
    private static final long MAX_FILE_BYTES = 3_000_000;

    /**
     * Reads {@code smelter.yaml}, the layers that it names, and {@code routines/}.
     *
     * @throws ProjectException if there is no project or a file cannot be read
     */
    public static ProjectFiles read(Path folder, Surroundings surroundings) {
        Problems problems = new Problems();
        SortedMap<String, String> texts = new TreeMap<>();
        if (Files.exists(folder.resolve(SETTINGS))) {
            add(folder, folder.resolve(SETTINGS), texts, problems);
        }
        // Problems in the settings are reported with all the others, when the files are parsed.
        Setting settings = Setting.parse(SETTINGS, texts.getOrDefault(SETTINGS, ""), surroundings, new Problems());
        List<String> folders = new ArrayList<>(SettingsReader.layers(settings));
        folders.add(ROUTINES);
        try (Stream<Path> children = Files.list(folder)) {
            for (Path child : children.toList()) {
                if (Names.contains(folders, child.getFileName().toString())) {
                    definitionsIn(child).forEach(file -> add(folder, file, texts, problems));
                }
            }
        } catch (NoSuchFileException e) {
            problems.add(new Place(folder.toString(), 0), "There is no such folder. Name the project with --project.");
        } catch (IOException | UncheckedIOException e) {
            problems.add(new Place(folder.toString(), 0), "The project cannot be read: " + e);
        }
        if (texts.isEmpty() && problems.count() == 0) {
            problems.add(
                    new Place(folder.toString(), 0),
                    "This is not a project: it has no smelter.yaml, and no tables in bronze/, silver/ or gold/."
                            + " Name the project with --project.");
        }
        problems.throwIfAny();
        return new ProjectFiles(texts);
    }

    /** The tables that the paths name, as {@code layer.table} in lower case. */
    public Set<String> tableNames() {
        return texts.keySet().stream()
                .filter(path -> !path.equals(SETTINGS))
                .map(path -> DefinitionFile.of(fold(path), ""))
                .filter(file -> !file.folder().equals(ROUTINES))
                .map(file -> file.folder() + "." + file.name())
                .collect(Collectors.toSet());
    }

    /** The project's {@code keep_runs}, unless a variable sets it, whose value only its own process knows. */
    public Optional<Duration> keepRuns() {
        Setting settings = Setting.parse(
                SETTINGS,
                texts.getOrDefault(SETTINGS, ""),
                new Surroundings(Engine.DUCKDB, null, Map.of()),
                new Problems());
        return settings.get("keep_runs").usesVariables()
                ? Optional.empty()
                : Optional.of(SettingsReader.keepRuns(settings));
    }

    /** Whether the folder has a {@code smelter.yaml}, or a table in one of the default layers. */
    public static boolean isProject(Path folder, Surroundings surroundings) {
        try {
            for (String layer : SettingsReader.layers(Setting.parse(SETTINGS, "", surroundings, new Problems()))) {
                if (Files.isDirectory(folder.resolve(layer))
                        && !definitionsIn(folder.resolve(layer)).isEmpty()) {
                    return true;
                }
            }
            return Files.exists(folder.resolve(SETTINGS));
        } catch (IOException e) {
            throw new ProjectException(
                    List.of(new Problem(new Place(folder.toString(), 0), "The project cannot be read: " + e)));
        }
    }

    /** The SQL and YAML files below a folder. Hidden ones are editors' copies, or a ConfigMap's own links. */
    public static List<Path> definitionsIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(file -> fold(file.toString()).matches(".*\\.(sql|yaml|yml)"))
                    .filter(file -> !("/" + Place.fileName(folder, file)).contains("/."))
                    .filter(Files::isRegularFile)
                    .toList();
        }
    }

    private static void add(Path folder, Path file, Map<String, String> texts, Problems problems) {
        Place place = new Place(Place.fileName(folder, file), 0);
        try {
            if (Files.size(file) > MAX_FILE_BYTES) {
                problems.add(place, "A project file may be 3 MB at most. Keep data in the data folder.");
            } else {
                // SQL Server Management Studio saves UTF-8 with a byte-order mark.
                texts.put(place.file(), Files.readString(file).replaceFirst("^\uFEFF", ""));
            }
        } catch (CharacterCodingException e) {
            problems.add(place, "This file is not UTF-8. Save it as UTF-8.");
        } catch (IOException e) {
            problems.add(place, "This file cannot be read: " + e);
        }
    }
}
