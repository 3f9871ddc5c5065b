package io.smelter.source;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Gives a batch's values their types. A value that would not be kept exactly becomes null, and marks its row. */
public final class Typing {
    private final Workspace workspace;
    private final Batch batch;
    private final List<Wanted> wanted;
    private final Dialect dialect;
    private final Parsing parsing;

    private Typing(Workspace workspace, Batch batch, List<Wanted> wanted) {
        this.workspace = workspace;
        this.batch = batch;
        this.wanted = wanted;
        this.dialect = batch.session().dialect();
        this.parsing = new Parsing(dialect, workspace.load().dialect());
    }

    /**
     * Types the batch.
     *
     * @param decisive the columns whose faults are to be found before any other's
     */
    public static Batch apply(Workspace workspace, Batch batch, List<Wanted> wanted, Predicate<String> decisive) {
        if (wanted.stream().noneMatch(Wanted::isRespelt) || batch.session() == workspace.intake()) {
            return new Typing(workspace, batch, wanted).typed(decisive);
        }
        Batch moved = Detour.toIntake(workspace, batch);
        List<Wanted> fromIntake = wanted.stream()
                .map(column -> new Wanted(
                        Column.find(moved.columns(), column.from().name()).orElseThrow(),
                        column.to(),
                        column.need(),
                        column.rule()))
                .toList();
        return new Typing(workspace, moved, fromIntake).typed(decisive);
    }

    private Batch typed(Predicate<String> decisive) {
        Map<Wanted, List<UnaryOperator<String>>> respellings = respellings();
        Faults faults = new Faults(dialect);
        wanted.stream()
                .sorted(Comparator.comparing(
                        column -> !decisive.test(column.to().name())))
                .forEach(column -> addFaults(column, faults));
        for (Wanted column : wanted) {
            if (column.need() != Wanted.Need.OPTIONAL) {
                String unlessDeleted = column.need() == Wanted.Need.KEY ? "" : " and " + Trace.DELETED + " is null";
                faults.add(
                        column.to().name(), alias("typed", column) + " is null" + unlessDeleted, "is missing", "null");
            }
        }

        String values = wanted.stream()
                .map(column -> value(column) + " as " + alias("typed", column))
                .collect(joining(", "));
        String named = wanted.stream()
                .map(column -> alias("typed", column) + " as " + column.to().quoted())
                .collect(joining(", "));
        Map<String, String> record = new LinkedHashMap<>();
        batch.columns().forEach(column -> record.put(column.name(), column.quoted()));
        return batch.map(
                query -> faults.mark(
                        respelt(query, respellings).select("t.*, " + values), named, dialect.jsonObject(record)),
                wanted.stream().map(Wanted::to).toList());
    }

    private String value(Wanted column) {
        SqlType type = column.to().type();
        String raw = column.from().quoted();
        if (isParsed(column)) {
            return parsing.parsed(alias("text", column), type);
        }
        if (type.isText()) {
            String text = textOf(column);
            return needsFit(column)
                    ? "case when " + dialect.fits(text, asText(column), column.to()) + " then " + text + " end"
                    : text;
        }
        if (column.from().hasTypeOf(column.to()) || type.is(SqlType.Kind.OTHER)) {
            return raw;
        }
        return needsFit(column) ? dialect.tryCast(raw, here(column.to())) : dialect.cast(raw, type);
    }

    private void addFaults(Wanted column, Faults faults) {
        SqlType type = column.to().type();
        String text = textOf(column);
        if (isProvenWhole(column) || isParsed(column)) {
            String failed = "case when " + alias("typed", column) + " is null then " + Parsing.trimmed(text)
                    + " is not null end";
            if (type.is(SqlType.Kind.TIMESTAMP) || type.is(SqlType.Kind.DATE)) {
                faults.add(
                        column.to().name(),
                        "case when " + failed + " then " + Parsing.hasOffset(Parsing.trimmed(text)) + " end",
                        "has an offset, which " + type + " would drop; use timestamptz",
                        text);
            }
            faults.add(column.to().name(), failed, Parsing.complaint(type, column.format()), text);
        } else if (needsFit(column)) {
            boolean isText = type.isText();
            faults.addMisfit(
                    isText ? text : column.from().quoted(),
                    isText ? asText(column) : column.from(),
                    here(column.to()),
                    type.toString());
        }
    }

    /** Digits and minus signs alone cannot be cast to anything but the number that they spell. */
    private boolean isProvenWhole(Wanted column) {
        return column.isRespelt()
                && column.to().type().isExactNumber()
                && batch.shape(column.from().name()).is(TextShape.Trait.DIGITS);
    }

    private boolean isParsed(Wanted column) {
        return column.isRespelt() && !column.to().type().isText() && !isProvenWhole(column);
    }

    private boolean needsFit(Wanted column) {
        SqlType to = column.to().type();
        return !to.is(SqlType.Kind.OTHER)
                && !to.holds(to.isText() ? asText(column).type() : column.from().type());
    }

    private String textOf(Wanted column) {
        return column.from().type().isText()
                ? column.from().quoted()
                : dialect.asText(column.from().quoted(), column.from().type());
    }

    private Column asText(Wanted column) {
        return column.from().type().isText()
                ? column.from()
                : dialect.column(column.from().name(), SqlType.TEXT);
    }

    /** The column as the engine that holds the batch spells it. */
    private Column here(Column column) {
        return dialect.column(column.name(), column.type());
    }

    private String alias(String role, Wanted column) {
        return Trace.PREFIX + role + wanted.indexOf(column);
    }

    /** Each step is a select of its own, so that it is computed once however often the next one names it. */
    private Query respelt(Query rows, Map<Wanted, List<UnaryOperator<String>>> respellings) {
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

    private Query withTrimmedText(Query rows, Collection<Wanted> columns) {
        return rows.select(columns.stream()
                .map(column -> Parsing.trimmed(textOf(column)) + " as " + alias("text", column))
                .collect(joining(", ", "t.*, ", "")));
    }

    private Map<Wanted, List<UnaryOperator<String>>> respellings() {
        List<Wanted> parsed = wanted.stream().filter(this::isParsed).toList();
        Map<String, Spelling> spellings = new LinkedHashMap<>();
        parsed.forEach(column ->
                spelling(column).ifPresent(spelling -> spellings.put(alias("text", column), spelling)));
        Map<String, List<UnaryOperator<String>>> steps =
                Spelling.decide(batch.session(), withTrimmedText(batch.rows().query(), parsed), spellings);
        Map<Wanted, List<UnaryOperator<String>>> respellings = new LinkedHashMap<>();
        parsed.forEach(column -> respellings.put(column, steps.getOrDefault(alias("text", column), List.of())));
        return respellings;
    }

    private Optional<Spelling> spelling(Wanted column) {
        SqlType type = column.to().type();
        String name = column.to().name();
        TextShape shape = batch.shape(column.from().name());
        if (type.isNumber()) {
            return Optional.of(new NumberSpelling(
                    name, type, column.rule() == null ? null : column.rule().decimalMark(), shape, workspace::warn));
        }
        if (!type.hasDate() && !type.hasTime()) {
            return Optional.empty();
        }
        String format = column.format();
        if (format != null) {
            return Optional.of(new DateFormat(type, format));
        }
        return Optional.of(new DateSpelling(name, shape, () -> {
            if (type.hasTime() && !parsing.staysText(type)) {
                workspace.warnOfCutDigits(name);
            }
        }));
    }
}
