package io.smelter.source.record;

/** A named value as text, from a format that records the kind of each value. */
public record Field(String name, Kind kind, String text) {
    public enum Kind {
        NULL,
        TEXT,
        NUMBER,
        /** A spreadsheet's floating-point number, of which 15 digits are significant. */
        FLOAT,
        BOOLEAN,
        DATE,
        TIME,
        TIMESTAMP,
        JSON,
        /** What a spreadsheet has in place of a value, such as #DIV/0!. */
        ERROR
    }

    public static Field unnamed(Kind kind, String text) {
        return new Field("", text.isEmpty() ? Kind.NULL : kind, text);
    }

    public Field named(String otherName) {
        return new Field(otherName, kind, text);
    }
}
