package io.smelter.project;

/**
 * Where a value is on each line of a fixed-width file, in characters.
 *
 * @param name the source's name for it
 * @param start counted from 0
 * @param end the first position after it
 */
public record FixedField(String name, int start, int end) {
    public boolean overlaps(FixedField other) {
        return start < other.end && other.start < end;
    }
}
