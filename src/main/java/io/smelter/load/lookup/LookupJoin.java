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
import io.smelter.load.table.Placement;
import io.smelter.load.table.SystemColumns;
import io.smelter.load.table.Validity;
import io.smelter.project.Lookup;
import io.smelter.project.SourceTrait;
import io.smelter.project.StampColumns;
import io.smelter.project.Table;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.sql.Names;
import io.smelter.sql.SqlType;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the SQL that joins a row to its member in one lookup's dimension. New rows and repairs share it.
 *
 * <p>The dimension becomes a subquery whose columns have reserved names. It leaves out members -1 and -2 and, without
 * {@code as_of}, all but each key's latest version. A row matches on the dimension's key, exactly or loosely. With
 * {@code as_of}, the version must also be valid at the row's time, or be the latest if that time is null. At most one
 * member matches, so the join never adds a row.
 */
final class LookupJoin {
    private final Lookup lookup;
    private final Table dimension;
    private final StoredTable stored;
    private final ColumnMapping mapping;
    private final Dialect dialect;
    private final String alias;
    private final boolean flagsDeletes;
    private String table;

    /** @param sourceColumns the dimension's columns that came from its source */
    LookupJoin(Session session, Lookup lookup, Table dimension, List<String> sourceColumns, ColumnMapping mapping) {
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
                                        || table.column(dimension
                                                        .dimension()
                                                        .validity()
                                                        .validFrom())
                                                .isPresent()))
                        .orElseThrow(() -> failure(ErrorCode.UPSTREAM_NOT_LOADED.with(
                                "{} has not been loaded yet. Load it first, or run with upstream.", dimension.name())));
        // A flag that was selected from upstream is an attribute like any other, and is set in every version.
        this.flagsDeletes =
                stored.column(dimension.dimension().validity().isDeleted()).isPresent()
                        && !Names.contains(
                                sourceColumns, dimension.dimension().validity().isDeleted());
        this.table = dialect.quote(stored.name());
        lookup.match()
                .forEach((dimensionColumn, rowColumn) ->
                        requireComparable(dimensionColumn(dimensionColumn), mapping.column(rowColumn)));
        if (lookup.asOf() != null && !mapping.column(lookup.asOf()).type().hasDate()) {
            throw failure(ErrorCode.TYPE_MISMATCH.with(
                    "'as_of' needs a date or a timestamp, and '{}' is {}.",
                    safe(lookup.asOf()),
                    mapping.column(lookup.asOf()).type()));
        }
    }

    /** Refuses columns of unlike types. An engine would convert one side, and what failed would silently get -1. */
    private void requireComparable(Column dimensionColumn, Column rowColumn) {
        SqlType one = dimensionColumn.type();
        SqlType other = rowColumn.type();
        if (!one.isComparableTo(other) && !matchesByDay(dimensionColumn, rowColumn)) {
            throw failure(ErrorCode.TYPE_MISMATCH.with(
                    "'{}' is {}, but {}.{} is {}. Give the two the same type.",
                    safe(rowColumn.name()),
                    other,
                    dimension.name(),
                    safe(dimensionColumn.name()),
                    one));
        }
    }

    /**
     * Says whether a timestamp is matched to its calendar day. A timestamptz is not, since its day depends on the zone.
     */
    private boolean matchesByDay(Column dimensionColumn, Column rowColumn) {
        return dimension.has(SourceTrait.KEYED_BY_DAY)
                && dimensionColumn.type().is(SqlType.Kind.DATE)
                && rowColumn.type().is(SqlType.Kind.TIMESTAMP);
    }

    private Column dimensionColumn(String name) {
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

    /** Reads the members from a copy from now on, if an update of the looking-up table cannot read them where they are. */
    void prepareForUpdate(Workspace workspace, Placement placement) {
        Query all = Query.allOf(table);
        Query readable = placement.forUpdate(workspace, all, placement.of(stored.name()));
        table = readable.equals(all) ? table : readable.from();
    }

    Lookup lookup() {
        return lookup;
    }

    Table dimension() {
        return dimension;
    }

    boolean isSelfLookup() {
        return mapping.table().isLookedUpBy(lookup);
    }

    /** Says whether the table stores all the columns that are needed to find a row's member again. */
    boolean readsStoredColumns() {
        return lookup.reads().stream()
                .allMatch(name -> Column.find(mapping.writtenColumns(), name).isPresent());
    }

    private String surrogateKey() {
        return requireNonNull(dimension.dimension().surrogateKey());
    }

    /** Gives the column of the member's surrogate key, which is null where a left join found no member. */
    String key() {
        return alias + "_key";
    }

    /** Gives the subquery of members, with column names that cannot clash with the user's. */
    String members() {
        return members(Conditions.ALWAYS);
    }

    /** Gives the members that were written after this load, or all of them if the dimension has no {@code _load_id}. */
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
        return validity().isLatest(flagsDeletes);
    }

    private String versions(String condition) {
        List<String> columns = new ArrayList<>(List.of(dialect.quote(stored.name(), surrogateKey()) + " as " + key()));
        List<Column> matched = matched();
        for (int i = 0; i < matched.size(); i++) {
            columns.add(matched.get(i).quoted() + " as " + alias + "_match" + i);
        }
        String where = SystemColumns.isRealMember(dimension, dialect) + " and " + condition;
        if (lookup.asOf() != null) {
            columns.add(validity().from() + " as " + alias + "_from");
            columns.add(validity().to() + " as " + alias + "_to");
            columns.add(Conditions.asNumber(isLatest()) + " as " + alias + "_latest");
        }
        return "(select " + String.join(", ", columns) + " from " + table + " where " + where + ") " + alias;
    }

    private List<Column> matched() {
        return lookup.match().keySet().stream().map(this::dimensionColumn).toList();
    }

    /** Gives the looking-up table's side of the match. */
    List<Column> values() {
        return lookup.match().values().stream().map(mapping::column).toList();
    }

    /** Gives a condition that the member belongs to the row with this alias. At most one does. */
    String matches(String row) {
        String sameKey = hasKeyOf(row, dimension.dimension().isLoose());
        return lookup.asOf() == null
                ? sameKey
                : "%s and ((%s.%s is null and %s_latest = 1) or (%s))"
                        .formatted(sameKey, row, mapping.column(lookup.asOf()).quoted(), alias, isValidAtTimeOf(row));
    }

    /** Gives a condition that some version has the row's values as its key, compared loosely or exactly. */
    String hasMember(String row, boolean loose) {
        return "exists (select 1 from " + versions(Conditions.ALWAYS) + " where " + hasKeyOf(row, loose) + ")";
    }

    /** Gives a condition that the surrogate key belongs to some version of the row's member. */
    String isMemberOf(String surrogateKey, String row) {
        return "exists (select 1 from %s where %s = %s and %s)"
                .formatted(
                        versions(Conditions.ALWAYS),
                        key(),
                        surrogateKey,
                        hasKeyOf(row, dimension.dimension().isLoose()));
    }

    /** Says whether looking the same values up again may give a newer version of the member. */
    boolean hasVersions() {
        return dimension.isVersioned();
    }

    /** Gives a condition that the row with this alias has no {@code as_of} time, and so takes the latest version. */
    String takesLatest(String row) {
        return lookup.asOf() == null
                ? Conditions.ALWAYS
                : row + "." + mapping.column(lookup.asOf()).quoted() + " is null";
    }

    private String hasKeyOf(String row, boolean loose) {
        KeyComparison keys = new KeyComparison(dimension, dialect, loose);
        List<String> conditions = new ArrayList<>();
        for (Column rowColumn : values()) {
            Column dimensionColumn = matched().get(conditions.size());
            String member = alias + "_match" + conditions.size();
            String value = row + "." + rowColumn.quoted();
            SqlType type = dimensionColumn.type().widenedFor(rowColumn.type()).orElse(dimensionColumn.type());
            conditions.add(
                    matchesByDay(dimensionColumn, rowColumn)
                            ? member + " = cast(" + value + " as date)"
                            : keys.equal(dimensionColumn, member, value, type));
        }
        return String.join(" and ", conditions);
    }

    /** Gives a condition that the version was valid at the row's {@code as_of} time. */
    String isValidAtTimeOf(String row) {
        Column asOf = mapping.column(requireNonNull(lookup.asOf()));
        return "%1$s >= %2$s_from and %1$s < %2$s_to"
                .formatted(dialect.inUtc(row + "." + asOf.quoted(), asOf.type()), alias);
    }

    /**
     * Fails if a row could match several members. Smelter never writes such members, but the user may have, and the
     * dimension may have become loose since its last load.
     */
    void requireOneMemberPerRow(Session session, boolean madeBySmelter) {
        KeyIntegrityCheck integrity =
                new KeyIntegrityCheck(session, dimension, matched(), flagsDeletes && dimension.isVersioned());
        if (!madeBySmelter) {
            integrity.findViolation().ifPresent(violation -> {
                throw failure(ErrorCode.AMBIGUOUS_LOOKUP.with(
                        "{} A row could match several members, or none. Correct them.", violation));
            });
        }
        integrity.requireNoCollision();
    }

    private Validity validity() {
        return new Validity(dimension, dialect);
    }

    /** Gives SQL for the key of a row that finds no member. */
    String unknown() {
        return literal(dimension.dimension().members().unknown());
    }

    String corrupt() {
        return literal(dimension.dimension().members().corrupt());
    }

    private String literal(@Nullable Long member) {
        return member == null ? dialect.cast("null", SqlType.BIGINT) : member.toString();
    }

    String isUnknown(String key) {
        return SystemColumns.isMember(key, dimension.dimension().members().unknown());
    }

    String isCorrupt(String key) {
        Long member = dimension.dimension().members().corrupt();
        return member == null ? Conditions.NEVER : SystemColumns.isMember(key, member);
    }

    String isRealKey(String key) {
        return SystemColumns.isRealKey(key, dimension.dimension().members());
    }
}
