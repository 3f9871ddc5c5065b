package io.smelter.project;

import static java.util.stream.Collectors.joining;

import io.smelter.error.Problem;
import java.util.List;

/** A project that cannot be run, with everything that is wrong with it. */
public final class ProjectException extends RuntimeException {
    private final transient List<Problem> problems;

    public ProjectException(List<Problem> problems) {
        super(problems.stream().map(Problem::toString).collect(joining("\n")));
        this.problems = List.copyOf(problems);
    }

    public List<Problem> problems() {
        return problems;
    }
}
