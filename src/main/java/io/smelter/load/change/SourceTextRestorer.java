package io.smelter.load.change;

import static io.smelter.error.Message.safe;
import static io.smelter.load.change.TypeConverter.ROW;
import static io.smelter.sql.Names.fold;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.load.context.LoadContext;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.StoredRows;
import io.smelter.load.table.Target;
import io.smelter.project.StampColumns;
import io.smelter.project.WriteTrait;
import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives the source's spelling to values that were stored under another type and converted to text. The source's 007 was
 * stored as 7, and would otherwise pass for a new key or for a change.
 *
 * <p>A value is in doubt until its row changes. A key stays so, since a repair or another conversion stamps a row without
 * reading it, and a key that is taken for a new one repeats the row. The batch's values that differ from those are
 * read as the former type and spelt plainly again. Where that gives the stored text, the two are the same value, and the
 * stored row takes the batch's spelling. A key does so only in the load that converts it, and only if the batch has one
 * spelling of it. Otherwise 007 may just as well be a new key, and the load asks.
 */
public record SourceTextRestorer(LoadContext context, StoredRows stored) {
    private static final String PLAIN = Trace.PREFIX + "plain";
    private static final String STORED = Trace.PREFIX + "stored";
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
                .forEach(converted -> TypeConverter.run(context, stored.session(), recasting -> {
                    long rows = isKey(converted.column())
                            ? respellKey(recasting, converted, accepted)
                            : respellValue(recasting, converted, accepted);
                    if (rows > 0) {
                        target.noteRewrittenRows();
                    }
                }));
    }

    private long respellKey(TypeConverter recasting, Converted key, Query accepted) {
        Column column = key.column();
        String name = column.quoted();
        Query newKeys = accepted.select(name, "where not " + anyStoredRow(same("d." + name, "t." + name, column)));
        Optional<Query> spellings = withPlainSpelling(recasting, key, onePer(newKeys, List.of(column), name));
        if (spellings.isEmpty()) {
            return 0;
        }
        String isItsRow = same("d." + name, "t." + PLAIN, column);
        String pairs =
                recasting.workspace().materialise(spellings.get().select("*", "where " + anyStoredRow(isItsRow)));
        String hasRival = "exists (select 1 from %s o where o.%s = t.%2$s and o.%s <> t.%3$s)"
                        .formatted(pairs, PLAIN, ROW)
                + " or exists (select 1 from %s o where o.%s <> t.%2$s and o.%s = t.%3$s)".formatted(pairs, PLAIN, ROW)
                + " or exists (select 1 from (%s) o where %s)"
                        .formatted(accepted.body(), same("o." + name, "t." + PLAIN, column));
        String isUnsure = isConvertedNow(key) ? "(" + hasRival + ")" : Conditions.ALWAYS;
        refuseAny(key, Query.allOf(pairs).select(name, "where " + isUnsure));
        return update(column, Query.allOf(pairs).select("*", "where not (" + isUnsure + ")"), isItsRow);
    }

    private long respellValue(TypeConverter recasting, Converted value, Query accepted) {
        Column column = value.column();
        String name = column.quoted();
        List<Column> key = stored.mapping().key();
        String isItsRow = stored.sameKey() + " and " + isInDoubt(value);
        String keyNames = key.stream().map(part -> "t." + part.quoted()).collect(joining(", "));
        Query differing = accepted.select(
                keyNames + ", t." + name + ", d." + name + " as " + STORED,
                "join %s d on %s where d.%s is not null and t.%3$s is not null and %s"
                        .formatted(stored.target().quoted(), isItsRow, name, stored.differIn(List.of(column))));
        List<Column> keyAndStored =
                Stream.concat(key.stream(), Stream.of(column.named(STORED))).toList();
        return withPlainSpelling(recasting, value, differing)
                .map(rows -> rows.select("*", "where " + same("t." + STORED, "t." + PLAIN, column)))
                .map(rows -> onePer(rows, keyAndStored, Column.list(keyAndStored) + ", " + name))
                .map(rows -> update(column, rows, isItsRow + " and " + same("d." + name, "t." + STORED, column)))
                .orElse(0L);
    }

    /** The rows, numbered, beside each plain spelling that their value has as the former type. None, if there are no rows. */
    private Optional<Query> withPlainSpelling(TypeConverter recasting, Converted converted, Query rows) {
        String numbered = recasting.numbered(rows);
        if (!stored.session().exists(Query.allOf(numbered))) {
            return Optional.empty();
        }
        Column text = converted.column();
        SqlType type = converted.formerType();
        Column typed = stored.dialect().column(text.name(), type);
        // The definition no longer says which decimal mark the source has, so both are tried.
        List<String> readings = (type.isNumber() ? Stream.of(".", ",") : Stream.of("."))
                .flatMap(mark -> recasting.convert(numbered, text, typed, null, mark).stream())
                .flatMap(values -> recasting.convert(values, typed, text, null, ".").stream())
                .map(plain -> "select t.*, p.%s as %s from %s t join %s p on p.%s = t.%5$s where p.%1$s is not null"
                        .formatted(text.quoted(), PLAIN, numbered, plain, ROW))
                .toList();
        Optional<Query> spellings = readings.stream()
                .reduce((one, other) -> one + " union " + other)
                .map(Query::of);
        // A date that cannot be read may be in a format that the definition used to state.
        if ((type.hasDate() || type.hasTime()) && (isConvertedNow(converted) || spellings.isEmpty())) {
            String hasDigit =
                    Conditions.any(IntStream.range(0, 10).mapToObj(digit -> text.quoted() + " like '%" + digit + "%'"));
            String isUnread = spellings
                    .map(read -> ROW + " not in (" + read.select(ROW).sql() + ")")
                    .orElse(Conditions.ALWAYS);
            refuseAny(converted, Query.allOf(numbered).select(text.quoted(), "where " + hasDigit + " and " + isUnread));
        }
        return spellings;
    }

    private void refuseAny(Converted converted, Query values) {
        if (context.request().force()) {
            return;
        }
        Message remedy = isConvertedNow(converted)
                ? Message.of("declare the column as {} again, or rebuild the table", converted.formerType())
                : Message.of("give the stored rows that spelling, or rebuild the table");
        stored.session()
                .first(stored.dialect().first(1, "*", values.from()), row -> row.getString(1))
                .ifPresent(value -> {
                    throw new Failure(
                            ErrorCode.AMBIGUOUS_FORMAT,
                            "The column '{}' was stored as {}, so the source's '{}' may be a stored value in"
                                    + " another spelling. If it is a value of its own, start a new run with force."
                                    + " Otherwise {}.",
                            safe(converted.column().name()),
                            converted.formerType(),
                            value,
                            remedy);
                });
    }

    private long update(Column column, Query spellings, String condition) {
        return stored.session()
                .execute(stored.stamp()
                        .update(
                                stored.target(),
                                StoredRows.copyAssignments(List.of(column)),
                                spellings.from(),
                                condition));
    }

    /** One of the rows for each exact combination of these columns' values. */
    private Query onePer(Query rows, List<Column> columns, String selectList) {
        String partition = columns.stream()
                .flatMap(column -> stored.dialect().exact(column.quoted(), column.type()).stream())
                .collect(joining(", "));
        return rows.select("t.*, row_number() over (partition by " + partition + " order by (select null)) as " + RANK)
                .select(selectList, "where " + RANK + " = 1");
    }

    private String anyStoredRow(String condition) {
        return "exists (select 1 from " + stored.target().quoted() + " d where " + condition + ")";
    }

    private String isInDoubt(Converted converted) {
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
