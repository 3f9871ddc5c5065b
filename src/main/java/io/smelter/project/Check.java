package io.smelter.project;

import static io.smelter.sql.Names.fold;

import io.smelter.error.Place;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Something that must be true of the written table before it commits. */
public record Check(Rule rule, Severity severity, Place place) {
    public enum Severity {
        ERROR,
        WARN
    }

    /** Its {@code toString} is how a person would have written it. */
    public sealed interface Rule {
        default Optional<UserSql> userSql() {
            return Optional.empty();
        }
    }

    public record Expect(UserSql condition) implements Rule {
        @Override
        public Optional<UserSql> userSql() {
            return Optional.of(condition);
        }

        @Override
        public String toString() {
            return "expect: " + oneLine(condition);
        }
    }

    public record Unique(List<String> columns) implements Rule {
        @Override
        public String toString() {
            return "unique: " + columns;
        }
    }

    public record RowCount(long min, @Nullable Long max) implements Rule {
        @Override
        public String toString() {
            return "rows: {min: " + min + (max == null ? "" : ", max: " + max) + "}";
        }
    }

    /**
     * Every row whose columns are not null has a row in another table.
     *
     * @param table a select of all of it
     * @param match this table's column for each of the other's
     */
    public record References(UserSql table, Map<String, String> match) implements Rule {
        @Override
        public Optional<UserSql> userSql() {
            return Optional.of(table);
        }

        @Override
        public String toString() {
            return "references: " + table.text().mentions().get(0).name() + " " + match;
        }
    }

    /** The column's latest value is no older than this. */
    public record Fresh(String column, Duration within) implements Rule {
        @Override
        public String toString() {
            return "fresh: " + column + " within " + fold(within.toString().substring(2));
        }
    }

    /** No value is further from the column's mean than so many standard deviations. */
    public record Outliers(String column, BigDecimal sigmas) implements Rule {
        @Override
        public String toString() {
            return "outliers: " + column + " beyond " + sigmas + " sigmas";
        }
    }

    /** Passes when the query returns no rows. */
    public record NoRows(UserSql query) implements Rule {
        @Override
        public Optional<UserSql> userSql() {
            return Optional.of(query);
        }

        @Override
        public String toString() {
            return "query: " + oneLine(query);
        }
    }

    private static String oneLine(UserSql sql) {
        return sql.text().toString().replaceAll("\\s+", " ");
    }
}
