package io.smelter.project;

import io.smelter.sql.SqlText;

/** A piece of SQL from a project file, and where it starts. */
public record UserSql(SqlText text, Place place) {
    @Override
    public String toString() {
        return text.essence();
    }
}
