package io.smelter.run;

import io.smelter.project.Project;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Surroundings;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The project as its folder has it now, or as a run was queued with it. Parsing is redone only after an edit. */
public final class Projects {
    private final Path folder;
    private final Surroundings surroundings;
    private @Nullable Project latest;
    private String latestHash = "";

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
        return withHash(files.hash(), () -> files);
    }

    synchronized Project withHash(String hash, Supplier<ProjectFiles> files) {
        if (latest == null || !hash.equals(latestHash)) {
            latest = Project.parse(files.get(), surroundings);
            latestHash = hash;
        }
        return latest;
    }
}
