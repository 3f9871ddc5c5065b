package io.smelter.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.project.ColumnRule;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The rules that work on a value's text before it gets its type: trim, case, null_if and map. The SQL is DuckDB's. */
final class Cleansing {
    /** The batch with a text column added for each that has such rules, and the wanted columns taken from those. */
    record Result(Batch batch, List<Wanted> wanted) {}

    private Cleansing() {}

    /** Rounding works on the text too, since a double's digits are not its value. */
    static boolean isNeeded(Wanted column) {
        return column.rule() != null
                && (column.rule().cleaning().isAny() || column.rule().reading().round() != null);
    }

    static Result apply(Batch batch, List<Wanted> wanted) {
        Dialect dialect = batch.session().dialect();
        List<String> added = new ArrayList<>();
        List<Wanted> cleaned = new ArrayList<>();
        Map<String, TextShape> shapes = new HashMap<>(batch.shapes());
        for (Wanted column : wanted) {
            if (!isNeeded(column)) {
                cleaned.add(column);
                continue;
            }
            Column text = dialect.column(Trace.PREFIX + "clean" + added.size(), SqlType.TEXT);
            added.add(cleaned(
                            dialect.asText(column.from().quoted(), column.from().type()),
                            requireNonNull(column.rule()).cleaning(),
                            dialect)
                    + " as " + text.name());
            cleaned.add(column.from(text));
            shapes.put(text.name(), batch.shape(column.from().name()).ofOtherValues());
        }
        if (added.isEmpty()) {
            return new Result(batch, wanted);
        }
        Batch wider = batch.map(query -> query.select("t.*, " + String.join(", ", added)), batch.columns());
        return new Result(new Batch(wider.rows(), wider.traced(), wider.size(), shapes), cleaned);
    }

    private static String cleaned(String raw, ColumnRule.Cleaning rules, Dialect dialect) {
        String text = rules.trim() ? Parsing.trimmed(raw) : raw;
        if (rules.letterCase() != null) {
            text = rules.letterCase() + "(" + text + ")";
        }
        for (String word : rules.nullIf()) {
            text = "nullif(" + text + ", " + dialect.text(word) + ")";
        }
        if (rules.map().isEmpty() && rules.otherwise().isEmpty()) {
            return text;
        }
        Function<ColumnRule.Mapped, String> target = mapped -> mapped.to() == null ? "null" : dialect.text(mapped.to());
        String value = text;
        // A null is no unlisted value: it is left to 'default'.
        return rules.map().stream()
                .map(mapped -> " when " + value + " = " + dialect.text(mapped.from()) + " then " + target.apply(mapped))
                .collect(joining(
                        "",
                        "case when " + value + " is null then null",
                        " else " + rules.otherwise().map(target).orElse(value) + " end"));
    }
}
