package io.smelter.load;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.project.Extract;
import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Range;
import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Sets each accepted row against what came before it, and names its {@link Action}. What came before is the stored row,
 * or, where each change in a batch makes a version, the key's previous row in the batch.
 */
final class Classifier {
    /** What came before: no row, a live one, or a deleted one. */
    static final String STATE = Trace.PREFIX + "state";

    static final int ABSENT = 0;
    static final int LIVE = 1;
    static final int DELETED = 2;
    /** The row's place among those of its key. */
    static final String SEQUENCE = Trace.PREFIX + "sequence";
    /** When the change takes effect. */
    static final String AT = Trace.PREFIX + "at";

    private static final String LATE = Trace.PREFIX + "late";
    /** The earliest time at which the stored history can still change. */
    private static final String FLOOR = Trace.PREFIX + "floor";

    private final Target target;
    private final Table table;
    private final Landing landing;
    private final Dialect dialect;
    private final Stamp stamp;
    private final List<Column> attributes;
    private final List<Column> ordering;

    Classifier(Target target, Landing landing, Stamp stamp, Range range) {
        this.target = target;
        this.table = target.table();
        this.landing = landing;
        this.dialect = target.dialect();
        this.stamp = stamp;
        this.attributes = landing.attributes();
        // A backfill of a source that logs its changes brings rows that later ones have replaced.
        String cursor = range instanceof Range.Between && table.extract() instanceof Extract.Cursor column
                ? column.column()
                : null;
        this.ordering = Stream.of(table.dimension().changedAt(), table.rules().latestBy(), cursor)
                .filter(Objects::nonNull)
                .flatMap(name -> Column.find(landing.written(), name).stream())
                .distinct()
                .toList();
    }

    List<Column> ordering() {
        return ordering;
    }

    List<Column> attributes(Scd... types) {
        return attributes.stream()
                .filter(column -> List.of(types).contains(table.scd(column.name())))
                .toList();
    }

    /** The name under which a row has the column's value before it; of a type 0 column, its first value. */
    String before(Column column) {
        return Trace.PREFIX + "before" + attributes.indexOf(column);
    }

    /** The name under which a row has the stored previous value of a type 3 column. */
    String storedPrevious(Column column) {
        return Trace.PREFIX + "previous" + attributes.indexOf(column);
    }

    /** The rows that call for anything, with their action. */
    Query changes(Query accepted) {
        Query rows = besideStored(accepted);
        rows = Precedence.keepsEveryChange(table)
                ? besidePredecessor(rows)
                : rows.select("t.*, 1 as " + SEQUENCE + ", " + time("1 = 1") + " as " + AT);
        List<String> kept =
                new ArrayList<>(List.of(Column.list(landing.written()), Trace.DELETED, STATE, SEQUENCE, AT));
        attributes(Scd.FIXED, Scd.WITH_PREVIOUS).forEach(column -> kept.add(before(column)));
        attributes(Scd.WITH_PREVIOUS).forEach(column -> kept.add(storedPrevious(column)));
        return rows.select(String.join(", ", kept) + ", " + action() + " as " + Action.COLUMN)
                .select("*", "where " + Action.COLUMN + " <> " + Action.NONE.sql());
    }

    private Query besideStored(Query accepted) {
        String absent = "d." + landing.key().get(0).quoted() + " is null";
        String deleted = target.flagsDeletes() ? "d." + Managed.IS_DELETED + " = " + dialect.truth(true) : "1 = 0";
        List<String> columns = new ArrayList<>();
        landing.written().forEach(column -> columns.add("t." + column.quoted()));
        columns.add("t." + Trace.DELETED);
        columns.add("case when %s then %d when %s then %d else %d end as %s"
                .formatted(absent, ABSENT, deleted, DELETED, LIVE, STATE));
        columns.add("case when not (%s) and (%s) then 1 else 0 end as %s"
                .formatted(Deletion.isTimeless("t." + Trace.DELETED), isOlder(0), LATE));
        columns.add((table.isVersioned()
                        ? "case when %s then %s when %s then d.%s else d.%s end"
                                .formatted(
                                        absent,
                                        dialect.literal(Managed.BEGINNING),
                                        deleted,
                                        Managed.VALID_TO,
                                        Managed.VALID_FROM)
                        : dialect.literal(Managed.BEGINNING))
                + " as " + FLOOR);
        for (Column column : attributes) {
            String first = table.scd(column.name()) == Scd.FIXED
                    ? "case when " + absent + " then t." + column.quoted() + " else d." + column.quoted() + " end"
                    : "d." + column.quoted();
            columns.add(first + " as " + before(column));
        }
        attributes(Scd.WITH_PREVIOUS)
                .forEach(column ->
                        columns.add("d." + quote(Managed.previous(column.name())) + " as " + storedPrevious(column)));
        columns.add(changedAt()
                        .map(at -> "case when " + dialect.differs("d." + at.quoted(), "t." + at.quoted(), at.type())
                                + " then 1 else 0 end")
                        .orElse("0")
                + " as _sm_later");
        return accepted.select(
                String.join(", ", columns),
                "left join (" + target.latestRows().sql() + ") d on " + landing.sameKey(dialect, "d", "t"));
    }

    /** By the ordering columns from this one on. */
    private String isOlder(int from) {
        if (from == ordering.size() || table.write() instanceof Write.Append) {
            return "1 = 0";
        }
        return "t.%1$s < d.%1$s or (t.%1$s is null and d.%1$s is not null) or (t.%1$s = d.%1$s and (%2$s))"
                .formatted(ordering.get(from).quoted(), isOlder(from + 1));
    }

    private Query besidePredecessor(Query rows) {
        String ofKey = "partition by " + Repeats.grouping(landing.key(), dialect) + ", " + LATE;
        String timeless = Deletion.isTimeless(Trace.DELETED);
        String order = " order by case when " + timeless + " then 1 else 0 end, "
                + changedAt().orElseThrow().quoted();
        String all = " over (" + ofKey + order + ")";
        String alike = " over (" + ofKey + ", case when " + Trace.DELETED + " is null then 0 else 1 end" + order + ")";
        List<String> columns =
                new ArrayList<>(List.of(Column.list(landing.written()), Trace.DELETED, LATE, FLOOR, "_sm_later"));
        columns.add("row_number()" + all + " as " + SEQUENCE);
        columns.add(
                "case when row_number()%s = 1 or (%s = %d and %s is null and row_number()%s = 1) then %2$s when lag(%4$s)%1$s is null then %d else %d end as %2$s"
                        .formatted(all, STATE, ABSENT, Trace.DELETED, alike, LIVE, DELETED));
        for (Column column : attributes) {
            columns.add((table.scd(column.name()) == Scd.FIXED
                            ? "first_value(" + before(column) + ")" + alike
                            : "case when row_number()%s = 1 then %s else lag(%s)%1$s end"
                                    .formatted(alike, before(column), column.quoted()))
                    + " as " + before(column));
        }
        attributes(Scd.WITH_PREVIOUS).forEach(column -> columns.add(storedPrevious(column)));
        // A delete with no time of its own comes after all its key's changes, even if their clock runs ahead.
        Query timed = rows.select("t.*, " + time("count(*) over (" + ofKey + ") = 1") + " as _sm_time");
        columns.add("case when " + timeless + " then max(_sm_time) over (" + ofKey + ") else _sm_time end as " + AT);
        return timed.select(String.join(", ", columns));
    }

    /** Never before the floor. A member that returns with the time that it had when it left returns now. */
    private String time(String isOnlyRow) {
        String now = stamp.time(dialect);
        String own = changedAt()
                .filter(at -> table.isVersioned())
                .map(at -> "case when " + Deletion.isTimeless(Trace.DELETED) + " then " + now + " else "
                        + dialect.inUtc(at.quoted(), timeType(at)) + " end")
                .orElse(now);
        return "case when %1$s >= %2$s then %1$s when %3$s = %4$d and %5$s and %6$s > %2$s then %6$s else %2$s end"
                .formatted(own, FLOOR, STATE, DELETED, isOnlyRow, now);
    }

    private static SqlType timeType(Column changedAt) {
        if (!changedAt.type().hasDate()) {
            throw new Failure("Versions start at 'changed_at', and '" + changedAt.name() + "' is " + changedAt.type()
                    + ". Declare it as a date or a timestamp.");
        }
        return changedAt.type();
    }

    Optional<Column> changedAt() {
        return Optional.ofNullable(table.dimension().changedAt()).map(landing::column);
    }

    private String action() {
        Map<String, Action> cases = new LinkedHashMap<>();
        cases.put(LATE + " = 1", Action.LATE);
        cases.put(Trace.DELETED + " is not null and " + STATE + " = " + LIVE, Action.DELETE);
        cases.put(Trace.DELETED + " is not null", Action.GONE);
        cases.put(STATE + " = " + ABSENT, Action.INSERT);
        if (table.write() instanceof Write.Merge) {
            String returns = STATE + " = " + DELETED;
            if (table.isVersioned()) {
                cases.put(returns, Action.VERSION);
                cases.put(
                        "(" + differ(Scd.VERSIONED) + ") and " + SEQUENCE + " = 1 and " + AT + " <= " + FLOOR,
                        Action.CORRECT);
                cases.put("(" + differ(Scd.VERSIONED) + ")", Action.VERSION);
            }
            cases.put(returns + " or " + differ(Scd.OVERWRITTEN, Scd.WITH_PREVIOUS), Action.UPDATE);
            cases.put("_sm_later = 1", Action.CONFIRM);
        }
        return cases.entrySet().stream()
                .map(entry ->
                        " when " + entry.getKey() + " then " + entry.getValue().sql())
                .collect(joining("", "case", " else " + Action.NONE.sql() + " end"));
    }

    private String differ(Scd... types) {
        return Stream.concat(
                        Stream.of("1 = 0"),
                        attributes(types).stream()
                                .map(column -> dialect.differs(before(column), column.quoted(), column.type())))
                .collect(joining(" or "));
    }
}
