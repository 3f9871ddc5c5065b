package io.smelter.load.check;

import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.load.table.Duplicates;
import io.smelter.load.table.SystemColumns;
import io.smelter.project.Check;
import io.smelter.project.Table;
import io.smelter.source.Bounds;
import io.smelter.source.SqlBinder;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Turns each built-in kind of check into a query for the rows that violate it. */
record CheckQueries(Session session, SqlBinder binder, Table table, Instant now) {
    private static final SqlType DOUBLE = SqlType.of(SqlType.Kind.DOUBLE);

    Query of(Check.Rule rule) {
        if (rule instanceof Check.Expect expect) {
            // A row for which the condition is null violates the check too.
            return Query.of(
                    rows().sql() + " and case when " + binder.condition(expect.condition()) + " then 0 else 1 end = 1");
        } else if (rule instanceof Check.Unique unique) {
            List<Column> columns = columns(rows(), unique.columns());
            return Duplicates.of(rows(), columns, session.dialect())
                    .select(
                            "*",
                            columns.stream()
                                    .map(column -> column.quoted() + " is not null")
                                    .collect(joining(" or ", "where ", "")));
        } else if (rule instanceof Check.References references) {
            return orphans(references);
        } else if (rule instanceof Check.RowCount range) {
            return rows().select(session.dialect().count() + " as row_count")
                    .select(
                            "*",
                            "where row_count < " + range.min()
                                    + (range.max() == null ? "" : " or row_count > " + range.max()));
        } else if (rule instanceof Check.Fresh fresh) {
            return stale(fresh);
        }
        return outliers((Check.Outliers) rule);
    }

    /** Gives the rows to check. The members -1 and -2 are left out, because Smelter generates them. */
    private Query rows() {
        return Query.of(
                "select * from " + session.dialect().quote(table.outputs().get(0)) + " where "
                        + SystemColumns.isRealMember(table, session.dialect()));
    }

    private Query orphans(Check.References check) {
        Dialect dialect = session.dialect();
        binder.describe(session, check.table());
        Query other = binder.query(check.table());
        List<Column> referenced = columns(other, check.match().keySet());
        List<Column> referencing = columns(rows(), check.match().values());
        List<String> notNull = new ArrayList<>();
        List<String> matches = new ArrayList<>();
        for (int i = 0; i < referencing.size(); i++) {
            Column one = referenced.get(i);
            Column own = referencing.get(i);
            if (!one.type().isComparableTo(own.type())) {
                throw new Failure(
                        ErrorCode.TYPE_MISMATCH,
                        "'{}' is {}, and the '{}' that it refers to is {}. Give the two the same type.",
                        safe(own.name()),
                        own.type(),
                        safe(one.name()),
                        one.type());
            }
            notNull.add("t." + own.quoted() + " is not null");
            matches.add(dialect.equal(
                    "r." + one.quoted(),
                    "t." + own.quoted(),
                    one.type().widenedFor(own.type()).orElse(one.type())));
        }
        Function<Query, Query> absentFrom = parents -> rows().select(
                        "*",
                        "where %s and not exists (select 1 from (%s) r where %s)"
                                .formatted(
                                        String.join(" and ", notNull), parents.sql(), String.join(" and ", matches)));
        Query inPlace = absentFrom.apply(other);
        // If a row's parent may be on another worker, each worker needs the values of all parents.
        return session.catalog()
                .cluster()
                .filter(cluster -> !cluster.canRun(inPlace))
                .map(cluster -> absentFrom.apply(cluster.gathered(other.select("distinct " + Column.list(referenced)))))
                .orElse(inPlace);
    }

    private Query stale(Check.Fresh check) {
        Column column = column(check.column(), SqlType::hasDate, "dates or timestamps");
        // A date stands for its whole day.
        TypedValue oldest =
                Bounds.present(column.type(), now.minus(check.within())).orElseThrow();
        // A row dated far in the future must not count as fresh. One day allows for any time zone.
        TypedValue horizon =
                Bounds.present(column.type(), now.plus(Duration.ofDays(1))).orElseThrow();
        return rows().select(
                        "max(" + column.quoted() + ") as latest",
                        "where " + column.quoted() + " <= " + session.dialect().literal(horizon))
                .select(
                        "*",
                        "where latest is null or latest < " + session.dialect().literal(oldest));
    }

    private Query outliers(Check.Outliers check) {
        Dialect dialect = session.dialect();
        String value = dialect.cast(
                column(check.column(), SqlType::isNumber, "numbers").quoted(), DOUBLE);
        Query spread = rows().select(
                        "avg(%1$s) as _sm_mean, %2$s as _sm_sigma, min(%1$s) as _sm_least, max(%1$s) as _sm_most"
                                .formatted(value, dialect.standardDeviation(value)));
        // If all values are equal, rounding alone would make them differ from their mean.
        return rows().select(
                        "t.*",
                        "cross join (%s) s where _sm_least < _sm_most and abs(%s - _sm_mean) > %s * _sm_sigma"
                                .formatted(spread.sql(), value, check.sigmas().toPlainString()));
    }

    private Column column(String name, Predicate<SqlType> suits, String needed) {
        Column column = columns(rows(), List.of(name)).get(0);
        if (!suits.test(column.type())) {
            throw new Failure(
                    ErrorCode.TYPE_MISMATCH,
                    "The check needs {}, and '{}' is {}. Declare its type.",
                    safe(needed),
                    safe(name),
                    column.type());
        }
        return column;
    }

    private List<Column> columns(Query of, Collection<String> names) {
        List<Column> all = session.catalog().describe(of);
        return names.stream()
                .map(name -> Column.find(all, name)
                        .orElseThrow(() -> new Failure(
                                ErrorCode.UNKNOWN_OBJECT,
                                "The table has no column '{}'.{}",
                                safe(name),
                                Names.hintFromData(name, Column.names(all)))))
                .toList();
    }
}
