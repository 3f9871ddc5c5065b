package io.smelter.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;

/** A database on the test's SQL Server, which needs a running Agent and a sysadmin login. */
public final class RealServer implements ChangeServer {
    private static final String PASSWORD = "Reader_1_of_tests";

    private final SourceDatabase owner = new SourceDatabase(TestServer.createDatabase());
    private final String login = owner.value("select db_name()");

    public RealServer() {
        owner.execute(
                "create login %s with password = '%s'".formatted(login, PASSWORD),
                "create user " + login,
                "create role change_readers",
                "grant select on schema::dbo to " + login,
                "grant view change tracking on schema::dbo to change_readers",
                "alter database current set change_tracking = on",
                "create table dbo.marker (id int identity primary key)");
    }

    @Override
    public SourceDatabase owner() {
        return owner;
    }

    @Override
    public SourceDatabase reader() {
        return new SourceDatabase(owner.url().replaceAll("(?i);(user(name)?|password)=[^;]*", "") + ";user=" + login
                + ";password=" + PASSWORD);
    }

    @Override
    public void grantChanges() {
        owner.execute("alter role change_readers add member " + login);
    }

    @Override
    public void enableCapture() {
        owner.execute("exec sys.sp_cdc_enable_db");
        capture("marker", "dbo_marker");
    }

    @Override
    public void capture(String table, String instance) {
        owner.execute(
                "exec sys.sp_cdc_enable_table @source_schema = 'dbo', @source_name = '%s', @capture_instance = '%s', @role_name = 'change_readers'"
                        .formatted(table, instance),
                "grant select on cdc." + instance + "_CT to change_readers");
    }

    @Override
    public boolean readsPastOpenTransactions() {
        return owner.value(
                        "select count(*) from sys.databases where name = db_name() and is_read_committed_snapshot_on = 1")
                .equals("1");
    }

    @Override
    public void allowSnapshots() {
        owner.execute("alter database current set allow_snapshot_isolation on");
    }

    @Override
    public void track(String table) {
        owner.execute("alter table dbo." + table + " enable change_tracking");
    }

    @Override
    public void awaitCapture() {
        String marker = owner.value("insert into dbo.marker output inserted.id default values");
        await().atMost(Duration.ofMinutes(2))
                .until(() -> !owner.value("select id from cdc.dbo_marker_CT where id = " + marker)
                        .isEmpty());
    }

    @Override
    public void cleanUp(String table) {
        awaitCapture();
        owner.execute(
                "declare @newest binary(10) = sys.fn_cdc_get_max_lsn(); exec sys.sp_cdc_cleanup_change_table 'dbo_"
                        + table + "', @newest, 5000",
                "alter table dbo." + table + " disable change_tracking");
        track(table);
    }

    @Override
    public void addComputedColumn(String table, String name, String expression) {
        owner.execute("alter table dbo.%s add %s as %s".formatted(table, name, expression));
    }

    @Override
    public void addLargeText(String table, String name) {
        owner().execute("alter table dbo." + table + " add " + name + " nvarchar(max)");
    }

    @Override
    public void addRowVersion(String table) {
        owner.execute("alter table dbo." + table + " add rv rowversion");
    }

    @Override
    public void close() {
        owner.execute("if exists (select 1 from sys.schemas where name = 'cdc') exec sys.sp_cdc_disable_db");
        TestServer.dropDatabase(owner.url());
        new SourceDatabase(System.getenv(TestEngine.URL_VARIABLE)).execute("drop login " + login);
    }
}
