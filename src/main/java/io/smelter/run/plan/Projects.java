package io.smelter.run.plan;

import io.smelter.error.Problem;
import io.smelter.error.RequestException;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectException;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Schedule;
import io.smelter.project.graph.Project;
import io.smelter.project.read.InputSignature;
import io.smelter.project.read.ProjectFolderReader;
import io.smelter.project.read.ProjectReader;
import io.smelter.project.read.StoredProject;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the project's folder, and keeps its last few valid versions. It parses again only after an edit. */
public final class Projects {
    private static final Logger LOG = LoggerFactory.getLogger(Projects.class);
    private static final int VERSIONS_KEPT = 8;

    /** One version of the folder, with what a run that is queued with it stores. */
    public record Version(Project project, StoredProject stored, InputSignature inputs) {}

    private final Path folder;
    private final Path dataFolder;
    private final ProjectEnvironment projectEnvironment;
    private final Clock clock;

    /** Newest first. */
    private volatile List<Version> versions = List.of();

    private String reported = "";

    public Projects(Path folder, Path dataFolder, ProjectEnvironment projectEnvironment, Clock clock) {
        this.folder = folder;
        this.dataFolder = dataFolder;
        this.projectEnvironment = projectEnvironment;
        this.clock = clock;
    }

    /**
     * Reads the folder.
     *
     * @throws ProjectException with every problem found
     */
    public Project current() {
        ProjectFiles files = ProjectFolderReader.read(folder, projectEnvironment);
        synchronized (this) {
            if (versions.isEmpty() || !versions.get(0).project().files().equals(files)) {
                Version version = versionOf(withPlannableSchedules(ProjectReader.parse(files, projectEnvironment)));
                versions = Stream.concat(Stream.of(version), versions.stream())
                        .limit(VERSIONS_KEPT)
                        .toList();
            }
            return versions.get(0).project();
        }
    }

    public Version versionOf(Project project) {
        return versions.stream()
                .filter(version -> version.project().files().equals(project.files()))
                .findFirst()
                .orElseGet(() -> new Version(project, new StoredProject(project.files()), inputsOf(project)));
    }

    public InputSignature inputsOf(Project project) {
        return InputSignature.of(project, dataFolder, projectEnvironment);
    }

    /** Gives the valid versions that this process has read lately, newest first. There is at least one. */
    public List<Version> versions() {
        if (versions.isEmpty()) {
            current();
        }
        return versions;
    }

    /** Plans every schedule once, so that a misspelt selection is reported now and not when the schedule fires. */
    private Project withPlannableSchedules(Project project) {
        List<Problem> problems = new ArrayList<>();
        for (Schedule schedule : project.settings().schedules()) {
            try {
                Plan.of(project, schedule, clock.instant());
            } catch (RequestException e) {
                problems.add(new Problem(schedule.place(), String.valueOf(e.getMessage())));
            }
        }
        if (!problems.isEmpty()) {
            throw new ProjectException(problems);
        }
        return project;
    }

    /** Reads the folder, and gives the last valid version of the project if the present one is invalid. */
    public Project currentOrLastValid() {
        refresh();
        return lastValid();
    }

    /** Gives the last valid version of the project, without reading the folder again. */
    public Project lastValid() {
        return versions().get(0).project();
    }

    /** Reads the folder, and returns its problems instead of throwing them. They are logged whenever they change. */
    public Optional<ProjectException> refresh() {
        try {
            current();
            report("");
            return Optional.empty();
        } catch (ProjectException e) {
            report(String.valueOf(e.getMessage()));
            return Optional.of(e);
        }
    }

    private synchronized void report(String problems) {
        if (problems.equals(reported)) {
            return;
        }
        reported = problems;
        if (problems.isEmpty()) {
            LOG.info("The project is valid again");
        } else {
            LOG.error("The project is invalid, and no run starts until it is fixed.\n{}", problems);
        }
    }

    /**
     * Parses a stored project with this process's secrets and variables.
     *
     * @throws ProjectException if it needs a variable that is not set here
     */
    public Project restore(ProjectFiles stored) {
        return ProjectReader.parse(versions().get(0).stored().withSecrets(stored), projectEnvironment);
    }
}
