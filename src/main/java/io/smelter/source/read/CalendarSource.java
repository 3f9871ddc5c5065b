package io.smelter.source.read;

import static io.smelter.sql.Names.quote;
import static java.util.stream.Collectors.joining;

import io.smelter.project.Source;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Session;
import java.util.List;

/** The rows of a calendar. DuckDB makes them for every warehouse, so that weeks and names are the same on each. */
final class CalendarSource {
    private record Attribute(String name, SqlType type, String sql) {}

    private static final SqlType NAME = SqlType.text("Wednesday".length());
    private static final List<Attribute> ATTRIBUTES = List.of(
            new Attribute(Source.Calendar.DATE_KEY, SqlType.INT, "year(d) * 10000 + month(d) * 100 + day(d)"),
            new Attribute(Source.Calendar.DATE, SqlType.DATE, "d"),
            new Attribute("day", SqlType.INT, "day(d)"),
            new Attribute("day_name", NAME, "dayname(d)"),
            new Attribute("iso_week", SqlType.INT, "weekofyear(d)"),
            new Attribute("month", SqlType.INT, "month(d)"),
            new Attribute("month_name", NAME, "monthname(d)"),
            new Attribute("quarter", SqlType.INT, "quarter(d)"),
            new Attribute("year", SqlType.INT, "year(d)"),
            new Attribute("is_weekend", SqlType.BOOLEAN, "isodow(d) >= 6"));

    private CalendarSource() {}

    static Relation of(Source.Calendar calendar, Session duckDb) {
        Dialect dialect = duckDb.dialect();
        String select = ATTRIBUTES.stream()
                .map(part -> dialect.cast(part.sql(), part.type()) + " as " + quote(part.name()))
                .collect(joining(", "));
        return new Relation(
                duckDb,
                Query.of("select %s from generate_series(date '%s', date '%s', interval 1 day) days(d)"
                        .formatted(select, calendar.from(), calendar.to())),
                ATTRIBUTES.stream()
                        .map(part -> dialect.column(part.name(), part.type()))
                        .toList());
    }
}
