package io.smelter.run;

import io.smelter.control.RunQueue;
import io.smelter.project.Problem;
import io.smelter.project.Project;
import io.smelter.project.ProjectException;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Schedule;
import io.smelter.project.Surroundings;
import io.smelter.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The project as its folder has it now, or as a run was queued with it. Parsing is redone only after an edit. */
public final class Projects {
    private static final Logger LOG = LoggerFactory.getLogger(Projects.class);

    private record Parsed(String hash, Project project) {}

    private final Path folder;
    private final Surroundings surroundings;
    private volatile @Nullable Parsed ofFolder;
    private volatile @Nullable Parsed ofRun;
    private String reported = "";

    public Projects(Path folder, Surroundings surroundings) {
        this.folder = folder;
        this.surroundings = surroundings;
    }

    /**
     * Reads the folder.
     *
     * @throws ProjectException with every problem found
     */
    public Project current() {
        ProjectFiles files = ProjectFiles.read(folder, surroundings);
        String hash = files.hash();
        synchronized (this) {
            Parsed parsed = ofFolder;
            if (parsed == null || !parsed.hash().equals(hash)) {
                parsed = new Parsed(hash, withPlannableSchedules(Project.parse(files, surroundings)));
                ofFolder = parsed;
            }
            return parsed.project();
        }
    }

    /** A misspelt selection should show now, and not at two in the morning. */
    private static Project withPlannableSchedules(Project project) {
        List<Problem> problems = new ArrayList<>();
        for (Schedule schedule : project.settings().schedules()) {
            try {
                Plan.of(project, schedule, Instant.now());
            } catch (RequestException e) {
                problems.add(new Problem(schedule.place(), String.valueOf(e.getMessage())));
            }
        }
        if (!problems.isEmpty()) {
            throw new ProjectException(problems);
        }
        return project;
    }

    /** The project as the folder has it now or, if that is broken, had it last. */
    public Project currentOrLastValid() {
        look();
        return lastValid();
    }

    /** The same, without another look at the folder. */
    Project lastValid() {
        Parsed parsed = ofFolder;
        return parsed == null ? current() : parsed.project();
    }

    /** Reads the folder for nobody in particular, and gives what is wrong with it. That is logged when it changes. */
    Optional<ProjectException> look() {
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
            LOG.error("The project is invalid, and no run starts until it is mended.\n{}", problems);
        }
    }

    Project stored(String hash, Warehouse warehouse) {
        for (Parsed parsed : Arrays.asList(ofFolder, ofRun)) {
            if (parsed != null && parsed.hash().equals(hash)) {
                return parsed.project();
            }
        }
        Project project =
                Project.parse(warehouse.read(session -> new RunQueue(session).projectFiles(hash)), surroundings);
        ofRun = new Parsed(hash, project);
        return project;
    }
}
