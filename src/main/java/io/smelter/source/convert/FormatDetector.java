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

/** Works out how a text column spells its numbers or dates. All its SQL is DuckDB's. */
sealed interface FormatDetector permits NumberSpelling, DateSpelling, DateFormat {

    /** Conditions on a value, by name, whose counts over the column decide the spelling; none if it is known. */
    Map<String, String> questions(String value);

    /**
     * The steps that rewrite a value into the plain spelling, or into null if it is spelt otherwise.
     *
     * @throws io.smelter.warehouse.Failure if two readings fit and differ
     */
    List<UnaryOperator<String>> steps(Answers answers);

    /**
     * What makes each value fit for a bare {@code try_cast}, if the column's outlines prove that this would neither round
     * nor guess. It then stands for the questions, the steps and {@link Parsing}.
     */
    default Optional<UnaryOperator<String>> provenCastable() {
        return Optional.empty();
    }

    /** Remembers the spelling of a column that is {@link #provenCastable}, as {@link #steps} does for any other. */
    default void noteProven() {}

    /** Whether the outlines of a column that is {@link #provenCastable} also prove that no value's cast can fail. */
    default boolean isProvenValid() {
        return false;
    }

    /** For each question, how many values met it and one of them. */
    record Answers(Map<String, Long> counts, Map<String, String> examples) {
        long count(String question) {
            return counts.getOrDefault(question, 0L);
        }

        boolean any(String question) {
            return count(question) > 0;
        }

        String example(String question) {
            return examples.getOrDefault(question, "");
        }
    }

    /** The steps for each column of the query, from at most one pass over its rows. */
    static Map<String, List<UnaryOperator<String>>> decide(
            Session session, Query rows, Map<String, FormatDetector> byColumn) {
        record Question(String column, String name, String condition) {}
        List<Question> questions = new ArrayList<>();
        Map<String, Answers> answers = new HashMap<>();
        byColumn.forEach((column, spelling) -> {
            answers.put(column, new Answers(new HashMap<>(), new HashMap<>()));
            spelling.questions(column)
                    .forEach((name, condition) -> questions.add(new Question(column, name, condition)));
        });
        if (!questions.isEmpty()) {
            String hits = IntStream.range(0, questions.size())
                    .mapToObj(i -> "case when " + questions.get(i).condition() + " then "
                            + questions.get(i).column() + " end as q" + i)
                    .collect(joining(", "));
            String totals = IntStream.range(0, questions.size())
                    .mapToObj("count(q%1$d), min(q%1$d)"::formatted)
                    .collect(joining(", "));
            session.query(rows.select(hits).select(totals).sql(), row -> {
                for (int i = 0; i < questions.size(); i++) {
                    Answers column = requireNonNull(answers.get(questions.get(i).column()));
                    column.counts().put(questions.get(i).name(), row.getLong(2 * i + 1));
                    column.examples().put(questions.get(i).name(), String.valueOf(row.getString(2 * i + 2)));
                }
                return true;
            });
        }
        Map<String, List<UnaryOperator<String>>> steps = new HashMap<>();
        byColumn.forEach((column, spelling) -> steps.put(column, spelling.steps(requireNonNull(answers.get(column)))));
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
