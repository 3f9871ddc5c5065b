package io.smelter.load;

import static io.smelter.sql.Names.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.smelter.project.Lookup;
import io.smelter.project.Table;
import io.smelter.source.PlacedFailure;
import io.smelter.source.Trace;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Failure;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** One lookup's dimension, as the join that both new rows and stored ones use to find their member. */
final class LookupJoin {
    private final Lookup lookup;
    private final Table dimension;
    private final StoredTable stored;
    private final Landing landing;
    private final Dialect dialect;
    private final String alias;

    LookupJoin(Session session, Lookup lookup, Table dimension, Landing landing) {
        this.lookup = lookup;
        this.dimension = dimension;
        this.landing = landing;
        this.dialect = session.dialect();
        this.alias = Trace.PREFIX + "lookup" + landing.table().lookups().indexOf(lookup);
        this.stored = Lookups.isOfItself(landing.table(), lookup)
                ? new StoredTable(dimension.target(), false, landing.shape(), Set.of(), null)
                : session.catalog()
                        .table(dimension.target())
                        .filter(table -> table.column(surrogateKey()).isPresent()
                                && (!dimension.isVersioned()
                                        || table.column(Managed.VALID_FROM).isPresent()))
                        .orElseThrow(() -> failure(
                                dimension.name() + " has not been loaded yet. Load it first, or run with upstream."));
        lookup.match().forEach((theirs, ours) -> requireComparable(theirs(theirs), landing.column(ours)));
        if (lookup.asOf() != null && !landing.column(lookup.asOf()).type().hasDate()) {
            throw failure("'as_of' needs a date or a timestamp, and '" + lookup.asOf() + "' is "
                    + landing.column(lookup.asOf()).type() + ".");
        }
    }

    /** An engine would convert one side, and what did not convert would silently be unknown. */
    private void requireComparable(Column theirs, Column ours) {
        SqlType one = theirs.type();
        SqlType other = ours.type();
        if (!one.is(other.kind()) && !(one.isExactNumber() && other.isExactNumber())) {
            throw failure("'%s' is %s, but %s.%s is %s. Give the two the same type."
                    .formatted(ours.name(), other, dimension.name(), theirs.name(), one));
        }
    }

    private Column theirs(String name) {
        return stored.column(name)
                .orElseThrow(() -> failure(
                        dimension.name() + " has no column '" + name + "' yet. Load it first, or run with upstream."));
    }

    private Failure failure(String sentence) {
        return new PlacedFailure(lookup.dimension().place(), sentence);
    }

    Lookup lookup() {
        return lookup;
    }

    Table dimension() {
        return dimension;
    }

    private String surrogateKey() {
        return requireNonNull(dimension.dimension().surrogateKey());
    }

    /** The member's key, or null. */
    String key() {
        return alias + "_key";
    }

    /** The load that last changed the member; null if the dimension does not say. */
    String loadId() {
        return alias + "_load";
    }

    /** The members, under names that no column of the user's has. */
    String members() {
        List<String> columns = new ArrayList<>(List.of(quote(surrogateKey()) + " as " + key()));
        matched()
                .forEach(column -> columns.add(
                        column.quoted() + " as " + alias + "_match" + matched().indexOf(column)));
        columns.add((stored.column(Stamp.LOAD_ID).isPresent() ? Stamp.LOAD_ID : dialect.cast("null", SqlType.BIGINT))
                + " as " + loadId());
        String where = Managed.isRealMember(dimension);
        if (lookup.asOf() == null) {
            where += " and " + isLatest();
        } else {
            columns.add("%s as %s_from, %s as %2$s_to, case when %s then 1 else 0 end as %2$s_latest"
                    .formatted(Managed.VALID_FROM, alias, Managed.VALID_TO, isLatest()));
        }
        return "(select " + String.join(", ", columns) + " from "
                + stored.name().quoted() + " where " + where + ") " + alias;
    }

    private String isLatest() {
        return Managed.isLatest(
                dialect,
                dimension.isVersioned(),
                stored.column(Managed.IS_DELETED).isPresent());
    }

    private List<Column> matched() {
        return lookup.match().keySet().stream().map(this::theirs).toList();
    }

    /** A condition that the member is that of the row with this alias. At most one is. */
    String matches(String row) {
        List<String> conditions = new ArrayList<>();
        for (String ours : lookup.match().values()) {
            Column theirs = matched().get(conditions.size());
            SqlType type = theirs.type().widenedFor(landing.column(ours).type()).orElse(theirs.type());
            conditions.add(dialect.equal(alias + "_match" + conditions.size(), row + "." + quote(ours), type));
        }
        if (lookup.asOf() != null) {
            Column asOf = landing.column(lookup.asOf());
            conditions.add("((%1$s is null and %2$s_latest = 1) or (%3$s >= %2$s_from and %3$s < %2$s_to))"
                    .formatted(
                            row + "." + asOf.quoted(), alias, dialect.inUtc(row + "." + asOf.quoted(), asOf.type())));
        }
        return String.join(" and ", conditions);
    }

    /** The members that would multiply a row. Smelter never writes any, but the user may have. */
    Query ambiguous() {
        String known = matched().stream()
                .map(column -> column.quoted() + " is not null")
                .collect(joining(" and "));
        return Repeats.of(
                Query.of("select * from " + stored.name().quoted() + " where " + Managed.isRealMember(dimension)
                        + " and " + isLatest() + " and " + known),
                matched(),
                dialect);
    }
}
