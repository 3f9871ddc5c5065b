package io.smelter.app;

import static io.smelter.sql.Names.fold;

import io.smelter.control.RunRequest;
import io.smelter.error.Failure;
import io.smelter.error.Place;
import io.smelter.error.Problem;
import io.smelter.load.ProjectCompileCheck;
import io.smelter.load.context.LoadContext;
import io.smelter.project.Param;
import io.smelter.project.ProjectException;
import io.smelter.project.graph.Project;
import io.smelter.project.read.ProjectFolderReader;
import io.smelter.source.SqlBinder;
import io.smelter.source.read.Sources;
import io.smelter.source.spool.Spool;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Address;
import io.smelter.warehouse.Warehouse;
import io.smelter.warehouse.WarehouseInUse;
import io.smelter.warehouse.engine.Engines;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** Implements {@code smelter check}, which finds what would fail a run, and changes nothing. */
public final class ProjectCheck {
    /** What the check found. A problem would stop a run, and a note would not. */
    public record Report(int tables, List<Problem> problems, List<String> notes) {}

    private ProjectCheck() {}

    public static Report run(Options options) {
        Project project;
        try {
            project = options.projects().current();
        } catch (ProjectException e) {
            return new Report(0, e.problems(), List.of());
        }
        List<String> notes = new ArrayList<>(unlistedFolders(options, project));
        try (Spool spool = Spool.open();
                Warehouse warehouse = open(options, spool, notes)) {
            SqlBinder binder = new SqlBinder(
                    project,
                    warehouse.dialect(),
                    sampleParams(project, options.clock().instant()));
            ProjectCompileCheck.Findings findings = new ProjectCompileCheck(new LoadContext(
                            warehouse,
                            new Sources(options.data(), spool, binder),
                            RunRequest.EVERYTHING,
                            options.clock()))
                    .run();
            notes.addAll(findings.notes());
            return new Report(project.tables().size(), findings.problems(), notes);
        } catch (Failure e) {
            return new Report(
                    project.tables().size(),
                    List.of(new Problem(new Place("warehouse", 0), e.code(), e.getMessage())),
                    notes);
        }
    }

    private static Warehouse open(Options options, Spool spool, List<String> notes) {
        Warehouse.Options engine = options.engine(spool);
        if (options.warehouse() instanceof Address.DuckDb embedded) {
            if (!Files.exists(embedded.file())) {
                return Engines.inMemory(engine);
            }
            try {
                return Engines.open(embedded, engine);
            } catch (WarehouseInUse e) {
                notes.add("The warehouse is held by another process, so the project was checked against an empty one.");
                return Engines.inMemory(engine);
            }
        }
        return Engines.open(options.warehouse(), engine);
    }

    /** Gives each param its default, or else any value of its type, since compiling needs only the types. */
    private static Map<String, TypedValue> sampleParams(Project project, Instant now) {
        Map<String, TypedValue> values = new HashMap<>();
        for (Param param : project.settings().params()) {
            SqlType type = param.type();
            String sample =
                    switch (type.kind()) {
                        case DATE, TIMESTAMP, TIMESTAMPTZ -> "now";
                        case TIME -> "00:00";
                        case BOOLEAN -> "false";
                        case UUID -> new UUID(0, 0).toString();
                        case BINARY -> "00";
                        default -> "0";
                    };
            values.put(fold(param.name()), param.value(Objects.requireNonNullElse(param.defaultText(), sample), now));
        }
        return values;
    }

    private static List<String> unlistedFolders(Options options, Project project) {
        List<String> notes = new ArrayList<>();
        try (Stream<Path> children = Files.list(options.project())) {
            for (Path folder : children.filter(Files::isDirectory).sorted().toList()) {
                String name = folder.getFileName().toString();
                boolean read = project.files().texts().keySet().stream().anyMatch(path -> path.startsWith(name + "/"));
                if (!read
                        && !name.startsWith(".")
                        && !ProjectFolderReader.definitionsIn(folder).isEmpty()) {
                    notes.add(
                            name
                                    + "/ has SQL or YAML files, but is not under 'layers' in smelter.yaml, so they are not loaded.");
                }
            }
        } catch (IOException | UncheckedIOException e) {
            notes.add("The project's other folders could not be listed: " + e);
        }
        return notes;
    }
}
