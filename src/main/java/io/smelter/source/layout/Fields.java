package io.smelter.source.layout;

import java.util.List;

/** Measures and names a line's fields. */
public final class Fields {
    private Fields() {}

    /** Counts the fields up to the last that is not blank. */
    public static int filledWidth(List<String> fields) {
        int width = fields.size();
        while (width > 0 && fields.get(width - 1).isBlank()) {
            width--;
        }
        return width;
    }

    public static long filledCount(List<String> fields) {
        return fields.stream().filter(field -> !field.isBlank()).count();
    }

    /** Gives the column name for a header's field. Concatenated files leave byte-order marks before their headers. */
    public static String name(String field, int index) {
        String name = field.replace("\uFEFF", "").strip();
        return name.isEmpty() ? "column" + (index + 1) : name;
    }
}
