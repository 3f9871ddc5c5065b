package io.smelter.project;

import io.smelter.sql.Hashes;

/** A file of {@code routines/}: functions, procedures and other DDL. */
public record Routine(UserSql sql) {

    public String file() {
        return sql.place().file();
    }

    public String hash() {
        return Hashes.of(sql.text().text());
    }
}
