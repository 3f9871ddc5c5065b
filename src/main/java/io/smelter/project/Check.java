package io.smelter.project;

import java.util.List;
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
