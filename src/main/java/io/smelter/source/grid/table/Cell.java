package io.smelter.source.grid.table;

import io.smelter.source.record.Field;
import io.smelter.source.record.Field.Kind;
import org.jspecify.annotations.Nullable;

/**
 * The value of a cell.
 *
 * @param number the number itself, if the text is how a format that pads with zeros shows it
 */
public record Cell(Kind kind, String text, @Nullable Cell number) {
    public static final Cell EMPTY = new Cell(Kind.NULL, "", null);

    public static Cell of(Kind kind, String text) {
        return text.isEmpty() ? EMPTY : new Cell(kind, text, null);
    }

    public Field named(String name) {
        return new Field(name, kind, text);
    }
}
