package io.smelter.load.change;

import static io.smelter.error.Message.safe;
import static io.smelter.load.change.StoredValueConverter.ROW;
import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.context.LoadContext;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.Placement;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.Target;
import io.smelter.project.Distribution;
import io.smelter.project.StampColumns;
import io.smelter.project.WriteTrait;
import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Restores the source's text in a column that was converted to text from another type. The source's 007 was stored as
 * 7, and would otherwise look like a new key or a changed value.
 *
 * <ol>
 *   <li>The batch's values that differ from the stored text are normalised: parsed as the former type and formatted
 *       again.
 *   <li>If the normalised value equals the stored text, the two are one value, and the stored row takes the batch's
 *       text.
 *   <li>A key is rewritten only in the load that converts it, and only if the batch writes it in just one way.
 *       Otherwise 007 may really be a new key, so the load fails and asks.
 * </ol>
 *
 * <p>Other columns are checked only until their row next changes. Keys are checked at every load, since a repair or
 * another conversion stamps a row without reading it, and a key that is taken for a new one would duplicate the row.
 */
public record SourceTextRestorer(LoadContext context, StoredRows stored) {
    private static final String NORMALISED = Trace.PREFIX + "plain";
    private static final String STORED = Trace.PREFIX + "stored";
    private static final String TIME = Trace.PREFIX + "time";
    private static final String RANK = Trace.PREFIX + "rank";

    /** A text column, the type that it had, and the load that converted it. */
    private record Converted(Column column, SqlType formerType, long loadId) {}

    public void apply(Query accepted) {
        Target target = stored.target();
        boolean isMerge = target.table().has(WriteTrait.UPDATES_BY_KEY);
        stored.mapping().writtenColumns().stream()
                .filter(column -> isMerge || isKey(column))
                // Keys come first, since the other columns are compared by key.
                .sorted(Comparator.comparing(column -> !isKey(column)))
                .flatMap(column -> Stream.ofNullable(target.formerTypes().get(fold(column.name())))
                        .map(former -> new Converted(column, SqlType.parse(former.type()), former.loadId())))
                .forEach(converted -> StoredValueConverter.run(context, stored.session(), converter -> {
                    long rows = isKey(converted.column())
                            ? restoreKey(converter, converted, accepted)
                            : restoreValue(converter, converted, accepted);
                    if (rows > 0) {
                        target.noteRewrittenRows();
                    }
                }));
    }

    private long restoreKey(StoredValueConverter converter, Converted key, Query accepted) {
        Column column = key.column();
        String name = column.quoted();
        Placement placement = stored.target().placement();
        Query values = placement.gathered(accepted.select(name));
        Query newKeys = values.select(
                name, "where not " + anyStoredRow(values, column, same("d." + name, "t." + name, column)));
        Optional<Query> candidates =
                withNormalisedText(converter, key, onePer(newKeys, List.of(column), name, "(select null)"));
        if (candidates.isEmpty()) {
            return 0;
        }
        String isSameRow = same("d." + name, "t." + NORMALISED, column);
        String pairs = converter
                .workspace()
                .materialise(
                        candidates.get().select("*", "where " + anyStoredRow(candidates.get(), column, isSameRow)));
        String isAmbiguous =
                "exists (select 1 from %s o where o.%s = t.%2$s and o.%s <> t.%3$s)".formatted(pairs, NORMALISED, ROW)
                        + " or exists (select 1 from %s o where o.%s <> t.%2$s and o.%s = t.%3$s)"
                                .formatted(pairs, NORMALISED, ROW)
                        + " or exists (select 1 from (%s) o where %s)"
                                .formatted(values.body(), same("o." + name, "t." + NORMALISED, column));
        String mustAsk = isConvertedNow(key) ? "(" + isAmbiguous + ")" : Conditions.ALWAYS;
        failOnAny(key, Query.allOf(pairs).select(name, "where " + mustAsk));
        Query certain = Query.allOf(pairs).select("*", "where not (" + mustAsk + ")");
        if (!stored.session().exists(certain)) {
            return 0;
        }
        LongSupplier update = () -> update(converter, column, certain, isSameRow);
        return placement.isBy(column.name()) ? placement.whileLocal(update) : update.getAsLong();
    }

    private long restoreValue(StoredValueConverter converter, Converted value, Query accepted) {
        Column column = value.column();
        String name = column.quoted();
        List<Column> key = stored.mapping().key();
        String isSameRow = stored.sameKey() + " and " + isUnchangedSinceConversion(value);
        String keyNames = key.stream().map(part -> "t." + part.quoted()).collect(joining(", "));
        // Where a batch has several changes of a key, the stored row stands for the earliest.
        String changedAt = Optional.ofNullable(
                        stored.target().table().dimension().changedAt())
                .map(time -> "t." + stored.mapping().column(time).quoted())
                .orElse("0");
        Query differing = accepted.select(
                keyNames + ", t." + name + ", d." + name + " as " + STORED + ", " + changedAt + " as " + TIME,
                "join %s d on %s where d.%s is not null and t.%3$s is not null and %s"
                        .formatted(stored.target().quoted(), isSameRow, name, stored.differIn(List.of(column))));
        List<Column> keyAndStored =
                Stream.concat(key.stream(), Stream.of(column.named(STORED))).toList();
        return withNormalisedText(converter, value, differing)
                .map(rows -> rows.select("*", "where " + same("t." + STORED, "t." + NORMALISED, column)))
                .map(rows -> onePer(rows, keyAndStored, Column.list(keyAndStored) + ", " + name, TIME))
                .map(rows ->
                        update(converter, column, rows, isSameRow + " and " + same("d." + name, "t." + STORED, column)))
                .orElse(0L);
    }

    /**
     * Numbers the rows, and joins each to every normalised form of its value. The result is empty if there are no rows,
     * or if the values' format is ambiguous.
     */
    private Optional<Query> withNormalisedText(StoredValueConverter converter, Converted converted, Query rows) {
        String numbered = converter.numbered(rows);
        if (!stored.session().exists(Query.allOf(numbered))) {
            return Optional.empty();
        }
        Column text = converted.column();
        SqlType type = converted.formerType();
        Column typed = stored.dialect().column(text.name(), type);
        // The definition no longer says which decimal mark the source has, so both are tried.
        List<String> byDecimalMark = (type.isNumber() ? Stream.of(".", ",") : Stream.of("."))
                .flatMap(mark -> converter.convert(numbered, text, typed, null, mark).stream())
                .flatMap(values -> converter.convert(values, typed, text, null, ".").stream())
                .map(normalised ->
                        "select t.*, p.%s as %s from %s t join %s p on p.%s = t.%5$s where p.%1$s is not null"
                                .formatted(text.quoted(), NORMALISED, numbered, normalised, ROW))
                .toList();
        Optional<Query> candidates = byDecimalMark.stream()
                .reduce((one, other) -> one + " union " + other)
                .map(Query::of);
        // A date that cannot be read may be in a format that the definition used to state.
        if ((type.hasDate() || type.hasTime()) && (isConvertedNow(converted) || candidates.isEmpty())) {
            String hasDigit =
                    Conditions.any(IntStream.range(0, 10).mapToObj(digit -> text.quoted() + " like '%" + digit + "%'"));
            String isUnparsed = candidates
                    .map(read -> ROW + " not in (" + read.select(ROW).sql() + ")")
                    .orElse(Conditions.ALWAYS);
            failOnAny(
                    converted, Query.allOf(numbered).select(text.quoted(), "where " + hasDigit + " and " + isUnparsed));
        }
        return candidates;
    }

    /** Fails if there is any such value, unless the run has {@code force}. */
    private void failOnAny(Converted converted, Query values) {
        if (context.request().force()) {
            return;
        }
        Message remedy = isConvertedNow(converted)
                ? Message.of("declare the column as {} again, or rebuild the table", converted.formerType())
                : Message.of("update the stored rows to the source's text, or rebuild the table");
        stored.session()
                .first(stored.dialect().first(1, "*", values.from()), row -> row.getString(1))
                .ifPresent(value -> {
                    throw new Failure(
                            ErrorCode.AMBIGUOUS_FORMAT,
                            "The column '{}' was stored as {}, so the source's '{}' may be a stored value in"
                                    + " another format. If it is a different value, start a new run with force."
                                    + " Otherwise {}.",
                            safe(converted.column().name()),
                            converted.formerType(),
                            value,
                            remedy);
                });
    }

    private long update(StoredValueConverter converter, Column column, Query rows, String condition) {
        Query candidates = stored.target().placement().forUpdate(converter.workspace(), rows, Distribution.LOCAL);
        return stored.session()
                .execute(stored.stamp()
                        .update(
                                stored.target(),
                                StoredRows.copyAssignments(List.of(column)),
                                candidates.from(),
                                condition));
    }

    /** Keeps one row for each exact combination of these columns' values. */
    private Query onePer(Query rows, List<Column> columns, String selectList, String order) {
        String partition = columns.stream()
                .flatMap(column -> stored.dialect().exact(column.quoted(), column.type()).stream())
                .collect(joining(", "));
        return rows.select("t.*, row_number() over (partition by " + partition + " order by " + order + ") as " + RANK)
                .select(selectList, "where " + RANK + " = 1");
    }

    /** Gives a condition that one of the rows ({@code t}) matches a stored row ({@code d}) in this column. */
    private String anyStoredRow(Query rows, Column column, String condition) {
        Placement placement = stored.target().placement();
        String table = stored.target().quoted();
        if (placement.isSharded()) {
            String matching = "select distinct %s from %s d where exists (select 1 from %s where %s)"
                    .formatted(column.quoted(), table, rows.from(), condition);
            table = "(" + placement.gathered(Query.of(matching)).sql() + ")";
        }
        return "exists (select 1 from " + table + " d where " + condition + ")";
    }

    private String isUnchangedSinceConversion(Converted converted) {
        return "d." + StampColumns.LOAD_ID + " <= " + converted.loadId();
    }

    private boolean isConvertedNow(Converted converted) {
        return converted.loadId() == stored.stamp().loadId();
    }

    private String same(String one, String other, Column column) {
        return stored.dialect().equal(one, other, column.type());
    }

    private boolean isKey(Column column) {
        return stored.target().table().rules().isKey(column.name());
    }
}
