package io.smelter.source.convert;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.source.Batch;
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

/** Gives a batch's values their types. A value that would not be kept exactly becomes null, and marks its row. */
final class Typing {
    private final Workspace workspace;
    private final Batch batch;
    private final List<ColumnConversion> wanted;
    private final Map<ColumnConversion, String> mapTargets;
    private final Map<String, SpellingMemory> memories;
    private final Dialect dialect;
    private final Parsing parsing;
    private final Map<ColumnConversion, Integer> positions = new HashMap<>();

    /** For the columns that need no more than a cast, what to cast. */
    private final Map<ColumnConversion, String> castable = new HashMap<>();

    /** Those of them whose cast cannot fail. DuckDB's readers parse such a column straight into its type. */
    private final Set<ColumnConversion> valid = new HashSet<>();

    Typing(Workspace workspace, Cleansing.Result cleaned, Map<String, SpellingMemory> memories) {
        this.memories = memories;
        this.workspace = workspace;
        this.batch = cleaned.batch();
        this.wanted = cleaned.wanted();
        this.mapTargets = cleaned.targets();
        this.dialect = batch.session().dialect();
        this.parsing = new Parsing(dialect, workspace.load().dialect());
        for (ColumnConversion column : wanted) {
            positions.put(column, positions.size());
            if (column.isRespelt() && !parsing.staysText(column.to().type())) {
                spelling(column).ifPresent(spelling -> noteProofs(column, spelling));
            }
        }
    }

    private void noteProofs(ColumnConversion column, FormatDetector spelling) {
        spelling.provenCastable().ifPresent(step -> {
            castable.put(column, step.apply(textOf(column)));
            spelling.noteProven();
            if (spelling.isProvenValid()) {
                valid.add(column);
            }
        });
    }

    Batch typed(Predicate<String> decisive, Map<String, String> record) {
        Map<ColumnConversion, List<UnaryOperator<String>>> respellings = respellings();
        RejectMarker faults = new RejectMarker(dialect);
        wanted.stream()
                .sorted(Comparator.comparing(
                        column -> !decisive.test(column.to().name())))
                .filter(column -> !column.reading().nullIfInvalid())
                .forEach(column -> addFaults(column, faults));
        wanted.forEach(column -> ValueConstraints.addFaults(column, alias("typed", column), dialect, faults));

        List<Column> columns = wanted.stream().map(ColumnConversion::to).toList();
        if (faults.isEmpty()) {
            String values =
                    selectList(this::targetOrValue, column -> column.to().quoted());
            return batch.map(query -> faults.mark(respelt(query, respellings), values, "null"), columns);
        }
        String values = selectList(this::targetOrValue, column -> alias("typed", column));
        String named = selectList(
                column -> alias("typed", column), column -> column.to().quoted());
        UnaryOperator<Query> typing = query -> respelt(query, respellings).select("t.*, " + values);
        UnaryOperator<Query> marking = query -> faults.mark(typing.apply(query), named, dialect.jsonObject(record));
        // A filter asks which value is at fault.
        Batch marked =
                wanted.stream().anyMatch(column -> decisive.test(column.to().name()))
                        ? batch.map(marking, columns)
                        : batch.map(query -> faults.flag(typing.apply(query), named), marking, columns);
        return marked.withDoubt(Batch.Doubt.FLAWS);
    }

    private String selectList(Function<ColumnConversion, String> value, Function<ColumnConversion, String> name) {
        return wanted.stream()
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
            return value(column);
        }
        TypedValue value = column.value(defaultText);
        boolean parsed = isParsed(column);
        String absent =
                (parsed || castable.containsKey(column)
                                ? Parsing.trimmed(textOf(column))
                                : column.from().quoted()) + " is null";
        String literal =
                parsed && parsing.staysText(value.type()) ? dialect.text(value.toString()) : dialect.literal(value);
        return "case when " + absent + " then " + literal + " else " + value(column) + " end";
    }

    private String value(ColumnConversion column) {
        SqlType type = column.to().type();
        if (castable.containsKey(column)) {
            return valid.contains(column)
                    ? dialect.cast(castable.get(column), type)
                    : dialect.tryCast(castable.get(column), here(column.to()));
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
        return extremes(column)
                .map(extremes -> "case when not (" + extremes.condition() + ") then " + converted + " end")
                .orElse(converted);
    }

    /** Within one family of types, with no text in between. */
    private String converted(ColumnConversion column) {
        SqlType type = column.to().type();
        String raw = column.from().quoted();
        if (column.from().hasTypeOf(column.to()) || type.is(SqlType.Kind.OTHER)) {
            return raw;
        }
        if (!needsFit(column)) {
            return dialect.cast(raw, type);
        }
        String cast = dialect.tryCast(raw, here(column.to()));
        return "case when " + dialect.fits(raw, column.from(), here(column.to())) + " then " + cast + " end";
    }

    private void addFaults(ColumnConversion column, RejectMarker faults) {
        SqlType type = column.to().type();
        String text = textOf(column);
        extremes(column)
                .ifPresent(
                        extremes -> faults.add(column.to().name(), extremes.condition(), extremes.complaint(), text));
        if (castable.containsKey(column)) {
            if (!valid.contains(column)) {
                addUnreadable(column, alias("typed", column) + " is null and " + text + " <> ''", faults);
            }
        } else if (isParsed(column)) {
            String failed = "case when " + alias("typed", column) + " is null then " + Parsing.trimmed(text)
                    + " is not null end";
            if (type.is(SqlType.Kind.TIMESTAMP) || type.is(SqlType.Kind.DATE)) {
                faults.add(
                        column.to().name(),
                        "case when " + failed + " then " + Parsing.hasOffset(Parsing.trimmed(text)) + " end",
                        "has an offset, which " + type + " would drop; use timestamptz",
                        text);
            }
            addUnreadable(column, failed, faults);
        } else if (needsFit(column)) {
            boolean isText = type.isText();
            faults.addDoesNotFit(
                    isText ? text : column.from().quoted(),
                    isText ? asText(column) : column.from(),
                    here(column.to()),
                    type.toString());
        }
    }

    private void addUnreadable(ColumnConversion column, String condition, RejectMarker faults) {
        String complaint =
                Parsing.complaint(column.to().type(), column.reading().format());
        faults.add(column.to().name(), condition, complaint, textOf(column));
    }

    private Optional<OutOfRangeValues> extremes(ColumnConversion column) {
        return batch.doubt() == Batch.Doubt.EXTREMES && !column.isRespelt()
                ? OutOfRangeValues.of(column.from())
                : Optional.empty();
    }

    private boolean isParsed(ColumnConversion column) {
        return column.isRespelt() && !column.to().type().isText() && !castable.containsKey(column);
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

    /** The column as the engine that holds the batch spells it. */
    private Column here(Column column) {
        return dialect.column(column.name(), column.type());
    }

    private String alias(String role, ColumnConversion column) {
        return Trace.PREFIX + role + positions.get(column);
    }

    /** Each step is a select of its own, so that it is computed once however often the next one names it. */
    private Query respelt(Query rows, Map<ColumnConversion, List<UnaryOperator<String>>> respellings) {
        if (respellings.isEmpty()) {
            return rows;
        }
        Query query = withTrimmedText(rows, respellings.keySet());
        int depth = respellings.values().stream().mapToInt(List::size).max().orElse(0);
        for (int level = 0; level < depth; level++) {
            List<String> replaced = new ArrayList<>();
            for (var entry : respellings.entrySet()) {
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

    /** Trimming costs more than parsing, so it is spared the values that have no need of it. */
    private String trimmedText(ColumnConversion column) {
        String text = textOf(column);
        return batch.shape(column.from().name()).all("[^ ?](.*[^ ?])?")
                ? "nullif(" + text + ", '')"
                : "case when %1$s between '!' and '~' and right(%1$s, 1) between '!' and '~' then %1$s else %2$s end"
                        .formatted(text, Parsing.trimmed(text));
    }

    private Map<ColumnConversion, List<UnaryOperator<String>>> respellings() {
        List<ColumnConversion> parsed = wanted.stream().filter(this::isParsed).toList();
        Map<String, FormatDetector> spellings = new LinkedHashMap<>();
        parsed.forEach(column ->
                spelling(column).ifPresent(spelling -> spellings.put(alias("text", column), spelling)));
        Map<String, List<UnaryOperator<String>>> steps = FormatDetector.decide(
                batch.session(), withTrimmedText(batch.rows().query(), parsed), spellings);
        Map<ColumnConversion, List<UnaryOperator<String>>> respellings = new LinkedHashMap<>();
        parsed.forEach(column -> respellings.put(column, steps.getOrDefault(alias("text", column), List.of())));
        return respellings;
    }

    private Optional<FormatDetector> spelling(ColumnConversion column) {
        SqlType type = column.to().type();
        String name = column.to().name();
        TextShape shape = batch.shape(column.from().name());
        SpellingMemory memory = requireNonNull(memories.get(name));
        if (type.isNumber()) {
            return Optional.of(
                    new NumberSpelling(name, type, column.reading().decimalMark(), shape, memory, workspace::warn));
        }
        if (!type.hasDate() && !type.hasTime()) {
            return Optional.empty();
        }
        String format = column.reading().format();
        if (format != null) {
            return Optional.of(new DateFormat(type, format, () -> cutDigits(column)));
        }
        return Optional.of(new DateSpelling(name, type, shape, memory, () -> {
            if (!parsing.staysText(type)) {
                cutDigits(column);
            }
        }));
    }

    private void cutDigits(ColumnConversion column) {
        if (column.to().type().hasTime()) {
            CutDigits.note(column, workspace);
            workspace.warnOfCutDigits(column.to().name());
        }
    }
}
