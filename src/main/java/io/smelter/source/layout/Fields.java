package io.smelter.source.layout;

import java.util.List;

/** Which of a line's fields count. */
public final class Fields {
    private Fields() {}

    /** How many fields there are up to the last that is not blank. */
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

    /** What a header's field calls its column. Joined files leave byte-order marks in front of their headers. */
    public static String name(String field, int index) {
        String name = field.replace("\uFEFF", "").strip();
        return name.isEmpty() ? "column" + (index + 1) : name;
    }
}
