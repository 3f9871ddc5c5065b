package io.smelter.source.csv;

import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Layout;
import java.nio.charset.StandardCharsets;

/** A column whose name, met as a value, gives away a repeated header. */
record Telltale(int column, String name, int initial) {
    static final Telltale NONE = new Telltale(-1, "", 0);

    /** The first column with a name of its own, not since changed, in which there is no mark. */
    static Telltale of(Layout table, Marks marks) {
        for (int column = 0; column < table.names().size(); column++) {
            String name = table.names().get(column);
            boolean unnamed = table.headerLine() > 0 && name.equals(Fields.name("", column));
            boolean renamed = !name.equals(table.writtenNames().get(column));
            if (!unnamed && !renamed && name.chars().noneMatch(marks::isMark)) {
                return new Telltale(column, name, Character.toLowerCase(Character.toUpperCase(name.charAt(0))));
            }
        }
        return NONE;
    }

    boolean isSpeltBy(byte[] chunk, int start, int end) {
        // Most values differ at once, in more than the bit that tells the letter cases apart.
        return (chunk[start] <= ' ' || (chunk[start] | 0x20) == (initial | 0x20))
                && end - start >= name.length()
                && name.equalsIgnoreCase(new String(chunk, start, end - start, StandardCharsets.UTF_8).strip());
    }
}
