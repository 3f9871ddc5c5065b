package io.smelter.source.csv;

import io.smelter.source.layout.Fields;
import io.smelter.source.layout.Layout;

/** A column whose name, met as a value, gives away a repeated header. */
record Telltale(int column, String name) {
    static final Telltale NONE = new Telltale(-1, "");

    /** The first column with a name of its own, not since changed, in which none of these characters is. */
    static Telltale of(Layout table, String structure) {
        for (int column = 0; column < table.names().size(); column++) {
            String name = table.names().get(column);
            boolean unnamed = table.headerLine() > 0 && name.equals(Fields.name("", column));
            boolean renamed = !name.equals(table.writtenNames().get(column));
            if (!unnamed && !renamed && name.chars().allMatch(c -> structure.indexOf(c) < 0)) {
                return new Telltale(column, name);
            }
        }
        return NONE;
    }

    boolean isSpeltBy(char[] chunk, int start, int end) {
        // Most values start with a digit or a sign.
        if (chunk[start] > ' ' && chunk[start] < 'A' && chunk[start] != name.charAt(0)) {
            return false;
        }
        int from = start;
        int to = end;
        while (from < to && Character.isWhitespace(chunk[from])) {
            from++;
        }
        while (from < to && Character.isWhitespace(chunk[to - 1])) {
            to--;
        }
        return to - from == name.length() && name.equalsIgnoreCase(new String(chunk, from, to - from));
    }
}
