package io.smelter.source.convert;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.source.Batch;
import io.smelter.source.InvalidValues;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Converts a batch's values to their target types, in SQL. A value that would not be kept exactly becomes null, and its
 * row is marked as rejected.
 *
 * <p>Each column takes one of four routes:
 *
 * <ol>
 *   <li>Text whose outlines prove that a cast is exact gets a direct cast.
 *   <li>Any other value that changes its family of types is trimmed as text, rewritten into the standard format by a
 *     {@link FormatDetector}, and parsed by {@link ParseSql}.
 *   <li>A value that becomes text is checked for its length.
 *   <li>A value that stays in its family, as from int to decimal, is cast if it fits.
 * </ol>
 *
 * <p>A map's result or the default then takes the value's place where it applies. Last, {@link RejectMarker} marks the
 * rows whose conversion failed or that break {@link ValueConstraints}.
 */
final class TypeConverter {
    private final Workspace workspace;
    private final Batch batch;
    private final List<ColumnConversion> conversions;
    private final Map<ColumnConversion, String> mapTargets;
    private final Map<String, FormatHistory> histories;
    private final Dialect dialect;
    private final ParseSql parsing;
    private final InvalidValues invalid;
    private final Map<ColumnConversion, Integer> positions = new HashMap<>();

    /** Holds the expression to cast, for each column that gets a direct cast. */
    private final Map<ColumnConversion, String> directCasts = new HashMap<>();

    /** Holds the columns whose direct cast cannot fail. DuckDB's readers parse these straight into their type. */
    private final Set<ColumnConversion> infallibleCasts = new HashSet<>();

    TypeConverter(Workspace workspace, Cleansing.Result cleaned, Map<String, FormatHistory> histories) {
        this.histories = histories;
        this.workspace = workspace;
        this.invalid = workspace.observations().invalidValues();
        this.batch = cleaned.batch();
        this.conversions = cleaned.conversions();
        this.mapTargets = cleaned.targets();
        this.dialect = batch.session().dialect();
        this.parsing = new ParseSql(dialect, workspace.load().dialect());
        for (ColumnConversion column : conversions) {
            positions.put(column, positions.size());
            if (column.goesThroughText() && !parsing.staysText(column.to().type())) {
                detector(column).ifPresent(detector -> planDirectCast(column, detector));
            }
        }
    }

    private void planDirectCast(ColumnConversion column, FormatDetector detector) {
        detector.directCast().ifPresent(step -> {
            directCasts.put(column, step.apply(textOf(column)));
            detector.recordProvenFormat();
            if (detector.castCannotFail()) {
                infallibleCasts.add(column);
            }
        });
    }

    Batch typed(Predicate<String> checkedFirst, Map<String, String> record) {
        Map<ColumnConversion, List<UnaryOperator<String>>> rewrites = rewrites();
        RejectMarker rejects = new RejectMarker(dialect);
        conversions.stream()
                .sorted(Comparator.comparing(
                        column -> !checkedFirst.test(column.to().name())))
                .filter(column -> !column.reading().nullIfInvalid())
                .forEach(column -> addRejections(column, rejects));
        conversions.forEach(column -> ValueConstraints.addRejections(column, alias("typed", column), dialect, rejects));

        List<Column> columns = conversions.stream().map(ColumnConversion::to).toList();
        if (rejects.isEmpty()) {
            String values =
                    selectList(this::targetOrValue, column -> column.to().quoted());
            return batch.map(query -> rejects.mark(rewritten(query, rewrites), values, "null"), columns);
        }
        String values = selectList(this::targetOrValue, column -> alias("typed", column));
        String named = selectList(
                column -> alias("typed", column), column -> column.to().quoted());
        UnaryOperator<Query> typing = query -> rewritten(query, rewrites).select("t.*, " + values);
        UnaryOperator<Query> marking = query -> rejects.mark(typing.apply(query), named, dialect.jsonObject(record));
        // A row filter needs to know which column is invalid, so the cheaper flag will not do for it.
        Batch marked = conversions.stream()
                        .anyMatch(column -> checkedFirst.test(column.to().name()))
                ? batch.map(marking, columns)
                : batch.map(query -> rejects.flag(typing.apply(query), named), marking, columns);
        return marked.withDoubt(Batch.Doubt.MALFORMED_ROWS);
    }

    private String selectList(Function<ColumnConversion, String> value, Function<ColumnConversion, String> name) {
        return conversions.stream()
                .map(column -> value.apply(column) + " as " + name.apply(column))
                .collect(joining(", "));
    }

    private String targetOrValue(ColumnConversion column) {
        String target = mapTargets.get(column);
        SqlType type = column.to().type();
        return target == null
                ? valueOrDefault(column)
                : "coalesce(" + (parsing.staysText(type) ? target : dialect.cast(target, type)) + ", "
                        + valueOrDefault(column) + ")";
    }

    private String valueOrDefault(ColumnConversion column) {
        String defaultText = column.reading().defaultText();
        if (defaultText == null) {
            return valueOrInvalid(column);
        }
        TypedValue value = column.value(defaultText);
        boolean parsed = isParsed(column);
        String absent =
                (parsed || directCasts.containsKey(column)
                                ? ParseSql.trimmed(textOf(column))
                                : column.from().quoted()) + " is null"
                        + invalid.text(column.from())
                                .map(text -> " and " + ParseSql.trimmed(text) + " is null")
                                .orElse("");
        String literal =
                parsed && parsing.staysText(value.type()) ? dialect.text(value.toString()) : dialect.literal(value);
        return "case when " + absent + " then " + literal + " else " + valueOrInvalid(column) + " end";
    }

    /** Gives the value, or else one that the source's type could not hold and that the declared type can. */
    private String valueOrInvalid(ColumnConversion column) {
        SqlType type = column.to().type();
        return invalid.text(column.from())
                .filter(text -> parsesInvalid(column))
                .map(text -> type.isText()
                        ? "case when " + dialect.fits(text, dialect.column(text, SqlType.TEXT), column.to()) + " then "
                                + text + " end"
                        : parsing.parsed(ParseSql.trimmed(text), type))
                .map(parsed -> "coalesce(" + value(column) + ", " + parsed + ")")
                .orElseGet(() -> value(column));
    }

    /** Says whether the declared type may hold invalid values. An invalid text is one that the warehouse cannot store. */
    private boolean parsesInvalid(ColumnConversion column) {
        SqlType type = column.to().type();
        return invalid.cameAsOtherThan(column.from(), type)
                && (type.isText() || type.isNumber() || type.is(SqlType.Kind.BOOLEAN));
    }

    private String value(ColumnConversion column) {
        return hasNul(column)
                .filter(condition -> column.reading().nullIfInvalid())
                .map(condition -> "case when not " + condition + " then " + convertedValue(column) + " end")
                .orElseGet(() -> convertedValue(column));
    }

    /** Gives a condition that the text has the character U+0000, if it is on its way to a warehouse that cannot keep that. */
    private Optional<String> hasNul(ColumnConversion column) {
        boolean applies = column.to().type().isText()
                && column.from().type().isText()
                && dialect.capabilities().keepsNul()
                && !workspace.load().dialect().capabilities().keepsNul();
        return applies ? Optional.of("contains(" + column.from().quoted() + ", chr(0))") : Optional.empty();
    }

    private String convertedValue(ColumnConversion column) {
        SqlType type = column.to().type();
        if (directCasts.containsKey(column)) {
            return infallibleCasts.contains(column)
                    ? dialect.cast(directCasts.get(column), type)
                    : dialect.tryCast(directCasts.get(column), asText(column), inBatchDialect(column.to()));
        }
        if (isParsed(column)) {
            Integer round = column.reading().round();
            return round == null
                    ? parsing.parsed(alias("text", column), type)
                    : parsing.rounded(alias("text", column), type, round);
        }
        if (type.isText()) {
            String text = textOf(column);
            return needsFit(column)
                    ? "case when " + dialect.fits(text, asText(column), column.to()) + " then " + text + " end"
                    : text;
        }
        String converted = converted(column);
        return outOfRange(column)
                .map(outOfRange -> "case when not (" + outOfRange.condition() + ") then " + converted + " end")
                .orElse(converted);
    }

    /** Casts within one family of types, without going through text. */
    private String converted(ColumnConversion column) {
        SqlType type = column.to().type();
        String raw = column.from().quoted();
        if (column.from().hasTypeOf(column.to()) || type.is(SqlType.Kind.OTHER)) {
            return raw;
        }
        if (!needsFit(column)) {
            return dialect.cast(raw, type);
        }
        String cast = dialect.tryCast(raw, column.from(), inBatchDialect(column.to()));
        return "case when " + dialect.fits(raw, column.from(), inBatchDialect(column.to())) + " then " + cast + " end";
    }

    private void addRejections(ColumnConversion column, RejectMarker rejects) {
        SqlType type = column.to().type();
        String text = textOf(column);
        invalid.byReason(column.from())
                .forEach((reason, value) -> rejects.add(
                        column.to().name(),
                        ParseSql.trimmed(value) + " is not null and " + alias("typed", column) + " is null",
                        !parsesInvalid(column)
                                ? reason
                                : type.isText() ? "does not fit " + type : ParseSql.reason(type, null),
                        value));
        hasNul(column)
                .ifPresent(condition -> rejects.add(
                        column.to().name(), condition, "has a NUL character, which the warehouse cannot store", text));
        outOfRange(column)
                .ifPresent(outOfRange ->
                        rejects.add(column.to().name(), outOfRange.condition(), outOfRange.reason(), text));
        if (directCasts.containsKey(column)) {
            if (!infallibleCasts.contains(column)) {
                addParseFailure(column, alias("typed", column) + " is null and " + text + " <> ''", rejects);
            }
        } else if (isParsed(column)) {
            String failed = "case when " + alias("typed", column) + " is null then " + ParseSql.trimmed(text)
                    + " is not null end";
            if (type.is(SqlType.Kind.TIMESTAMP) || type.is(SqlType.Kind.DATE)) {
                rejects.add(
                        column.to().name(),
                        "case when " + failed + " then " + ParseSql.hasOffset(ParseSql.trimmed(text)) + " end",
                        "has an offset, which " + type + " would drop; use timestamptz",
                        text);
            }
            addParseFailure(column, failed, rejects);
        } else if (needsFit(column)) {
            boolean isText = type.isText();
            rejects.addDoesNotFit(
                    isText ? text : column.from().quoted(),
                    isText ? asText(column) : column.from(),
                    inBatchDialect(column.to()),
                    type.toString());
        }
    }

    private void addParseFailure(ColumnConversion column, String condition, RejectMarker rejects) {
        String reason = ParseSql.reason(column.to().type(), column.reading().format());
        rejects.add(column.to().name(), condition, reason, textOf(column));
    }

    private Optional<OutOfRangeValues> outOfRange(ColumnConversion column) {
        return batch.doubt() == Batch.Doubt.OUT_OF_RANGE_VALUES && !column.goesThroughText()
                ? OutOfRangeValues.of(column.from())
                : Optional.empty();
    }

    private boolean isParsed(ColumnConversion column) {
        return column.goesThroughText() && !column.to().type().isText() && !directCasts.containsKey(column);
    }

    private boolean needsFit(ColumnConversion column) {
        SqlType to = column.to().type();
        TextShape shape = batch.shape(column.from().name());
        boolean isProvenShort = to.isText()
                ? column.from().type().isText() && shape.longest() <= to.size()
                : column.from().type().isInteger() && to.isExactNumber() && shape.staysWithin(to);
        return !to.is(SqlType.Kind.OTHER)
                && !isProvenShort
                && !to.holds(to.isText() ? asText(column).type() : column.from().type());
    }

    private String textOf(ColumnConversion column) {
        return column.from().type().isText()
                ? column.from().quoted()
                : dialect.asText(column.from().quoted(), column.from().type());
    }

    private Column asText(ColumnConversion column) {
        return column.from().type().isText()
                ? column.from()
                : dialect.column(column.from().name(), SqlType.TEXT);
    }

    /** Gives the column with the native type of the engine that holds the batch. */
    private Column inBatchDialect(Column column) {
        return dialect.column(column.name(), column.type());
    }

    private String alias(String role, ColumnConversion column) {
        return Trace.PREFIX + role + positions.get(column);
    }

    /**
     * Applies the rewrites. Each has a select of its own, so that it is computed once however often the next uses it.
     */
    private Query rewritten(Query rows, Map<ColumnConversion, List<UnaryOperator<String>>> rewrites) {
        if (rewrites.isEmpty()) {
            return rows;
        }
        Query query = withTrimmedText(rows, rewrites.keySet());
        int depth = rewrites.values().stream().mapToInt(List::size).max().orElse(0);
        for (int level = 0; level < depth; level++) {
            List<String> replaced = new ArrayList<>();
            for (var entry : rewrites.entrySet()) {
                String text = alias("text", entry.getKey());
                if (level < entry.getValue().size()) {
                    replaced.add(entry.getValue().get(level).apply(text) + " as " + text);
                }
            }
            query = query.select("* replace (" + String.join(", ", replaced) + ")");
        }
        return query;
    }

    private Query withTrimmedText(Query rows, Collection<ColumnConversion> columns) {
        return rows.select(columns.stream()
                .map(column -> trimmedText(column) + " as " + alias("text", column))
                .collect(joining(", ", "t.*, ", "")));
    }

    /** Trims only the values that need it, because trimming costs more than parsing. */
    private String trimmedText(ColumnConversion column) {
        String text = textOf(column);
        return batch.shape(column.from().name()).all("[^ ?](.*[^ ?])?")
                ? "nullif(" + text + ", '')"
                : "case when %1$s between '!' and '~' and right(%1$s, 1) between '!' and '~' then %1$s else %2$s end"
                        .formatted(text, ParseSql.trimmed(text));
    }

    private Map<ColumnConversion, List<UnaryOperator<String>>> rewrites() {
        List<ColumnConversion> parsed =
                conversions.stream().filter(this::isParsed).toList();
        Map<String, FormatDetector> detectors = new LinkedHashMap<>();
        parsed.forEach(column ->
                detector(column).ifPresent(detector -> detectors.put(alias("text", column), detector)));
        Map<String, List<UnaryOperator<String>>> steps = FormatDetector.detect(
                batch.session(), withTrimmedText(batch.rows().query(), parsed), detectors);
        Map<ColumnConversion, List<UnaryOperator<String>>> rewrites = new LinkedHashMap<>();
        parsed.forEach(column -> rewrites.put(column, steps.getOrDefault(alias("text", column), List.of())));
        return rewrites;
    }

    private Optional<FormatDetector> detector(ColumnConversion column) {
        SqlType type = column.to().type();
        String name = column.to().name();
        TextShape shape = batch.shape(column.from().name());
        FormatHistory history = requireNonNull(histories.get(name));
        if (type.isNumber()) {
            return Optional.of(new NumberFormatDetector(
                    name, type, column.reading().decimalMark(), shape, history, workspace::warn));
        }
        if (!type.hasDate() && !type.hasTime()) {
            return Optional.empty();
        }
        String format = column.reading().format();
        if (format != null) {
            return Optional.of(new DeclaredDateFormat(
                    name,
                    type,
                    format,
                    workspace.observations().hasRealDates(column.from().name()),
                    () -> cutDigits(column)));
        }
        return Optional.of(new DateFormatDetector(name, type, shape, history, () -> {
            if (!parsing.staysText(type)) {
                cutDigits(column);
            }
        }));
    }

    private void cutDigits(ColumnConversion column) {
        if (column.to().type().hasTime()) {
            TruncatedSeconds.note(column, workspace);
            workspace.warnOfCutDigits(column.to().name());
        }
    }
}
