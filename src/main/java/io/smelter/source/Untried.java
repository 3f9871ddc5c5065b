package io.smelter.source;

/** Says that {@code check} cannot try a table without loading it. The message completes a sentence about the table. */
public final class Untried extends RuntimeException {
    public Untried(String why) {
        super(why);
    }
}
