package io.smelter.project;

import static io.smelter.sql.Names.fold;

import java.time.LocalDate;

/** Where a table's rows come from. */
public sealed interface Source {

    /** The word for it in plans and in the API. */
    default String kind() {
        return fold(getClass().getSimpleName());
    }

    /** SQL that runs in the warehouse. */
    record Model(UserSql sql) implements Source {}

    /** Rows that come as files, which one reader reads wherever they are from. */
    sealed interface Files extends Source {
        /** Of the source's key in the definition. */
        Place place();

        FileOptions options();
    }

    /** Files below the data folder. */
    record File(Place place, String glob, FileOptions options) implements Files {}

    /**
     * Another database.
     *
     * @param sql a query, or a table's name as that database spells it
     */
    record Database(Settings.Connection connection, UserSql sql, boolean isQuery) implements Source {
        /** The param that stands for the lowest cursor value that a load wants. */
        public static final String WATERMARK = "watermark";
    }

    /** One row for each day, both ends included. */
    record Calendar(LocalDate from, LocalDate to) implements Source {
        public static final String DATE = "date";
        public static final String DATE_KEY = "date_key";
    }
}
