package io.smelter.error;

import org.jspecify.annotations.Nullable;

/** A failure that names the file, of the project or of the data, and the line to look at. */
public final class PlacedFailure extends Failure {
    private final transient Problem problem;

    public PlacedFailure(Place place, String sentence) {
        this(place, sentence, null);
    }

    public PlacedFailure(Place place, String sentence, @Nullable Throwable cause) {
        super(place + ": " + sentence, cause);
        this.problem = new Problem(place, sentence);
    }

    /** The failure at this place, unless it has one of its own. */
    public static Failure at(Place place, Failure failure) {
        return failure instanceof PlacedFailure ? failure : new PlacedFailure(place, failure.getMessage(), failure);
    }

    /** A failure's own place and sentence, or else its message at the given place. */
    public static Problem problemOf(Failure failure, Place otherwise) {
        return failure instanceof PlacedFailure placed ? placed.problem : new Problem(otherwise, failure.getMessage());
    }

    public Problem problem() {
        return problem;
    }
}
