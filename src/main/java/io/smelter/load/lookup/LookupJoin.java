package io.smelter.load.lookup;

import static io.smelter.error.Message.safe;
import static java.util.Objects.requireNonNull;

import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.PlacedFailure;
import io.smelter.load.table.ColumnMapping;
import io.smelter.load.table.Conditions;
import io.smelter.load.table.KeyComparison;
import io.smelter.load.table.KeyIntegrityCheck;
import io.smelter.load.table.SystemColumns;
import io.smelter.project.Lookup;
import io.smelter.project.SourceTrait;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayList;
import java.util.List;

/** One lookup's dimension, as the join that both new rows and stored ones use to find their member. */
final class LookupJoin {
    private final Lookup lookup;
    private final Table dimension;
    private final StoredTable stored;
    private final ColumnMapping mapping;
    private final Dialect dialect;
    private final String alias;
    private final boolean flagsDeletes;

    /** @param sourced the dimension's columns that came from its source */
    LookupJoin(Session session, Lookup lookup, Table dimension, List<String> sourced, ColumnMapping mapping) {
        this.lookup = lookup;
        this.dimension = dimension;
        this.mapping = mapping;
        this.dialect = session.dialect();
        this.alias = Trace.PREFIX + "lookup" + mapping.table().lookups().indexOf(lookup);
        this.stored = mapping.table().isLookedUpBy(lookup)
                ? StoredTable.plain(dimension.target(), mapping.tableColumns())
                : session.catalog()
                        .table(dimension.target())
                        .filter(table -> table.column(surrogateKey()).isPresent()
                                && (!dimension.isVersioned()
                                        || table.column(SystemColumns.VALID_FROM)
                                                .isPresent()))
                        .orElseThrow(() -> failure(ErrorCode.UPSTREAM_NOT_LOADED.with(
                                "{} has not been loaded yet. Load it first, or run with upstream.", dimension.name())));
        // A flag that was selected from upstream is an attribute like any other, and is set in every version.
        this.flagsDeletes = stored.column(SystemColumns.IS_DELETED).isPresent()
                && !Names.contains(sourced, SystemColumns.IS_DELETED);
        lookup.match().forEach((theirs, ours) -> requireComparable(theirs(theirs), mapping.column(ours)));
        if (lookup.asOf() != null && !mapping.column(lookup.asOf()).type().hasDate()) {
            throw failure(ErrorCode.TYPE_MISMATCH.with(
                    "'as_of' needs a date or a timestamp, and '{}' is {}.",
                    safe(lookup.asOf()),
                    mapping.column(lookup.asOf()).type()));
        }
    }

    /** An engine would convert one side, and what did not convert would silently be unknown. */
    private void requireComparable(Column theirs, Column ours) {
        SqlType one = theirs.type();
        SqlType other = ours.type();
        if (!one.isComparableTo(other) && !matchesByDay(theirs, ours)) {
            throw failure(ErrorCode.TYPE_MISMATCH.with(
                    "'{}' is {}, but {}.{} is {}. Give the two the same type.",
                    safe(ours.name()),
                    other,
                    dimension.name(),
                    safe(theirs.name()),
                    one));
        }
    }

    /** Not a time with an offset, whose day depends on where one stands. */
    private boolean matchesByDay(Column theirs, Column ours) {
        return dimension.has(SourceTrait.KEYED_BY_DAY)
                && theirs.type().is(SqlType.Kind.DATE)
                && ours.type().is(SqlType.Kind.TIMESTAMP);
    }

    private Column theirs(String name) {
        return stored.column(name)
                .orElseThrow(() -> failure(ErrorCode.UPSTREAM_NOT_LOADED.with(
                        "{} has no column '{}' yet. Load it first, or run with upstream.",
                        dimension.name(),
                        safe(name))));
    }

    /** Places an error at the lookup's line in the definition. */
    Failure failure(CodedMessage error) {
        return new PlacedFailure(lookup.dimension().place(), error, null);
    }

    Lookup lookup() {
        return lookup;
    }

    Table dimension() {
        return dimension;
    }

    boolean isOfItself() {
        return mapping.table().isLookedUpBy(lookup);
    }

    /** Whether the stored rows have all that it takes to find their member again. */
    boolean readsStoredColumns() {
        return lookup.reads().stream()
                .allMatch(name -> Column.find(mapping.writtenColumns(), name).isPresent());
    }

    private String surrogateKey() {
        return requireNonNull(dimension.dimension().surrogateKey());
    }

    /** The member's key, or null. */
    String key() {
        return alias + "_key";
    }

    /** The members, under names that no column of the user's has. */
    String members() {
        return members(Conditions.ALWAYS);
    }

    /** Those that a later load than this one wrote; all, if the dimension does not say. */
    String membersChangedSince(long loadId) {
        return members(
                stored.column(StampColumns.LOAD_ID).isPresent()
                        ? StampColumns.LOAD_ID + " > " + loadId
                        : Conditions.ALWAYS);
    }

    private String members(String condition) {
        return versions(lookup.asOf() == null ? condition + " and " + isLatest() : condition);
    }

    private String isLatest() {
        return SystemColumns.isLatest(dialect, dimension.isVersioned(), flagsDeletes);
    }

    private String versions(String condition) {
        List<String> columns = new ArrayList<>(List.of(dialect.quote(surrogateKey()) + " as " + key()));
        List<Column> matched = matched();
        for (int i = 0; i < matched.size(); i++) {
            columns.add(matched.get(i).quoted() + " as " + alias + "_match" + i);
        }
        String where = SystemColumns.isRealMember(dimension, dialect) + " and " + condition;
        if (lookup.asOf() != null) {
            columns.add(SystemColumns.VALID_FROM + " as " + alias + "_from");
            columns.add(SystemColumns.VALID_TO + " as " + alias + "_to");
            columns.add(Conditions.asNumber(isLatest()) + " as " + alias + "_latest");
        }
        return "(select " + String.join(", ", columns) + " from " + dialect.quote(stored.name()) + " where " + where
                + ") " + alias;
    }

    private List<Column> matched() {
        return lookup.match().keySet().stream().map(this::theirs).toList();
    }

    /** This table's columns that it matches on. */
    List<Column> values() {
        return lookup.match().values().stream().map(mapping::column).toList();
    }

    /** A condition that the member is that of the row with this alias. At most one is. */
    String matches(String row) {
        String sameKey = hasKeyOf(row, dimension.dimension().isLoose());
        return lookup.asOf() == null
                ? sameKey
                : "%s and ((%s.%s is null and %s_latest = 1) or (%s))"
                        .formatted(sameKey, row, dialect.quote(lookup.asOf()), alias, holdsAtTimeOf(row));
    }

    /** A condition that some version has the row's values as its key, compared loosely or exactly. */
    String hasMember(String row, boolean loose) {
        return "exists (select 1 from " + versions(Conditions.ALWAYS) + " where " + hasKeyOf(row, loose) + ")";
    }

    /** A condition that this surrogate key is that of any version of the row's member. */
    String isMemberOf(String surrogateKey, String row) {
        return "exists (select 1 from %s where %s = %s and %s)"
                .formatted(
                        versions(Conditions.ALWAYS),
                        key(),
                        surrogateKey,
                        hasKeyOf(row, dimension.dimension().isLoose()));
    }

    /** Whether looking the same values up again may give a newer version, as it does where no time picks one. */
    boolean canDrift() {
        return dimension.isVersioned();
    }

    /** A condition that no time picks the version for the row with this alias. */
    String takesLatest(String row) {
        return lookup.asOf() == null ? Conditions.ALWAYS : row + "." + dialect.quote(lookup.asOf()) + " is null";
    }

    private String hasKeyOf(String row, boolean loose) {
        KeyComparison keys = new KeyComparison(dimension, dialect, loose);
        List<String> conditions = new ArrayList<>();
        for (Column ours : values()) {
            Column theirs = matched().get(conditions.size());
            String member = alias + "_match" + conditions.size();
            String value = row + "." + ours.quoted();
            SqlType type = theirs.type().widenedFor(ours.type()).orElse(theirs.type());
            conditions.add(
                    matchesByDay(theirs, ours)
                            ? member + " = cast(" + value + " as date)"
                            : keys.equal(theirs, member, value, type));
        }
        return String.join(" and ", conditions);
    }

    /** For an {@code as_of}: a condition that the version held at the row's time. */
    String holdsAtTimeOf(String row) {
        Column asOf = mapping.column(requireNonNull(lookup.asOf()));
        return "%1$s >= %2$s_from and %1$s < %2$s_to"
                .formatted(dialect.inUtc(row + "." + asOf.quoted(), asOf.type()), alias);
    }

    /**
     * Smelter never writes members that would multiply a row, but the user may have, and a dimension may have become
     * loose since its last load.
     */
    void requireOneMemberPerRow(Session session, boolean madeBySmelter) {
        KeyIntegrityCheck soundness =
                new KeyIntegrityCheck(session, dimension, matched(), flagsDeletes && dimension.isVersioned());
        if (!madeBySmelter) {
            soundness.findViolation().ifPresent(fault -> {
                throw failure(ErrorCode.AMBIGUOUS_LOOKUP.with(
                        "{} A row could match several members, or none. Correct them.", fault));
            });
        }
        soundness.requireNoCollision();
    }
}
