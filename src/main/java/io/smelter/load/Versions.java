package io.smelter.load;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.project.Scd;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Type 2: ends versions and starts new ones, so that those of a key never overlap. */
record Versions(
        Workspace workspace,
        Target target,
        Landing landing,
        Inserter inserter,
        Stamp stamp,
        Classifier classifier,
        Changes changes) {
    private static final String ENDS_AT = Trace.PREFIX + "ends_at";
    private static final String ENDS_DELETED = Trace.PREFIX + "ends_deleted";
    private static final String IS_FIRST = Trace.PREFIX + "is_first";
    private static final String IS_LAST = Trace.PREFIX + "is_last";

    void write() {
        Dialect dialect = target.dialect();
        Session session = workspace.load();
        String current = sameKey() + " and d." + Managed.IS_CURRENT + " = " + dialect.truth(true);
        if (changes.count(Action.LATE) > 0 && changes.severalPerKey()) {
            warnOfLateHistory();
        }
        if (changes.count(Action.CORRECT) > 0) {
            session.execute(stamp.update(
                    target,
                    Merge.copying(classifier.attributes(Scd.VERSIONED)),
                    changes.with(Action.CORRECT).from(),
                    current));
        }
        if (changes.returns() > 0) {
            session.execute(stamp.update(
                    target,
                    Map.of(Managed.IS_DELETED, dialect.truth(false)),
                    "",
                    "d." + Managed.IS_DELETED + " = " + dialect.truth(true) + " and exists (select 1 from "
                            + changes.with(Action.VERSION).from() + " where " + sameKey() + ")"));
        }
        if (changes.count(Action.VERSION, Action.DELETE) > 0) {
            String deleted = asBoolean(Action.isAny(Action.DELETE) + " and " + IS_LAST + " = 1");
            session.execute(stamp.update(
                    target,
                    closing(target, Classifier.AT, deleted),
                    boundaries().from(),
                    current + " and " + IS_FIRST + " = 1"));
        }
        if (changes.count(Action.INSERT, Action.VERSION) > 0) {
            inserter.insert(opened());
        }
        classifier
                .changedAt()
                .filter(at -> changes.count(Action.CONFIRM, Action.UPDATE, Action.CORRECT, Action.DELETE) > 0)
                .ifPresent(this::keepLatestTime);
    }

    /** What ends a version. */
    static Map<String, String> closing(Target target, String time, String isDeleted) {
        Map<String, String> assignments = new LinkedHashMap<>();
        assignments.put(Managed.VALID_TO, time);
        assignments.put(Managed.IS_CURRENT, target.dialect().truth(false));
        if (target.flagsDeletes()) {
            assignments.put(Managed.IS_DELETED, isDeleted);
        }
        return assignments;
    }

    /** The rows at which a version starts or ends, each with what follows it. */
    private Query boundaries() {
        String next = changes.inSequence();
        return changes.with(Action.INSERT, Action.VERSION, Action.DELETE)
                .select(String.join(
                        ", ",
                        "t.*",
                        "lead(" + Classifier.AT + ")" + next + " as " + ENDS_AT,
                        "case when lead(%s)%s = %s and lead(%1$s, 2)%2$s is null then 1 else 0 end as %s"
                                .formatted(Action.COLUMN, next, Action.DELETE.sql(), ENDS_DELETED),
                        "row_number()" + next + " as " + IS_FIRST,
                        "case when lead(" + Action.COLUMN + ")" + next + " is null then 1 else 0 end as " + IS_LAST));
    }

    private Relation opened() {
        Dialect dialect = target.dialect();
        Map<String, String> values = new LinkedHashMap<>();
        landing.written().forEach(column -> values.put(column.name(), column.quoted()));
        classifier.attributes(Scd.FIXED).forEach(column -> values.put(column.name(), classifier.before(column)));
        classifier
                .attributes(Scd.WITH_PREVIOUS)
                .forEach(column -> values.put(Managed.previous(column.name()), classifier.storedPrevious(column)));
        values.put(
                Managed.VALID_FROM,
                "case when " + Action.isAny(Action.INSERT) + " then " + dialect.literal(Managed.BEGINNING) + " else "
                        + Classifier.AT + " end");
        values.put(Managed.VALID_TO, "coalesce(" + ENDS_AT + ", " + dialect.literal(Managed.END) + ")");
        values.put(Managed.IS_CURRENT, asBoolean(IS_LAST + " = 1"));
        if (target.flagsDeletes()) {
            values.put(Managed.IS_DELETED, asBoolean(ENDS_DELETED + " = 1"));
        }
        Query versions = boundaries()
                .select(
                        values.entrySet().stream()
                                .map(value -> value.getValue() + " as " + quote(value.getKey()))
                                .collect(joining(", ")),
                        "where " + Action.isAny(Action.INSERT, Action.VERSION));
        return new Relation(
                workspace.load(),
                versions,
                values.keySet().stream()
                        .map(name -> Column.find(landing.shape(), name).orElseThrow())
                        .toList());
    }

    /** A version has the time of the last row that it stands for, however the rows were cut into batches. */
    private void keepLatestTime(Column changedAt) {
        Dialect dialect = target.dialect();
        String within = "(%1$s and %2$s = d.%4$s and not (%5$s)) or (not (%1$s) and %2$s >= d.%3$s and %2$s < d.%4$s)"
                .formatted(
                        Action.isAny(Action.DELETE),
                        Classifier.AT,
                        Managed.VALID_FROM,
                        Managed.VALID_TO,
                        Deletion.isTimeless(Trace.DELETED));
        String key =
                landing.key().stream().map(column -> "t." + column.quoted()).collect(joining(", "));
        Query latest = changes.with(Action.CONFIRM, Action.UPDATE, Action.CORRECT, Action.DELETE)
                .select(
                        key + ", d." + Managed.VALID_FROM + " as _sm_from, t." + changedAt.quoted(),
                        "join " + target.name().quoted() + " d on " + sameKey() + " and (" + within + ")")
                .select(
                        Column.list(landing.key()) + ", _sm_from, max(" + changedAt.quoted() + ") as "
                                + changedAt.quoted(),
                        "group by " + Repeats.grouping(landing.key(), dialect) + ", _sm_from");
        workspace
                .load()
                .execute(dialect.update(
                        target.name(),
                        Merge.copying(List.of(changedAt)),
                        latest.from(),
                        sameKey() + " and d." + Managed.VALID_FROM + " = _sm_from"));
    }

    /** Most late rows are old ones read again. One that the stored history contradicts is news, and is lost. */
    private void warnOfLateHistory() {
        Dialect dialect = target.dialect();
        Column changedAt = classifier.changedAt().orElseThrow();
        String time = dialect.inUtc("t." + changedAt.quoted(), changedAt.type());
        String agrees = classifier.attributes(Scd.VERSIONED).stream()
                .map(column -> " and not ("
                        + dialect.differs("d." + column.quoted(), "t." + column.quoted(), column.type()) + ")")
                .collect(joining());
        long lost = workspace
                .load()
                .count(changes.with(Action.LATE)
                        .select(
                                "*",
                                "where %s is null and not exists (select 1 from %s d where %s and %s >= d.%s and %4$s < d.%s%s)"
                                        .formatted(
                                                Trace.DELETED,
                                                target.name().quoted(),
                                                sameKey(),
                                                time,
                                                Managed.VALID_FROM,
                                                Managed.VALID_TO,
                                                agrees)));
        if (lost > 0) {
            workspace.warn(lost
                    + " of the superseded rows came after later changes of their key, and are not in the stored history."
                    + " A rebuild from a source that has all changes would put them in.");
        }
    }

    private String sameKey() {
        return landing.sameKey(target.dialect(), "d", "t") + " and " + Managed.isRealMember(target.table());
    }

    private String asBoolean(String condition) {
        return target.dialect().cast("case when " + condition + " then 1 else 0 end", SqlType.BOOLEAN);
    }
}
