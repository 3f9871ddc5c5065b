package io.smelter.app.init;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Settings;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.project.read.ProjectFolderReader;
import io.smelter.project.read.ProjectReader;
import io.smelter.source.draft.Draft;
import io.smelter.sql.Names;
import io.smelter.sql.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.text.Normalizer;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** A folder that is, or is to become, a project. Files are only ever added to it. */
final class ProjectFolder {

    private static final String SCHEMAS = ".schemas";
    private static final String SETTINGS_SCHEMA = "settings.json";
    private static final String TABLE_SCHEMA = "table.json";
    private static final String RAW_LAYER = "bronze";

    /** Leaves room, within a file name's 255 bytes, for the suffix that makes a name unique. */
    private static final int LONGEST_NAME = 60;

    private final Path path;
    private final @Nullable Project project;

    /** Reads the project that is in the folder already, if there is one. */
    ProjectFolder(Path path, ProjectEnvironment projectEnvironment) {
        if (Files.exists(path) && !Files.isDirectory(path)) {
            throw new Failure(
                    ErrorCode.INVALID_REQUEST,
                    "{} is a file. Name the project's folder first: smelter init DIR FILE...",
                    safe(path));
        }
        this.path = path;
        this.project = ProjectFolderReader.isProject(path, projectEnvironment)
                ? ProjectReader.parse(ProjectFolderReader.read(path, projectEnvironment), projectEnvironment)
                : null;
    }

    boolean hasSettings() {
        return Files.exists(path.resolve(ProjectFiles.SETTINGS));
    }

    List<Settings.Connection> connections() {
        return project == null ? List.of() : project.settings().connections();
    }

    private List<Table> tables() {
        return project == null ? List.of() : project.tables();
    }

    List<String> globs() {
        return tables().stream()
                .flatMap(table -> table.source() instanceof Source.File file ? Stream.of(file.glob()) : Stream.empty())
                .toList();
    }

    /** Makes a table name that needs no quotes in SQL, unless it is a reserved word. */
    TableName tableName(String label) {
        String name = Normalizer.normalize(label, Normalizer.Form.NFC)
                .replaceAll("[^\\p{L}\\p{M}\\d_]+", "_")
                .replaceAll("^_+|_+$", "")
                .replaceFirst("(?s)^(.{" + LONGEST_NAME + "}).*", "$1");
        List<String> layers = project == null ? List.of() : project.settings().layers();
        return new TableName(
                layers.isEmpty() || Names.contains(layers, RAW_LAYER) ? RAW_LAYER : layers.get(0),
                name.matches("\\p{L}.*") ? name : "t_" + name);
    }

    /** Finds the file that defines the table already. */
    Optional<Path> definitionOf(TableName name) {
        return Optional.ofNullable(project)
                .flatMap(present -> present.resolver().find(name))
                .map(table -> path.resolve(table.place().file()));
    }

    Path add(TableName name, Draft draft) {
        Path file = path.resolve(name.schema()).resolve(name.table() + ".yaml");
        create(file, modeline("../", TABLE_SCHEMA) + draft.yaml());
        return file;
    }

    /** Adds {@code smelter.yaml} and the schemas for editors, where they are missing. */
    void addSettings(Optional<NewConnection> connection) {
        if (!hasSettings()) {
            create(
                    path.resolve(ProjectFiles.SETTINGS),
                    modeline("", SETTINGS_SCHEMA)
                            + "# Each layer is a folder and a schema. Each YAML or SQL file in it is a table.\n"
                            + "layers: [bronze, silver, gold]\n"
                            + connection
                                    .map(one -> "connections:\n  " + one.yaml() + "\n")
                                    .orElse(""));
        }
        for (String schema : List.of(SETTINGS_SCHEMA, TABLE_SCHEMA)) {
            Path file = path.resolve(SCHEMAS).resolve(schema);
            if (!Files.exists(file)) {
                create(file, resource("/schemas/" + schema));
            }
        }
    }

    private static String modeline(String up, String schema) {
        return "# yaml-language-server: $schema=" + up + SCHEMAS + "/" + schema + "\n";
    }

    private static String resource(String name) {
        try {
            return IOUtils.resourceToString(name, StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void create(Path file, String text) {
        try {
            Files.createDirectories(file.toAbsolutePath().getParent());
            Files.writeString(file, text, StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            throw new Failure(
                    (Failure.saysDiskFull(e.getMessage()) ? ErrorCode.DISK_FULL : ErrorCode.PERMISSION_DENIED)
                            .with("{} cannot be written: {}.", safe(file), e),
                    e);
        }
    }
}
