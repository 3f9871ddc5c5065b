package io.smelter.source.convert;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.project.ColumnRule;
import io.smelter.source.Batch;
import io.smelter.source.InvalidValues;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Builds the DuckDB SQL for the rules that edit a value's text before it is typed: trim, case, null_if and map. */
record Cleansing(ColumnConversion column, Dialect dialect, InvalidValues invalid) {
    /**
     * The batch with a cleansed text column added for each column that has such rules, and conversions that read those.
     *
     * @param targets names the added columns that hold a map's results. These are in the standard format already, so
     *     they are kept out of format detection
     */
    record Result(Batch batch, List<ColumnConversion> conversions, Map<ColumnConversion, String> targets) {}

    /** Says whether the column needs a text copy. Rounding does too, because it works on a double's printed digits. */
    static boolean isNeeded(ColumnConversion column) {
        return column.rule() != null
                && (column.rule().cleaning().isAny()
                        || column.rule().typeOptions().round() != null);
    }

    static Result apply(Batch batch, List<ColumnConversion> conversions, InvalidValues invalid) {
        Dialect dialect = batch.session().dialect();
        List<String> added = new ArrayList<>();
        List<ColumnConversion> cleaned = new ArrayList<>();
        Map<ColumnConversion, String> targets = new HashMap<>();
        Map<String, TextShape> shapes = new HashMap<>(batch.shapes());
        for (ColumnConversion column : conversions) {
            if (!isNeeded(column)) {
                cleaned.add(column);
                continue;
            }
            Cleansing rules = new Cleansing(column, dialect, invalid);
            Column text = dialect.column(Trace.PREFIX + "clean" + added.size(), SqlType.TEXT);
            boolean isSeparate = rules.maps() && !column.to().type().isText();
            added.add(rules.choose(isSeparate ? target -> "null" : dialect::text, rules.text()) + " as " + text.name());
            if (isSeparate) {
                String name = text.name() + "_target";
                added.add(
                        rules.choose(target -> dialect.text(column.value(target).toString()), "null::varchar") + " as "
                                + name);
                targets.put(column.from(text), name);
            }
            cleaned.add(column.from(text));
            shapes.put(
                    text.name(),
                    TextShape.unknown(batch.shape(column.from().name()).mayBeEuropean()));
        }
        if (added.isEmpty()) {
            return new Result(batch, conversions, targets);
        }
        Batch wider = batch.map(query -> query.select("t.*, " + String.join(", ", added)), batch.columns());
        return new Result(wider.withShapes(shapes), cleaned, targets);
    }

    private ColumnRule.Cleaning rules() {
        return requireNonNull(column.rule()).cleaning();
    }

    private boolean maps() {
        return !rules().map().isEmpty() || rules().otherwise().isPresent();
    }

    private String text() {
        String valid = dialect.asText(column.from().quoted(), column.from().type());
        String raw = invalid.text(column.from())
                .map(text -> "coalesce(" + text + ", " + valid + ")")
                .orElse(valid);
        String text = rules().trim() ? ParseSql.trimmed(raw) : raw;
        return rules().letterCase() == null ? text : rules().letterCase() + "(" + text + ")";
    }

    /** Builds the CASE for null_if and map. {@code unlisted} is the SQL for a value that neither lists. */
    private String choose(UnaryOperator<String> target, String unlisted) {
        if (!maps() && rules().nullIf().isEmpty()) {
            return unlisted;
        }
        Function<ColumnRule.Mapped, String> result = mapped -> mapped.to() == null ? "null" : target.apply(mapped.to());
        // A null does not get the map's fallback; it is left to 'default'.
        String absent = Stream.concat(
                        Stream.of(text() + " is null"),
                        rules().nullIf().stream().map(this::matches))
                .collect(joining(" or "));
        return rules().map().stream()
                .map(mapped -> " when " + matches(mapped.from()) + " then " + result.apply(mapped))
                .collect(joining(
                        "",
                        "case when " + absent + " then null::varchar",
                        " else " + rules().otherwise().map(result).orElse(unlisted) + " end"));
    }

    /** Matches an invalid value by its text in any letter case, since sources write both Infinity and infinity. */
    private String matches(String word) {
        return invalid.text(column.from())
                .map(text -> "(lower(%s) = lower(%s) or %s)".formatted(text, dialect.text(word), matchesValid(word)))
                .orElse(matchesValid(word));
    }

    /** Matches a number or a time by value, since its text depends on the type: -999, -999.0, -999.00. */
    private String matchesValid(String word) {
        SqlType type = column.from().type();
        String raw = column.from().quoted();
        if (type.isExactNumber() && word.matches("-?\\d+(\\.\\d+)?")) {
            return raw + " = " + word;
        }
        if (type.isNumber() && !type.isExactNumber() && word.matches("(?i)[+-]?nan")) {
            // Parquet's minimum and maximum leave NaN out, so DuckDB would conclude from them that no value equals it.
            return "isnan(" + raw + ")";
        }
        if (!type.isExactNumber() && (type.isNumber() || type.hasDate() || type.hasTime())) {
            return raw + " = " + dialect.tryCast(dialect.text(word), dialect.column("", SqlType.TEXT), column.from());
        }
        // Three digits after the mark may be a thousands group, so such a number matches only as it is written.
        return column.to().type().isNumber() && word.matches("-?\\d+(\\.(\\d\\d?|\\d{4,}))?")
                ? "(%s and not %s)"
                        .formatted(
                                FormatDetector.matches(text(), withAnyZeros(word)),
                                FormatDetector.contains(text(), "[.,]\\d{3}$"))
                : text() + " = " + dialect.text(word);
    }

    /** Gives a regex for the number with either decimal mark and any trailing zeros. */
    private static String withAnyZeros(String number) {
        String shortest = number.replaceFirst("\\.0+$|(\\.\\d*[1-9])0+$", "$1");
        return shortest.contains(".") ? shortest.replace(".", "[.,]") + "0*" : shortest + "([.,]0+)?";
    }
}
