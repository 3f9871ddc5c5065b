package io.smelter.source.convert;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Detects the format of a text column's numbers or dates, and rewrites them into the standard format that {@link
 * ParseSql} reads. All its SQL is DuckDB's.
 *
 * <p>Each detector names some conditions. {@link #detect} counts the values that meet them, for all columns in one
 * query, and each detector then chooses its rewrites from the counts.
 */
sealed interface FormatDetector permits NumberFormatDetector, DateFormatDetector, DeclaredDateFormat {

    /** Gives the named SQL conditions whose counts decide the format; none if the format is known. */
    Map<String, String> conditions(String value);

    /**
     * Gives the steps that rewrite a value into the standard format, or into null if it is in another.
     *
     * @throws io.smelter.error.Failure if two formats fit and give different values
     */
    List<UnaryOperator<String>> rewrites(ConditionCounts found);

    /**
     * Gives the one step that prepares a value for a plain {@code try_cast}, if the column's outlines prove that the
     * cast neither rounds nor guesses. The conditions, the rewrites and {@link ParseSql} are then skipped.
     */
    default Optional<UnaryOperator<String>> directCast() {
        return Optional.empty();
    }

    /** Records the format of a column that has a {@link #directCast}, as {@link #rewrites} does for any other. */
    default void recordProvenFormat() {}

    /** Says whether the outlines also prove that the {@link #directCast} succeeds for every value. */
    default boolean castCannotFail() {
        return false;
    }

    /** Holds, for each condition, how many values met it and one example. */
    record ConditionCounts(Map<String, Long> counts, Map<String, String> examples) {
        long count(String condition) {
            return counts.getOrDefault(condition, 0L);
        }

        boolean any(String condition) {
            return count(condition) > 0;
        }

        String example(String condition) {
            return examples.getOrDefault(condition, "");
        }
    }

    /** Gives the rewrites for each column of the query, from at most one pass over its rows. */
    static Map<String, List<UnaryOperator<String>>> detect(
            Session session, Query rows, Map<String, FormatDetector> byColumn) {
        record Probe(String column, String name, String condition) {}
        List<Probe> probes = new ArrayList<>();
        Map<String, ConditionCounts> found = new HashMap<>();
        byColumn.forEach((column, detector) -> {
            found.put(column, new ConditionCounts(new HashMap<>(), new HashMap<>()));
            detector.conditions(column).forEach((name, condition) -> probes.add(new Probe(column, name, condition)));
        });
        if (!probes.isEmpty()) {
            String hits = IntStream.range(0, probes.size())
                    .mapToObj(i -> "case when " + probes.get(i).condition() + " then "
                            + probes.get(i).column() + " end as q" + i)
                    .collect(joining(", "));
            String totals = IntStream.range(0, probes.size())
                    .mapToObj("count(q%1$d), min(q%1$d)"::formatted)
                    .collect(joining(", "));
            session.query(rows.select(hits).select(totals).sql(), row -> {
                for (int i = 0; i < probes.size(); i++) {
                    ConditionCounts column =
                            requireNonNull(found.get(probes.get(i).column()));
                    column.counts().put(probes.get(i).name(), row.getLong(2 * i + 1));
                    column.examples().put(probes.get(i).name(), String.valueOf(row.getString(2 * i + 2)));
                }
                return true;
            });
        }
        Map<String, List<UnaryOperator<String>>> steps = new HashMap<>();
        byColumn.forEach((column, detector) -> steps.put(column, detector.rewrites(requireNonNull(found.get(column)))));
        return steps;
    }

    static String matches(String value, String regex) {
        return "regexp_full_match(" + value + ", " + literal(regex) + ")";
    }

    static String contains(String value, String regex) {
        return "regexp_matches(" + value + ", " + literal(regex) + ")";
    }

    static String extract(String value, String regex, int group) {
        return "regexp_extract(" + value + ", " + literal(regex) + ", " + group + ")";
    }

    static UnaryOperator<String> replacing(String regex, String replacement) {
        return value -> "regexp_replace(" + value + ", " + literal(regex) + ", " + literal(replacement) + ")";
    }

    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
