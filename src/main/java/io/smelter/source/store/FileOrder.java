package io.smelter.source.store;

import java.math.BigInteger;

/** The order of files' names, in which a run of digits counts as a number: day9 comes before day10. */
public final class FileOrder {
    private FileOrder() {}

    /** Compares names that differ only in leading zeros as plain text, so that no two names tie. */
    public static int compare(String one, String other) {
        int i = 0;
        int j = 0;
        while (i < one.length() && j < other.length()) {
            String a = partAt(one, i);
            String b = partAt(other, j);
            int order =
                    isDigit(a, 0) && isDigit(b, 0) ? new BigInteger(a).compareTo(new BigInteger(b)) : a.compareTo(b);
            if (order != 0) {
                return order;
            }
            i += a.length();
            j += b.length();
        }
        int byRest = Integer.compare(one.length() - i, other.length() - j);
        return byRest != 0 ? byRest : one.compareTo(other);
    }

    /** Gives the run of digits, or the one other character, that starts here. */
    private static String partAt(String name, int start) {
        int end = start + 1;
        while (isDigit(name, start) && isDigit(name, end)) {
            end++;
        }
        return name.substring(start, end);
    }

    private static boolean isDigit(String text, int at) {
        return at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9';
    }
}
