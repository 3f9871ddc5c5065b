package io.smelter.load.table;

import io.smelter.warehouse.Column;
import java.util.List;
import java.util.stream.Stream;

/** Puts SQL conditions together. */
public final class Conditions {
    public static final String ALWAYS = "1 = 1";
    public static final String NEVER = "1 = 0";

    private Conditions() {}

    public static String any(Stream<String> conditions) {
        return "(" + conditions.reduce((one, other) -> one + " or " + other).orElse(NEVER) + ")";
    }

    public static String anyIsNull(List<Column> columns) {
        return any(columns.stream().map(column -> column.quoted() + " is null"));
    }

    /** Turns a condition into 1 or 0, because T-SQL cannot use a condition as a value. */
    public static String asNumber(String condition) {
        return choice(condition, "1", "0");
    }

    /** Gives the greater of two values, or the second if the first is null. SQL Server 2019 has no such function. */
    public static String greatest(String one, String other) {
        return choice(one + " > " + other, one, other);
    }

    /** Gives the lesser of two values, or the second if the first is null. */
    public static String least(String one, String other) {
        return choice(one + " < " + other, one, other);
    }

    public static String choice(String condition, String then, String otherwise) {
        return "case when " + condition + " then " + then + " else " + otherwise + " end";
    }
}
