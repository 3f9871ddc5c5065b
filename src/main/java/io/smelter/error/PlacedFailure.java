package io.smelter.error;

import com.google.errorprone.annotations.CompileTimeConstant;
import org.jspecify.annotations.Nullable;

/** A failure that names the file, of the project or of the data, and the line to look at. */
public final class PlacedFailure extends Failure {
    private final transient Place place;
    private final transient CodedMessage reason;

    /** The template and its arguments are those of {@link Message#of}. */
    public PlacedFailure(
            Place place, ErrorCode code, @CompileTimeConstant String template, @Nullable Object... arguments) {
        this(place, code.with(template, arguments), null);
    }

    public PlacedFailure(Place place, CodedMessage reason, @Nullable Throwable cause) {
        super(reason.map(message -> Message.of("{}: {}", place, message)), cause);
        this.place = place;
        this.reason = reason;
    }

    /** Gives the failure this place, unless it has one of its own. */
    public static PlacedFailure at(Place place, Failure failure) {
        return failure instanceof PlacedFailure placed ? placed : new PlacedFailure(place, failure.error(), failure);
    }

    /** Gives a failure as a problem at its own place, or else at the given one. */
    public static Problem problemOf(Failure failure, Place otherwise) {
        return at(otherwise, failure).problem();
    }

    public Place place() {
        return place;
    }

    /** Gives the error without the place in front. */
    public CodedMessage reason() {
        return reason;
    }

    public Problem problem() {
        return new Problem(place, code(), reason.message().text());
    }
}
