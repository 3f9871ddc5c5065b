package io.smelter.run.dispatch;

import io.smelter.control.queue.QueuedRun;
import io.smelter.control.queue.RunQueue;
import io.smelter.control.queue.StepRepository;
import io.smelter.project.ProjectException;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.project.read.InputSignature;
import io.smelter.project.read.StoredProject;
import io.smelter.run.plan.Projects;
import io.smelter.warehouse.Session;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Decides whether this process may work on a run, and gives it the project that the run was queued with.
 *
 * <p>Usually the run's project is a version that this process has read from its own folder, and only their inputs have
 * to agree. Otherwise, as after a deploy, the stored files are parsed with this process's secrets and variables. They
 * must then give the inputs that the run recorded, and be a version of this process's own project, with the same
 * addresses.
 */
public final class RunProjects {
    sealed interface Match {}

    public record Own(Project project) implements Match {}

    /** The run cannot be loaded here. The reason completes "In this service, …". */
    record Foreign(String reason) implements Match {}

    /** A result, and the version of this process's project for which it was computed. */
    private record CachedMatch(Match match, StoredProject own) {}

    private final Projects projects;
    private final Map<Long, CachedMatch> matches = new ConcurrentHashMap<>();

    public RunProjects(Projects projects) {
        this.projects = projects;
    }

    /**
     * Matches a run, and caches the result. A match is final, and a mismatch is checked again after the project is
     * edited.
     */
    Match of(QueuedRun queued, StepRepository.OpenRun run, Session session) {
        StoredProject own = projects.versions().get(0).stored();
        CachedMatch known = matches.get(queued.runId());
        if (known == null || (known.match() instanceof Foreign && !known.own().equals(own))) {
            List<String> tables =
                    run.steps().stream().map(StepRepository.OpenStep::table).toList();
            known = new CachedMatch(match(queued, tables, session), own);
            matches.put(queued.runId(), known);
        }
        return known.match();
    }

    /** Gives the project of a run of which this process has claimed a step, or nothing if the run has ended since. */
    public Optional<Project> claimed(long runId) {
        return Optional.ofNullable(matches.get(runId))
                .map(known -> known.match() instanceof Own own ? own.project() : null);
    }

    void forgetAllBut(Set<Long> open) {
        matches.keySet().retainAll(open);
    }

    /** Matches a run without the cache. Only the given tables need to have their secrets in this process. */
    public Match match(QueuedRun queued, List<String> tables, Session session) {
        InputSignature queuedWith = queued.inputs();
        List<Projects.Version> versions = projects.versions();
        for (Projects.Version version : versions) {
            if (version.stored().hash().equals(queued.projectHash())
                    && (queuedWith == null
                            || queuedWith.differenceFrom(version.inputs()).isEmpty())) {
                return new Own(version.project());
            }
        }
        Projects.Version own = versions.get(0);
        Optional<String> address = Optional.ofNullable(queuedWith).flatMap(own.inputs()::addressThatDiffers);
        if (address.isPresent()) {
            return differs(address.get());
        }
        try {
            return compare(projects.restore(new RunQueue(session).projectFiles(queued.projectHash())), queued, tables);
        } catch (ProjectException e) {
            return new Foreign(
                    "the run's project cannot be read: " + e.problems().get(0));
        }
    }

    private Match compare(Project restored, QueuedRun queued, List<String> names) {
        if (!isVersionOf(tableNames(restored), projects.lastValid())) {
            return new Foreign("the project is a different one.");
        }
        List<Table> tables =
                names.stream().flatMap(name -> restored.find(name).stream()).toList();
        Optional<Table> lacking =
                tables.stream().filter(StoredProject::lacksSecret).findFirst();
        if (lacking.isPresent()) {
            return new Foreign(
                    "the project no longer has a secret that " + lacking.get().name() + " was queued with.");
        }
        InputSignature here = projects.inputsOf(restored);
        Optional<String> difference = queued.inputs() == null
                ? here.forTables(tables)
                        .addressThatDiffers(projects.versions().get(0).inputs())
                : queued.inputs().differenceFrom(here);
        return difference.<Match>map(RunProjects::differs).orElse(new Own(restored));
    }

    /** Gives the run's project, if it is a version of this process's own, whatever its inputs are. */
    public Optional<Project> ifSameProject(QueuedRun queued, Session session) {
        try {
            return Optional.of(projects.restore(new RunQueue(session).projectFiles(queued.projectHash())))
                    .filter(restored -> isVersionOf(tableNames(restored), projects.lastValid()));
        } catch (ProjectException e) {
            return Optional.empty();
        }
    }

    private static Foreign differs(String what) {
        return new Foreign(what + " is different.");
    }

    public static Set<String> tableNames(Project project) {
        return project.tables().stream().map(table -> table.name().key()).collect(Collectors.toSet());
    }

    /**
     * Says whether a project has at least half of these tables. Projects have no names, and in containers they all have the
     * same paths; a deploy keeps most tables, and another project has few of them.
     */
    public static boolean isVersionOf(Collection<String> tables, Project project) {
        return 2 * tables.stream().filter(tableNames(project)::contains).count() >= tables.size();
    }
}
