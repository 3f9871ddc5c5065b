package io.smelter.project;

import io.smelter.error.Place;
import io.smelter.error.Problem;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;

/** Collects problems, so that one reading reports all of them. */
public final class Problems {
    private final Set<Problem> found = new LinkedHashSet<>();

    public void add(Place place, String message) {
        found.add(new Problem(place, message));
    }

    public int count() {
        return found.size();
    }

    public void throwIfAny() {
        if (!found.isEmpty()) {
            throw new ProjectException(found.stream()
                    .sorted(Comparator.comparing(
                                    (Problem problem) -> problem.place().file())
                            .thenComparing(problem -> problem.place().line()))
                    .toList());
        }
    }
}
