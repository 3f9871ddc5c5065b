package io.smelter.sql;

import java.util.regex.Pattern;

/** The engines a warehouse can live in, as far as reading a project's SQL depends on them. */
public enum Engine {
    DUCKDB("duckdb", "main"),
    SQLSERVER("sqlserver", "dbo"),
    POSTGRES("postgres", "public");

    private static final Pattern NEEDS_NO_QUOTES = Pattern.compile("[A-Za-z_\\P{ASCII}][\\w$\\P{ASCII}]*");
    private static final Pattern CAPITALS = Pattern.compile("[A-Z]+");

    private final String id;
    private final String defaultSchema;

    Engine(String id, String defaultSchema) {
        this.id = id;
        this.defaultSchema = defaultSchema;
    }

    /** The word in a variant's file name: {@code orders.sqlserver.sql}. */
    public String id() {
        return id;
    }

    /** The schema of a name that is written without one. */
    String defaultSchema() {
        return defaultSchema;
    }

    /**
     * Gives the name that the engine makes of an unquoted one. PostgreSQL folds A to Z to lower case. A name that can only be
     * written in quotes, such as {@code Order Date}, stays as it is, so that SQL which quotes it serves every engine.
     */
    public String identifier(String name) {
        return this == POSTGRES && NEEDS_NO_QUOTES.matcher(name).matches()
                ? CAPITALS.matcher(name).replaceAll(letters -> Names.fold(letters.group()))
                : name;
    }
}
