package io.smelter.testing;

import io.smelter.warehouse.Address;

/** A login of the test's own. In the sandbox's database it is the user {@code tester}, who has been granted nothing. */
public final class TestLogin implements AutoCloseable {
    public static final String PASSWORD = "Never_shown_7";

    private final String url;
    private final String name;

    public TestLogin(Sandbox sandbox) {
        this.url = ((Address.SqlServer) sandbox.options().warehouse()).url();
        this.name = sandbox.options().warehouse().database() + "_login";
        sandbox.execute(
                "create login " + name + " with password = '" + PASSWORD + "'", "create user tester for login " + name);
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
        TestServer.dropWhenUnused("login " + name);
    }
}
