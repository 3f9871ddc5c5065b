package io.smelter.sql;

/** The engines a warehouse can live in, as far as reading a project's SQL depends on them. */
public enum Engine {
    DUCKDB("duckdb", "main"),
    SQLSERVER("sqlserver", "dbo");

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
}
