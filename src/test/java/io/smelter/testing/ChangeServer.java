package io.smelter.testing;

/** A database with SQL Server's records of changes, and what its administrator can do. Tables are in {@code dbo}. */
public interface ChangeServer extends AutoCloseable {

    SourceDatabase owner();

    /** The database by a login that may select from the tables, and no more. */
    SourceDatabase reader();

    void grantChanges();

    void enableCapture();

    void capture(String table, String instance);

    void allowSnapshots();

    /** Says whether a reader passes over uncommitted rows. Under plain read committed it waits for them. */
    default boolean readsPastOpenTransactions() {
        return true;
    }

    void track(String table);

    /** Returns once the capture job has all that was committed. */
    void awaitCapture();

    /** Lets all recorded changes of the table expire. */
    void cleanUp(String table);

    void addComputedColumn(String table, String name, String expression);

    void addLargeText(String table, String name);

    /** Adds it as {@code rv}, to a table with no rows. */
    void addRowVersion(String table);

    /** Turns everything on for a table, with the capture instance {@code dbo_TABLE}. */
    default void follow(String table) {
        enableCapture();
        capture(table, "dbo_" + table);
        allowSnapshots();
        track(table);
        grantChanges();
    }

    @Override
    void close();
}
