package io.smelter.project;

/** What a write mode does to its table. Loads ask for these, and never for the mode. */
public enum WriteTrait {
    /** Smelter reads rows and stores them in a table. */
    STORES_ROWS,

    /** Each load starts from an empty table. */
    STARTS_EMPTY,

    /** Each load drops the table, so no column carries over. */
    DROPS_TABLE,

    /** A stored row is never changed, so the first row of a key stays. */
    INSERTS_ONLY,

    /** A row overwrites the stored row of its key, or starts a version of it. */
    UPDATES_BY_KEY,

    /** A batch replaces the stored rows in its cursor's range. */
    REPLACES_RANGE,

    /** The target holds only a query, and no rows of its own. */
    VIRTUAL,

    /** The user's statements commit by themselves. They cannot be rolled back or repeated, and their tables are the user's. */
    UNMANAGED
}
