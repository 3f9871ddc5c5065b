package io.smelter.testing;

import io.smelter.warehouse.Address;

/** A login of the test's own. In SQL Server's database it is the user {@code tester}, who has been granted nothing. */
public final class TestLogin implements AutoCloseable {
    public static final String PASSWORD = "Never_shown_7";

    private final String url;
    private final String name;
    private final boolean isPostgres;

    public TestLogin(Sandbox sandbox) {
        this.url = ((Address.Server) sandbox.options().warehouse()).url();
        this.name = sandbox.options().warehouse().database() + "_login";
        this.isPostgres = sandbox.options().warehouse() instanceof Address.Postgres;
        if (isPostgres) {
            sandbox.execute("create role " + name + " login password '" + PASSWORD + "'");
        } else {
            sandbox.execute(
                    "create login " + name + " with password = '" + PASSWORD + "'",
                    "create user tester for login " + name);
        }
    }

    /** The login is given beside the URL, as SMELTER_WAREHOUSE_USER and SMELTER_WAREHOUSE_PASSWORD give it. */
    public Address address() {
        return address(PASSWORD);
    }

    public Address address(String password) {
        return Address.parse(url, name, password);
    }

    @Override
    public void close() {
        // A role of PostgreSQL is dropped after its database.
        if (!isPostgres) {
            TestServer.dropWhenUnused("login " + name);
        }
    }
}
