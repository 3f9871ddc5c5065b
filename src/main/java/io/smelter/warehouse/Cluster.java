package io.smelter.warehouse;

import io.smelter.project.Distribution;
import io.smelter.sql.TableName;

/**
 * The worker nodes of a warehouse, as one session sees them. Tables that are sharded alike join on their distribution
 * columns inside each worker. A subquery that refers to its outer row must be such a join, or else read local or
 * {@link #gathered} rows. An update or a delete must not mix local tables with copied ones.
 */
public interface Cluster {
    Distribution distributionOf(TableName table);

    /** Moves a table's rows to where the distribution says, keeping its views, grants and the like. */
    void distribute(TableName table, Distribution distribution);

    /**
     * Puts a query's rows into a temporary table that is distributed like a stored one, and gives its name. If that has
     * a distribution column, the rows must have it too, with no null in it.
     */
    String materialise(Query rows, TableName like);

    /** Gives rows that any subquery may read, because they are collected first and sent to every worker. */
    Query gathered(Query rows);

    /** Says whether the workers can run the query as it is written. */
    boolean canRun(Query query);
}
