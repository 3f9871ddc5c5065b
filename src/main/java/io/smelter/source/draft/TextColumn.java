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

/** Finds the type of a column that was read as text. It stays text unless every value is kept by one reading only. */
final class TextColumn {

    /** What databases export for null. Among other text, no further word is safe: NA is Namibia. */
    private static final String SURE_NULL = "^(NULL|null|\\(null\\)|\\\\N)$";

    /** Among numbers or dates, these can only mean that there is none. */
    static final String NULL_WORDS = "\\(?null\\)?|\\\\N|#?n/a|na|n\\.a\\.|nan|nat|none|nil|[-–—.?]+";

    private static final String ANY_NULL = "(?i)^(" + NULL_WORDS + ")$";

    private static final String LIKE_NUMBER = "^[+−(-]?[^\\pL:/-]*\\d[^\\pL:/-]*([eE][+-]?\\d+)?-?$";
    private static final String WITH_SIGN = "^[(-]?\\p{Sc}[^\\pL]+$|^[^\\pL]+[\\p{Sc}%]$";
    private static final String LIKE_TIME = "^\\d+[-/.]\\d+[-/.]\\d|^\\d+:\\d|^(\\d+[ -]\\pL+|\\pL+ \\d+,?)[ -]\\d{4}";
    private static final String UUID = "^\\{?[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}\\}?$";

    private static final int MOST_STRAYS = 3;

    private final ColumnValues all;
    private final ColumnValues values;
    private final long count;
    private final DraftColumn asText;
    private final DraftColumn asOther;

    TextColumn(ColumnValues all) {
        this.all = all;
        this.values = all.lacking(ANY_NULL);
        this.count = values.count();
        List<String> words = all.matching(ANY_NULL).spellings();
        Map<Boolean, List<String>> byCertainty = words.stream()
                .collect(Collectors.partitioningBy(word -> word.strip().matches(SURE_NULL)));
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

    /** For a format in which text is a choice, and only times and UUIDs have no type of their own. */
    DraftColumn amongTypedValues() {
        DraftColumn plain = DraftColumn.of(all.name(), SqlType.TEXT);
        if (count == 0) {
            return plain;
        }
        // Such a format has a null of its own, so no word stands for one.
        Optional<DraftColumn> typed = asOther.nullWords().isEmpty() ? uuid().or(this::time) : Optional.empty();
        return typed.orElseGet(() -> isMostly(LIKE_NUMBER)
                ? plain.remarking("The file has text here. If these are quantities, give them a type.")
                : plain);
    }

    DraftColumn draft() {
        if (count == 0) {
            return asText.remark() == null ? asText.remarking("No values to tell its type by.") : asText;
        }
        // Wide files are mostly numbers, and each question is a query.
        if (all.shape().all("-?9+([.,]9+)?")) {
            return asNumber().orElse(asText);
        }
        return truth().or(this::uuid)
                .or(this::time)
                .or(this::amount)
                .or(this::number)
                .orElse(asText);
    }

    private Optional<DraftColumn> truth() {
        return whenAll("(?i)^(true|false)$", SqlType.BOOLEAN);
    }

    private Optional<DraftColumn> uuid() {
        return whenAll(UUID, SqlType.of(SqlType.Kind.UUID));
    }

    private Optional<DraftColumn> whenAll(String regex, SqlType type) {
        return values.lacking(regex).any() ? Optional.empty() : Optional.of(asOther.typed(type));
    }

    private Optional<DraftColumn> time() {
        if (!isMostly(LIKE_TIME)) {
            return Optional.empty();
        }
        if (values.matching(":\\d\\d\\.\\d{6}0*[1-9]").any()) {
            return Optional.of(
                    asText.remarking("Times, kept as text: DuckDB would cut them to six digits of a second."));
        }
        List<SqlType.Kind> kinds = values.matching(":").any()
                ? List.of(SqlType.Kind.TIMESTAMP, SqlType.Kind.TIMESTAMPTZ, SqlType.Kind.TIME)
                : List.of(SqlType.Kind.DATE);
        try {
            return outcome(
                    kinds.stream()
                            .map(kind -> values.as(asOther.typed(SqlType.of(kind))))
                            .min(Comparator.comparing(Trial::misfits))
                            .orElseThrow(),
                    "Dates or times");
        } catch (SqlFailure e) {
            throw e;
        } catch (Failure ambiguity) {
            return Optional.of(
                    asText.remarking("Text until you give it a type and a format. " + ambiguity.getMessage()));
        }
    }

    private Optional<DraftColumn> amount() {
        return values.lacking(WITH_SIGN).any()
                ? Optional.empty()
                : Optional.of(asText.remarking(
                        "Text: a number cannot have a currency or percent sign. Strip it in a model."));
    }

    private Optional<DraftColumn> number() {
        return isMostly(LIKE_NUMBER) ? asNumber() : Optional.empty();
    }

    private Optional<DraftColumn> asNumber() {
        Numbers numbers = new Numbers(values, asOther);
        Optional<String> doubt = numbers.whyNoQuantity();
        if (doubt.isPresent()) {
            return doubt.map(asText::remarking);
        }
        Trial best = numbers.bestReading();
        if (!best.fits()) {
            return outcome(best, "Numbers");
        }
        return Optional.of(numbers.draft(best, asText));
    }

    private boolean isMostly(String regex) {
        return areFew(values.lacking(regex).count());
    }

    private boolean areFew(long strays) {
        return strays == 0 || (strays <= MOST_STRAYS && strays * 2 < count);
    }

    private Optional<DraftColumn> outcome(Trial trial, String what) {
        if (trial.fits()) {
            return Optional.of(trial.column());
        }
        return areFew(trial.misfits())
                ? Optional.of(asText.remarking("%s, but for %s on line %d. With a type, such rows are rejected."
                        .formatted(
                                what,
                                trial.misfits() == 1 ? "the value" : trial.misfits() + " values, the first",
                                trial.line())))
                : Optional.empty();
    }
}
