package io.smelter.load.table;

import static java.util.stream.Collectors.joining;

import io.smelter.project.Members;
import io.smelter.project.Table;
import io.smelter.warehouse.Dialect;
import org.jspecify.annotations.Nullable;

/** Writes the SQL that tells a dimension's placeholder members from its real ones, and names the type 3 columns. */
public final class SystemColumns {
    /** The length of "Unknown" and "Corrupt", the labels of the placeholders. */
    public static final int LONGEST_LABEL = 7;

    private SystemColumns() {}

    public static String previous(String column) {
        return "previous_" + column;
    }

    /** Gives a condition that leaves out the table's placeholder members. */
    public static String isRealMember(Table table, Dialect dialect) {
        String key = table.dimension().surrogateKey();
        return key == null
                ? Conditions.ALWAYS
                : isRealKey(
                        dialect.quote(table.target(), key), table.dimension().members());
    }

    public static String isRealKey(String surrogateKey, Members members) {
        return members.keys().isEmpty()
                ? surrogateKey + " is not null"
                : members.keys().stream().map(String::valueOf).collect(joining(", ", surrogateKey + " not in (", ")"));
    }

    /** Gives a condition that a surrogate key is this placeholder's, or null if there is no such member. */
    public static String isMember(String surrogateKey, @Nullable Long member) {
        return surrogateKey + (member == null ? " is null" : " = " + member);
    }
}
