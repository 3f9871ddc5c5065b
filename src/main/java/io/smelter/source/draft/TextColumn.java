package io.smelter.source.draft;

import io.smelter.error.Failure;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.SqlFailure;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * Infers the type of a column that was read as text.
 *
 * <p>It sets aside the words that mean null, then tries boolean, UUID, date or time, and number, in that order. A type
 * is chosen only if every value converts, and in only one way. Otherwise the column stays text, with a comment if it
 * nearly had a type.
 */
final class TextColumn {

    /** Matches what databases export for null. In a text column no other word is safe: NA is Namibia. */
    private static final String CERTAIN_NULL = "^(NULL|null|\\(null\\)|\\\\N)$";

    /** Matches the words that can only mean null in a column of numbers or dates. */
    static final String NULL_WORDS =
            "\\(?null\\)?|\\\\N|#?n/a|na|n\\.a\\.|nan|nat|none|nil|#(div/0|value|ref|num|null)!|#name\\?|[-–—.?]+";

    private static final String ANY_NULL = "(?i)^(" + NULL_WORDS + ")$";

    private static final String LIKE_NUMBER = "^[+−(-]?[^\\pL:/-]*\\d[^\\pL:/-]*([eE][+-]?\\d+)?-?$";
    private static final String CURRENCY_OR_PERCENT = "^[(-]?\\p{Sc}[^\\pL]+$|^[^\\pL]+[\\p{Sc}%]$";
    private static final String LIKE_TIME = "^\\d+[-/.]\\d+[-/.]\\d|^\\d+:\\d|^(\\d+[ -]\\pL+|\\pL+ \\d+,?)[ -]\\d{4}";
    private static final String UUID = "^\\{?[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\\}?$";

    private static final int MAX_OUTLIERS = 3;

    private final ColumnValues all;
    private final ColumnValues values;
    private final long count;
    private final DraftColumn asText;
    private final DraftColumn asOther;

    TextColumn(ColumnValues all) {
        this.all = all;
        this.values = all.notMatching(ANY_NULL + "|^$");
        this.count = values.count();
        List<String> words = all.matching(ANY_NULL).texts();
        Map<Boolean, List<String>> byCertainty = words.stream()
                .collect(Collectors.partitioningBy(word -> word.strip().matches(CERTAIN_NULL)));
        List<String> doubtful = byCertainty.getOrDefault(false, List.of());
        this.asOther = new DraftColumn(all.name(), SqlType.TEXT, words, null, null);
        this.asText = doubtful.isEmpty()
                ? asOther
                : new DraftColumn(
                        all.name(),
                        SqlType.TEXT,
                        byCertainty.getOrDefault(true, List.of()),
                        null,
                        Names.abridgeQuoted(doubtful)
                                + " is kept as a value. If it means none, list it under null_if.");
    }

    /** Drafts a text column of JSON or Parquet. Those have numbers and booleans, so only times and UUIDs are tried. */
    DraftColumn draftInTypedFormat() {
        DraftColumn plain = DraftColumn.of(all.name(), SqlType.TEXT);
        if (count == 0) {
            return plain;
        }
        // Such a format has a null of its own, so no word stands for one.
        Optional<DraftColumn> typed =
                asOther.nullWords().isEmpty() && !all.matching("^$").any() ? uuid().or(this::time) : Optional.empty();
        return typed.orElseGet(() -> isMostly(LIKE_NUMBER)
                ? plain.withComment("The file has text here. If these are quantities, give them a type.")
                : plain);
    }

    DraftColumn draft() {
        if (count == 0) {
            return asText.comment() == null ? asText.withComment("It has no values, so its type is unknown.") : asText;
        }
        // Numbers skip the other tests, because wide files are mostly numbers and each test is a query.
        if (all.shape().all("-?9+([.,]9+)?")) {
            return asNumber().orElse(asText);
        }
        return bool().or(this::uuid)
                .or(this::time)
                .or(this::amount)
                .or(this::number)
                .orElse(asText);
    }

    private Optional<DraftColumn> bool() {
        return whenAll("(?i)^(true|false)$", SqlType.BOOLEAN);
    }

    private Optional<DraftColumn> uuid() {
        return whenAll(UUID, SqlType.of(SqlType.Kind.UUID));
    }

    private Optional<DraftColumn> whenAll(String regex, SqlType type) {
        return values.notMatching(regex).any() ? Optional.empty() : Optional.of(asOther.withType(type));
    }

    private Optional<DraftColumn> time() {
        if (!isMostly(LIKE_TIME)) {
            return Optional.empty();
        }
        if (values.matching(":\\d\\d\\.\\d{6}0*[1-9]").any()) {
            return Optional.of(
                    asText.withComment("Times, kept as text: DuckDB would cut them to six digits of a second."));
        }
        List<SqlType.Kind> kinds = values.matching(":").any()
                ? List.of(SqlType.Kind.TIMESTAMP, SqlType.Kind.TIMESTAMPTZ, SqlType.Kind.TIME)
                : List.of(SqlType.Kind.DATE);
        try {
            return outcome(
                    kinds.stream()
                            .map(kind -> values.as(asOther.withType(SqlType.of(kind))))
                            .min(Comparator.comparing(TypeAttempt::rejected))
                            .orElseThrow(),
                    "Dates or times");
        } catch (SqlFailure e) {
            throw e;
        } catch (Failure ambiguity) {
            return Optional.of(
                    asText.withComment("Text until you give it a type and a format. " + ambiguity.getMessage()));
        }
    }

    private Optional<DraftColumn> amount() {
        return values.notMatching(CURRENCY_OR_PERCENT).any()
                ? Optional.empty()
                : Optional.of(asText.withComment(
                        "Text: a number cannot have a currency or percent sign. Strip it in a model."));
    }

    private Optional<DraftColumn> number() {
        return isMostly(LIKE_NUMBER) ? asNumber() : Optional.empty();
    }

    private Optional<DraftColumn> asNumber() {
        NumberColumn numbers = new NumberColumn(values, asOther);
        Optional<String> reason = numbers.reasonToStayText();
        if (reason.isPresent()) {
            return reason.map(asText::withComment);
        }
        TypeAttempt best = numbers.bestAttempt();
        if (!best.fits()) {
            return outcome(best, "Numbers");
        }
        return Optional.of(numbers.draft(best, asText));
    }

    private boolean isMostly(String regex) {
        return areFew(values.notMatching(regex).count());
    }

    private boolean areFew(long outliers) {
        return outliers == 0 || (outliers <= MAX_OUTLIERS && outliers * 2 < count);
    }

    private Optional<DraftColumn> outcome(TypeAttempt attempt, String what) {
        if (attempt.fits()) {
            return Optional.of(attempt.column());
        }
        return areFew(attempt.rejected())
                ? Optional.of(asText.withComment("%s, except for %s on line %d. With a type, such rows are rejected."
                        .formatted(
                                what,
                                attempt.rejected() == 1 ? "the value" : attempt.rejected() + " values, the first",
                                attempt.line())))
                : Optional.empty();
    }
}
