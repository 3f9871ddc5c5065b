package io.smelter.testing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** The objects of {@code sqlserver-imitation.sql}, in a PostgreSQL database. */
public final class ImitatedServer implements ChangeServer {
    private final TestPostgres postgres = new TestPostgres();
    private final String login = postgres.createReader();

    public ImitatedServer() {
        try (InputStream script = requireNonNull(getClass().getResourceAsStream("/sqlserver-imitation.sql"))) {
            owner().execute(new String(script.readAllBytes(), StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public TestPostgres postgres() {
        return postgres;
    }

    @Override
    public SourceDatabase owner() {
        return postgres.database();
    }

    @Override
    public SourceDatabase reader() {
        return new SourceDatabase(owner().url()
                .replaceFirst(
                        "jdbc:postgresql:([^?]*).*",
                        ImitationDriver.PREFIX + "$1?user=" + login + "&password=" + login));
    }

    @Override
    public void grantChanges() {
        owner().execute("grant execute on function sys.changetable to " + login);
    }

    @Override
    public void enableCapture() {
        owner().execute("update imitation.options set cdc = true");
    }

    @Override
    public void capture(String table, String instance) {
        owner().execute("call imitation.capture('dbo.%s', '%s')".formatted(table, instance));
    }

    @Override
    public void allowSnapshots() {
        owner().execute("update imitation.options set snapshot = 1");
    }

    @Override
    public void track(String table) {
        owner().execute(
                        "insert into imitation.tracked values ('dbo." + table + "', change_tracking_current_version())",
                        "call imitation.watch('dbo." + table + "')");
    }

    /** Until {@link #awaitCapture}. */
    public void stopCapture() {
        owner().execute("update imitation.options set captured_up_to = txid_current()");
    }

    @Override
    public void awaitCapture() {
        owner().execute("update imitation.options set captured_up_to = null");
    }

    @Override
    public void cleanUp(String table) {
        owner().execute("call imitation.clean_up()");
    }

    @Override
    public void addComputedColumn(String table, String name, String expression) {
        owner().execute("alter table dbo.%s add %s int generated always as (%s) stored"
                .formatted(table, name, expression));
    }

    @Override
    public void addLargeText(String table, String name) {
        owner().execute("alter table dbo." + table + " add " + name + " text");
    }

    @Override
    public void addRowVersion(String table) {
        owner().execute(
                        "alter table dbo." + table + " add rv rowversion",
                        "create trigger stamp before insert or update on dbo." + table
                                + " for each row execute function imitation.stamp()");
    }

    @Override
    public void close() {
        postgres.close();
    }
}
