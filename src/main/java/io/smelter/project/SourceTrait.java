package io.smelter.project;

/** What a load may rely on about a source. Loads ask for these, and never for the kind of source. */
public enum SourceTrait {
    /** Its rows are selected from the warehouse, so they cannot be cut short on the way, and have the engine's own types. */
    IN_WAREHOUSE,

    /** The definition and the warehouse alone give all its rows again, so a replaced table may drop and narrow columns. */
    REPRODUCIBLE,

    /** Smelter can tell, without reading it, that it has not changed since the last load. */
    SHOWS_CHANGES,

    /** It holds the present state of each key, so what it lacks within a range is gone. */
    CURRENT_STATE,

    /** It is a series of deliveries. Each row has a file and a line, and a later row of a key overrides an earlier one. */
    DELIVERIES,

    /** Its undeclared columns are typed from their values, so one stray value can change a type. */
    INFERRED_TYPES,

    /** It has named files that stay where they are, and can be listed before any is read. */
    LISTS_FILES,

    /** Every load reads all of it, and Smelter applies the cursor. Comparing it with the table then costs little. */
    READ_WHOLE,

    /** It is handed the watermark and filters by it unseen. It cannot be asked for keys or counts. */
    OPAQUE_FILTER,

    /** Its rows come with a request, and cannot be read again. */
    PUSHED,

    /** It has one row for each day, and brings each day's surrogate key, which is the same at every load. */
    KEYED_BY_DAY
}
