package io.smelter.load.table;

import static io.smelter.error.Message.safe;
import static io.smelter.load.table.Conditions.anyIsNull;
import static io.smelter.load.table.Conditions.asNumber;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.sql.Json;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.Optional;

/** Checks stored rows that Smelter may not have written, before a merge or a lookup relies on one row for each key and time. */
public record KeyIntegrityCheck(Session session, Table table, List<Column> key, boolean flagsDeletes) {

    /** Describes, in a sentence, the first thing that is wrong with the stored rows. */
    public Optional<Message> findViolation() {
        Dialect dialect = session.dialect();
        List<Column> validity = validity().columns(flagsDeletes);
        Query rows = members();
        String isLatest = validity().isLatest(flagsDeletes);

        Optional<Message> violation = validity.isEmpty()
                ? Optional.empty()
                : describeFirst(
                        "have a null in " + Column.names(validity),
                        rows.select(
                                "*",
                                "where "
                                        + Conditions.any(validity.stream()
                                                .map(column ->
                                                        dialect.quote(table.target(), column.name()) + " is null"))));
        violation = violation.or(() ->
                describeFirst("repeat the key", Duplicates.of(rows.select("*", "where " + isLatest), key, dialect)));
        return table.isVersioned()
                ? violation
                        .or(() -> describeFirst("have versions that overlap", overlapping(rows)))
                        .or(() -> describeFirst(
                                validity().names().isCurrent() == null
                                        ? "have a key whose last version neither ends on 9999-12-31 nor is marked as deleted"
                                        : "have a key whose last version is not marked as current or as deleted",
                                withoutLatest(rows, isLatest)))
                : violation;
    }

    /** Fails if {@code compare: loose} would merge two stored members, since facts may point at both. */
    public void requireNoCollision() {
        KeyComparison keys = KeyComparison.of(table, session.dialect());
        if (key.stream().noneMatch(keys::isLoose)) {
            return;
        }
        Query exactKeys = members().select(Column.list(key), "group by " + byKey());
        describeFirst("have keys that differ only in letter case or trailing spaces", keys.duplicates(exactKeys, key))
                .ifPresent(violation -> {
                    throw new Failure(
                            ErrorCode.REBUILD_NEEDED,
                            "{} They cannot become one member. Use compare: exact, or rebuild {} with its facts.",
                            violation,
                            table.name());
                });
    }

    private Query members() {
        return Query.of("select * from %s where %s and not %s"
                .formatted(
                        session.dialect().quote(table.target()),
                        SystemColumns.isRealMember(table, session.dialect()),
                        anyIsNull(key)));
    }

    private Query overlapping(Query rows) {
        String nextFrom = Trace.PREFIX + "next_from";
        return rows.select("t.*, lead(%1$s) over (partition by %2$s order by %1$s, %3$s) as %4$s"
                        .formatted(validity().from(), byKey(), validity().to(), nextFrom))
                .select("*", "where " + nextFrom + " < " + validity().to());
    }

    private Query withoutLatest(Query rows, String isLatest) {
        return rows.select(Column.list(key), "group by " + byKey() + " having max(" + asNumber(isLatest) + ") = 0");
    }

    private String byKey() {
        return Duplicates.grouping(key, session.dialect());
    }

    private Optional<Message> describeFirst(String violation, Query violations) {
        try (Rows found = session.stream(session.dialect().first(1, Column.list(key), violations.from()))) {
            return found.toMaps(1).stream()
                    .findFirst()
                    .map(row -> Message.of(
                            "The stored rows of {} {}{}.",
                            table.target(),
                            safe(violation),
                            table.rules().masks().isEmpty()
                                    ? Message.of(", as in {}", Json.write(row))
                                    : Message.EMPTY));
        }
    }

    private Validity validity() {
        return new Validity(table, session.dialect());
    }
}
