package io.smelter.project.read;

import static io.smelter.sql.Names.fold;

import io.smelter.error.Place;
import io.smelter.error.Problem;
import io.smelter.project.ByteOrderMarks;
import io.smelter.project.Problems;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectException;
import io.smelter.project.ProjectFiles;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads the text of a project's files from its folder. */
public final class ProjectFolderReader {
    private static final long MAX_FILE_BYTES = 3_000_000;

    private ProjectFolderReader() {}

    /**
     * Reads {@code smelter.yaml}, the layers that it names, and {@code routines/}.
     *
     * @throws ProjectException if there is no project or a file cannot be read
     */
    public static ProjectFiles read(Path folder, ProjectEnvironment projectEnvironment) {
        Problems problems = new Problems();
        SortedMap<String, String> texts = new TreeMap<>();
        if (Files.exists(folder.resolve(ProjectFiles.SETTINGS))) {
            add(folder, folder.resolve(ProjectFiles.SETTINGS), texts, problems);
        }
        // Problems in the settings are reported with all the others, when the files are parsed.
        Setting settings = Setting.parse(
                ProjectFiles.SETTINGS,
                texts.getOrDefault(ProjectFiles.SETTINGS, ""),
                projectEnvironment,
                new Problems());
        List<String> folders = new ArrayList<>(SettingsReader.layers(settings));
        folders.add(ProjectFiles.ROUTINES);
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

    /** Says whether the folder has a {@code smelter.yaml}, or a table in one of the default layers. */
    public static boolean isProject(Path folder, ProjectEnvironment projectEnvironment) {
        try {
            for (String layer : SettingsReader.layers(
                    Setting.parse(ProjectFiles.SETTINGS, "", projectEnvironment, new Problems()))) {
                if (Files.isDirectory(folder.resolve(layer))
                        && !definitionsIn(folder.resolve(layer)).isEmpty()) {
                    return true;
                }
            }
            return Files.exists(folder.resolve(ProjectFiles.SETTINGS));
        } catch (IOException e) {
            throw new ProjectException(
                    List.of(new Problem(new Place(folder.toString(), 0), "The project cannot be read: " + e)));
        }
    }

    /**
     * Lists the SQL and YAML files below a folder, except hidden ones, which are editors' copies, or a ConfigMap's own
     * links.
     */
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
                // SQL Server Management Studio saves UTF-8 or UTF-16, each with a byte-order mark.
                Charset encoding = ByteOrderMarks.encodingOf(file, StandardCharsets.UTF_8);
                texts.put(
                        place.file(),
                        encoding.newDecoder()
                                .decode(ByteBuffer.wrap(Files.readAllBytes(file)))
                                .toString()
                                .replaceFirst("^\uFEFF", ""));
            }
        } catch (CharacterCodingException e) {
            problems.add(place, "This file is not UTF-8. Save it as UTF-8.");
        } catch (IOException e) {
            problems.add(place, "This file cannot be read: " + e);
        }
    }
}
