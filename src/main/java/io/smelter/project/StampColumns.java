package io.smelter.project;

/** The columns by which Smelter marks each row of the tables that it makes. */
public final class StampColumns {
    public static final String LOADED_AT = "_loaded_at";
    /** It rises in commit order, and so is a cursor that needs no lookback. */
    public static final String LOAD_ID = "_load_id";

    private StampColumns() {}

    public static boolean include(String name) {
        return name.equalsIgnoreCase(LOADED_AT) || name.equalsIgnoreCase(LOAD_ID);
    }
}
