package io.smelter.sql;

/** A value that goes into SQL as a literal of its type, never as text to run. */
public record TypedValue(SqlType type, Object value) {

    public static TypedValue parse(SqlType type, String text) {
        return new TypedValue(type, Values.parse(type, text));
    }

    @Override
    public String toString() {
        return Values.format(value);
    }
}
