package io.smelter.source.csv.scan;

import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Layout;
import java.nio.charset.StandardCharsets;

/** Spots a header that is repeated among the rows, by one column whose value then equals its name. */
record RepeatedHeaderCheck(int column, String name, int initial) {
    static final RepeatedHeaderCheck NONE = new RepeatedHeaderCheck(-1, "", 0);

    /** Picks the first column whose name is in the header as it is, and has no control character. */
    static RepeatedHeaderCheck of(Layout table, ControlCharacters controls) {
        for (int column = 0; column < table.names().size(); column++) {
            String name = table.names().get(column);
            boolean unnamed = table.headerLine() > 0 && name.equals(Fields.name("", column));
            boolean renamed = !name.equals(table.writtenNames().get(column));
            if (!unnamed && !renamed && name.chars().noneMatch(controls::isControl)) {
                return new RepeatedHeaderCheck(
                        column, name, Character.toLowerCase(Character.toUpperCase(name.charAt(0))));
            }
        }
        return NONE;
    }

    boolean matches(byte[] chunk, int start, int end) {
        // Most values differ at once, in more than the bit that tells the letter cases apart.
        return (chunk[start] <= ' ' || (chunk[start] | 0x20) == (initial | 0x20))
                && end - start >= name.length()
                && name.equalsIgnoreCase(new String(chunk, start, end - start, StandardCharsets.UTF_8).strip());
    }
}
