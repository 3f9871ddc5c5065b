package io.smelter.source;

/** A source whose columns cannot be learnt without reading it. Its message completes a sentence about the table. */
public final class Untried extends RuntimeException {
    public Untried(String why) {
        super(why);
    }
}
