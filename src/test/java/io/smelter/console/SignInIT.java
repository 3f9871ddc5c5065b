package io.smelter.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Browser;
import io.smelter.testing.Sandbox;
import io.smelter.testing.Service;
import io.smelter.testing.Shop;
import io.smelter.testing.TestEngine;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The console of a service that has tokens, from the first visit until the service stops. */
class SignInIT {
    private static final String VIEWER = "viewer-secret-0123456789abcdef0123";
    private static final String OPERATOR = "operator-secret-0123456789abcdef01";
    private static final String DATA = "data-secret-0123456789abcdef012345";

    @Test
    void eachRoleIsOfferedWhatItMayDo(@TempDir Path folder) {
        try (Browser browser = new Browser(folder);
                Sandbox sandbox = Shop.in(new Sandbox(TestEngine.DUCKDB, folder))
                        .variable(
                                "SMELTER_TOKENS",
                                "wall:viewer:" + VIEWER + ",ops:operator:" + OPERATOR + ",analyst:data:" + DATA)) {
            try (Service service = new Service(sandbox)) {
                browser.open(service, "/#/tables/bronze.orders");
                signIn(browser, "not-a-token");
                browser.awaitText("#sign-in", "That token was not accepted");

                signIn(browser, VIEWER);
                browser.awaitText("main", "bronze.orders", "Not loaded", "No loads yet");
                assertThat(browser.text(".tabs").lines()).containsExactly("Overview", "Definition");
                assertThat(browser.count("a[href^='#/start']")).isZero();
                browser.open(service, "/#/start");
                browser.awaitText("main", "Not allowed");

                browser.press("Sign out");
                signIn(browser, OPERATOR);
                browser.awaitText(".command", "Bearer $SMELTER_TOKEN");
                assertThat(browser.text("main"))
                        .contains("lowest", "silver")
                        .doesNotContain("Rebuild", OPERATOR, "withheld");
                browser.press("Start the load");
                browser.awaitText("main", "Run 1", "Succeeded", "API · ops");

                browser.press("Sign out");
                signIn(browser, DATA);
                browser.awaitText("#masthead", "analyst");
                browser.open(service, "/#/tables/bronze.orders/rows");
                browser.press("CSV");
                browser.eventually(() -> assertThat(folder.resolve("bronze.orders.csv"))
                        .content()
                        .contains("10.50"));

                browser.press("Runs");
                browser.awaitText("main", "#1");
            }
            browser.awaitText("#outage", "The service is down");
            assertThat(browser.text("main")).contains("#1");
            browser.press("#1");
            browser.awaitText("h1", "The service is down");
            assertThat(browser.faults()).isEmpty();
        }
    }

    private static void signIn(Browser browser, String token) {
        browser.type("[name=token]", Keys.chord(Keys.CONTROL, "a"), token, Keys.ENTER);
    }
}
