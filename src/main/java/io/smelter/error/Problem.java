package io.smelter.error;

/** Something wrong with a project, and how to put it right. */
public record Problem(Place place, String message) {
    @Override
    public String toString() {
        return place + ": " + message;
    }
}
