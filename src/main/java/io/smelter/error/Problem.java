package io.smelter.error;

/** Something wrong with a project or its inputs, and how to put it right. */
public record Problem(Place place, ErrorCode code, String message) {
    /** Makes a problem with the project's own files. */
    public Problem(Place place, String message) {
        this(place, ErrorCode.INVALID_PROJECT, message);
    }

    @Override
    public String toString() {
        return place + ": " + message;
    }
}
