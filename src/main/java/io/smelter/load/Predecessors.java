package io.smelter.load;

import static io.smelter.load.Conditions.asNumber;
import static io.smelter.load.Conditions.choice;
import static io.smelter.sql.Names.quote;

import io.smelter.project.Scd;
import io.smelter.project.Table;
import io.smelter.project.Write;
import io.smelter.source.Trace;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Query;
import java.util.ArrayList;
import java.util.List;

/**
 * Sets each accepted row beside what came before it: the stored row, or, where every change in a batch counts, its key's
 * previous row in the batch.
 */
final class Predecessors {
    /** What came before: no row, a live one, or a deleted one. */
    static final String STATE = Trace.PREFIX + "state";

    static final int ABSENT = 0;
    static final int LIVE = 1;
    static final int DELETED = 2;
    /** The row's place among those of its key. */
    static final String SEQUENCE = Trace.PREFIX + "sequence";
    /** When the change takes effect. */
    static final String AT = Trace.PREFIX + "at";
    /** The earliest time at which the stored history can still change. */
    static final String FLOOR = Trace.PREFIX + "floor";
    /** 1 if the row is older than the stored one. */
    static final String LATE = Trace.PREFIX + "late";
    /** 1 if its {@code changed_at} is not the stored one. */
    static final String RETIMED = Trace.PREFIX + "retimed";

    private static final String TIMELESS = Deletion.isTimeless(Trace.DELETED);

    private final StoredRows stored;
    private final Table table;
    private final Landing landing;
    private final Dialect dialect;
    private final Policies policies;

    Predecessors(StoredRows stored, Policies policies) {
        this.stored = stored;
        this.table = stored.target().table();
        this.landing = stored.landing();
        this.dialect = stored.dialect();
        this.policies = policies;
    }

    Query beside(Query accepted) {
        Query rows = besideStored(accepted);
        return Precedence.keepsEveryChange(table)
                ? besideEachOther(rows)
                : rows.select("t.*, 1 as " + SEQUENCE + ", " + takesEffect(Conditions.ALWAYS) + " as " + AT);
    }

    private Query besideStored(Query accepted) {
        String absent = "d." + landing.key().get(0).quoted() + " is null";
        String deleted = stored.target().flagsDeletes() ? stored.has(Managed.IS_DELETED) : Conditions.NEVER;
        String beginning = dialect.literal(Managed.BEGINNING);
        String floor = table.isVersioned()
                ? choice(absent, beginning, choice(deleted, "d." + Managed.VALID_TO, "d." + Managed.VALID_FROM))
                : beginning;
        String late =
                "not (" + Deletion.isTimeless("t." + Trace.DELETED) + ") and (" + isOlder(policies.ordering()) + ")";

        List<String> columns = new ArrayList<>();
        landing.written().forEach(column -> columns.add("t." + column.quoted()));
        columns.add("t." + Trace.DELETED);
        columns.add("case when %s then %d when %s then %d else %d end as %s"
                .formatted(absent, ABSENT, deleted, DELETED, LIVE, STATE));
        columns.add(floor + " as " + FLOOR);
        columns.add(asNumber(late) + " as " + LATE);
        columns.add(asNumber(stored.differIn(policies.changedAt().stream().toList())) + " as " + RETIMED);
        for (Column column : policies.attributes(Scd.FIXED)) {
            String first = choice(absent, mixable("t." + column.quoted(), column), "d." + column.quoted());
            columns.add(first + " as " + policies.before(column));
        }
        for (Column column : compared()) {
            columns.add("d." + column.quoted() + " as " + policies.before(column));
        }
        for (Column column : policies.attributes(Scd.WITH_PREVIOUS)) {
            columns.add("d." + quote(Managed.previous(column.name())) + " as " + policies.storedPrevious(column));
        }
        return accepted.select(
                String.join(", ", columns),
                "left join (" + stored.target().latestRows().sql() + ") d on " + landing.sameKey(dialect, "d", "t"));
    }

    private String isOlder(List<Column> ordering) {
        if (ordering.isEmpty() || table.write() instanceof Write.Append) {
            return Conditions.NEVER;
        }
        return "t.%1$s < d.%1$s or (t.%1$s is null and d.%1$s is not null) or (t.%1$s = d.%1$s and (%2$s))"
                .formatted(ordering.get(0).quoted(), isOlder(ordering.subList(1, ordering.size())));
    }

    private Query besideEachOther(Query rows) {
        // Late rows stand apart, so that none of them is another's predecessor.
        String ofKey = "partition by " + Repeats.grouping(landing.key(), dialect) + ", " + LATE;
        String inTime = " order by " + asNumber(TIMELESS) + ", "
                + policies.changedAt().orElseThrow().quoted();
        String amongAll = " over (" + ofKey + inTime + ")";
        // A delete's values mean nothing, so a row is compared with the last one that was no delete.
        String amongAlike = " over (" + ofKey + ", " + asNumber(Trace.DELETED + " is null") + inTime + ")";
        String isFirst = "row_number()" + amongAll + " = 1";
        String isFirstAlike = "row_number()" + amongAlike + " = 1";
        String followsOnlyIdleDeletes =
                STATE + " = " + ABSENT + " and " + Trace.DELETED + " is null and " + isFirstAlike;
        String time = Trace.PREFIX + "time";

        List<String> columns =
                new ArrayList<>(List.of(Column.list(landing.written()), Trace.DELETED, FLOOR, LATE, RETIMED));
        columns.add("row_number()" + amongAll + " as " + SEQUENCE);
        columns.add("case when %s or (%s) then %s when lag(%s)%s is null then %d else %d end as %3$s"
                .formatted(isFirst, followsOnlyIdleDeletes, STATE, Trace.DELETED, amongAll, LIVE, DELETED));
        // A delete with no time of its own comes after all its key's changes, even if their clock runs ahead.
        columns.add(choice(TIMELESS, "max(" + time + ") over (" + ofKey + ")", time) + " as " + AT);
        for (Column column : policies.attributes(Scd.FIXED)) {
            columns.add("first_value(%1$s)%2$s as %1$s".formatted(policies.before(column), amongAlike));
        }
        for (Column column : compared()) {
            String before = policies.before(column);
            columns.add(choice(isFirstAlike, mixable(before, column), "lag(" + column.quoted() + ")" + amongAlike)
                    + " as " + before);
        }
        policies.attributes(Scd.WITH_PREVIOUS).forEach(column -> columns.add(policies.storedPrevious(column)));
        // T-SQL allows no window inside another, so the time has a select of its own.
        Query timed = rows.select("t.*, " + takesEffect("count(*) over (" + ofKey + ") = 1") + " as " + time);
        return timed.select(String.join(", ", columns));
    }

    private List<Column> compared() {
        return policies.attributes(Scd.OVERWRITTEN, Scd.VERSIONED, Scd.WITH_PREVIOUS);
    }

    /** The batch's text and the table's may have different collations, which one case cannot choose between. */
    private String mixable(String value, Column column) {
        return dialect.inDefaultCollation(value, column.type());
    }

    /** Never before the floor. A member that returns with the time that it had when it left returns now. */
    private String takesEffect(String isOnlyRow) {
        String now = stored.stamp().time(dialect);
        String own = policies.changedAt()
                .filter(at -> table.isVersioned())
                .map(at -> choice(TIMELESS, now, asTimestamp(at)))
                .orElse(now);
        String returnsNow = STATE + " = " + DELETED + " and " + isOnlyRow + " and " + now + " > " + FLOOR;
        return choice(own + " >= " + FLOOR, own, choice(returnsNow, now, FLOOR));
    }

    private String asTimestamp(Column changedAt) {
        if (!changedAt.type().hasDate()) {
            throw new Failure("Versions start at 'changed_at', and '" + changedAt.name() + "' is " + changedAt.type()
                    + ". Declare it as a date or a timestamp.");
        }
        return dialect.inUtc(changedAt.quoted(), changedAt.type());
    }
}
