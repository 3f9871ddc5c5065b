package io.smelter.project;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects problems, so that one reading reports all of them. */
final class Problems {
    private final Set<Problem> found = new LinkedHashSet<>();

    void add(Place place, String message) {
        found.add(new Problem(place, message));
    }

    int count() {
        return found.size();
    }

    void throwIfAny() {
        if (!found.isEmpty()) {
            throw new ProjectException(found.stream()
                    .sorted(Comparator.comparing(
                                    (Problem problem) -> problem.place().file())
                            .thenComparing(problem -> problem.place().line()))
                    .toList());
        }
    }
}
