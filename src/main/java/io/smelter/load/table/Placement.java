package io.smelter.load.table;

import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Distribution;
import io.smelter.source.Workspace;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Cluster;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Session;
import io.smelter.warehouse.StoredTable;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.LongSupplier;

/**
 * Where a target's rows are kept, and with them its stages. Without worker nodes everything is local. On a {@link Cluster},
 * a table that Smelter made follows {@code distribute_by}, and any other stays as its owner has distributed it.
 */
public final class Placement {
    private final Target target;
    private final Optional<Cluster> cluster;
    private final Distribution distribution;

    Placement(Target target) {
        this.target = target;
        this.cluster = target.catalog().cluster();
        this.distribution = cluster.map(
                        nodes -> target.isMadeBySmelter() ? stated() : nodes.distributionOf(target.name()))
                .orElse(Distribution.LOCAL);
    }

    private Distribution stated() {
        return target.table().storage().distribution();
    }

    public boolean isLocal() {
        return distribution.equals(Distribution.LOCAL);
    }

    /** Says whether each worker has only some of the rows. */
    public boolean isSharded() {
        return distribution.column() != null;
    }

    public boolean isBy(String column) {
        return distribution.isBy(column);
    }

    Optional<String> columnName() {
        return Optional.ofNullable(distribution.column());
    }

    /** Finds the distribution column among these. */
    public Optional<Column> columnIn(List<Column> columns) {
        return columnName().flatMap(name -> Column.find(columns, name));
    }

    /** Refuses what the definition alone does not show: a user's table that is distributed otherwise, or an unfit type. */
    void requireValid(List<Column> tableColumns) {
        if (cluster.isPresent() && !stated().equals(Distribution.LOCAL) && !stated().isSameAs(distribution)) {
            throw new Failure(
                    ErrorCode.TABLE_NOT_OWNED,
                    "{} is not distributed as 'distribute_by' says, and Smelter does not alter a table that it did not make. Distribute it yourself, or remove 'distribute_by'.",
                    target.name());
        }
        distribution.conflictWith(target.table()).ifPresent(conflict -> {
            throw new Failure(
                    ErrorCode.INVALID_PROJECT,
                    "{} is distributed by '{}'. {}",
                    target.name(),
                    safe(distribution.column()),
                    safe(conflict));
        });
        columnIn(tableColumns)
                .filter(column ->
                        column.type().is(SqlType.Kind.JSON) || column.type().is(SqlType.Kind.OTHER))
                .ifPresent(column -> {
                    throw new Failure(
                            ErrorCode.TYPE_MISMATCH,
                            "'{}' is {}, by which rows cannot be distributed. Choose a number, a text, a uuid or a date.",
                            safe(column.name()),
                            safe(column.nativeType()));
                });
    }

    /** Says whether the stored table is distributed otherwise than it is to be. */
    private boolean isDue() {
        return cluster.filter(nodes -> !nodes.distributionOf(target.name()).isSameAs(distribution))
                .isPresent();
    }

    /** Distributes the stored table, which has these columns, if that is due. */
    void apply(Session session, List<Column> columns) {
        if (isDue()) {
            requireNoNull(session, columns);
            cluster.orElseThrow()
                    .distribute(
                            target.name(),
                            columnIn(columns)
                                    .map(column -> Distribution.by(column.name()))
                                    .orElse(distribution));
        }
    }

    /** Distributes the stored table, if that is due, in a load that has no rows to read. */
    public void applyAlone(Session session) {
        target.stored().filter(stored -> isDue()).ifPresent(stored -> {
            requireValid(stored.columns());
            apply(session, stored.columns());
        });
    }

    /** Fails as a load's change of the distribution would, and says whether there is such a change. It moves no row. */
    public boolean validateChange(Session session) {
        Optional<StoredTable> moved = target.stored().filter(stored -> isDue());
        moved.filter(stored -> !target.startsEmpty()).ifPresent(stored -> requireNoNull(session, stored.columns()));
        return moved.isPresent();
    }

    private void requireNoNull(Session session, List<Column> columns) {
        if (isSharded()
                && session.exists(Query.allOf(target.quoted())
                        .select(
                                "*",
                                columnIn(columns)
                                        .map(column -> "where " + column.quoted() + " is null")
                                        .orElse("")))) {
            throw new Failure(
                    ErrorCode.REBUILD_NEEDED,
                    "Some stored rows have no '{}', and so belong to no worker. Fill it in, distribute by another column, or rebuild the table.",
                    safe(distribution.column()));
        }
    }

    /** Runs an update of the distribution column, for which the rows have to come to the coordinator and go back. */
    public long whileLocal(LongSupplier update) {
        Distribution stored = cluster.orElseThrow().distributionOf(target.name());
        cluster.get().distribute(target.name(), Distribution.LOCAL);
        long rows = update.getAsLong();
        cluster.get().distribute(target.name(), stored);
        return rows;
    }

    /**
     * Puts rows into a temporary table that joins the target on its key without moving a row, and gives its name. The
     * target must be prepared, and the rows must have its distribution column, with no null in it.
     */
    public String materialise(Workspace workspace, Query rows) {
        return isLocal()
                ? workspace.materialise(rows)
                : workspace.dropAtEnd(cluster.orElseThrow().materialise(rows, target.name()));
    }

    /** Gives rows, of a table that is distributed so, in a form that an update of the target may read. */
    public Query forUpdate(Workspace workspace, Query rows, Distribution from) {
        return isSharded() || from.equals(distribution) ? rows : Query.allOf(materialise(workspace, rows));
    }

    public Distribution of(TableName table) {
        return cluster.map(nodes -> nodes.distributionOf(table)).orElse(Distribution.LOCAL);
    }

    /** Lets a subquery read rows of the target or its stage by other columns than the key. They should be few. */
    public Query gathered(Query rows) {
        return isSharded() ? cluster.orElseThrow().gathered(rows) : rows;
    }

    /**
     * Gives the rows with a stand-in for each null in the distribution column, since no worker would take them otherwise.
     * Such rows are invalid, and the caller must keep them from counting as rows that have the stand-in.
     *
     * @param others the select list of what the rows keep besides the columns
     */
    public Query withoutNulls(Query rows, List<Column> columns, String others) {
        return isSharded()
                ? rows.select(columns.stream()
                        .map(column -> isBy(column.name())
                                ? "coalesce(%1$s, %2$s) as %1$s".formatted(column.quoted(), standIn(column.type()))
                                : column.quoted())
                        .collect(joining(", ", "", ", " + others)))
                : rows;
    }

    /** Gives a literal with no type, which takes that of the column beside it. */
    private static String standIn(SqlType type) {
        return type.hasDate() || type.hasTime()
                ? "'1970-01-01 00:00:00'"
                : type.is(SqlType.Kind.UUID) ? "'" + new UUID(0, 0) + "'" : "'0'";
    }
}
