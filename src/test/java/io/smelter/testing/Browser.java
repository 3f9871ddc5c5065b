package io.smelter.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium from the PATH. Elements are named by CSS selectors, and every step waits for its element. */
public final class Browser implements AutoCloseable {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final ChromeDriver driver;

    /** Skips the test if there is no browser. Downloads go into the folder. */
    public Browser(Path downloads) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium"))
                .addArguments(
                        "--headless",
                        "--window-size=1440,1000",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync")
                .setExperimentalOption("prefs", Map.of("download.default_directory", downloads.toString()));
        if (System.getProperty("user.name").equals("root")) {
            // Chromium does not start as root with its sandbox on.
            options.addArguments("--no-sandbox");
        }
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver"))
                        .build(),
                options);
    }

    private static File onPath(String program) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .map(Path::toFile)
                .findFirst()
                .orElseGet(() -> abort("The console's tests need " + program + " on the PATH"));
    }

    /** As a new page, also when only the part after # differs. */
    public void open(Service service, String path) {
        driver.get("about:blank");
        driver.get("http://127.0.0.1:" + service.port() + path);
    }

    public String url() {
        return driver.getCurrentUrl();
    }

    public void resize(int width) {
        driver.manage().window().setSize(new Dimension(width, 1000));
    }

    public void click(String selector) {
        eventually(() -> driver.findElement(By.cssSelector(selector)).click());
    }

    /** The last link, button or label with this text, which in a dialog is the dialog's. */
    public void press(String text) {
        By control =
                By.xpath("(//*[self::a or self::button or self::label][normalize-space() = '" + text + "'])[last()]");
        eventually(() -> {
            assertThat(count("main[aria-busy=true]")).isZero();
            driver.findElement(control).click();
        });
    }

    public void type(String selector, CharSequence... keys) {
        eventually(() -> driver.findElement(By.cssSelector(selector)).sendKeys(keys));
    }

    /** To whatever has the focus. */
    public void keys(CharSequence... keys) {
        new Actions(driver).sendKeys(keys).perform();
    }

    public String text(String selector) {
        return driver.findElement(By.cssSelector(selector)).getText();
    }

    public int count(String selector) {
        return script("return document.querySelectorAll(arguments[0]).length", selector) instanceof Long found
                ? found.intValue()
                : 0;
    }

    public Object script(String source, Object... arguments) {
        return driver.executeScript(source, arguments);
    }

    public void awaitText(String selector, String... parts) {
        eventually(() -> assertThat(text(selector)).contains(parts));
    }

    public void awaitCount(String selector, int expected) {
        eventually(() -> assertThat(count(selector)).as(selector).isEqualTo(expected));
    }

    public void eventually(ThrowingRunnable step) {
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(PATIENCE)
                .ignoreExceptionsInstanceOf(WebDriverException.class)
                .untilAsserted(step);
    }

    /** Scripts' errors and breaches of the Content-Security-Policy since the last call. A refused request is neither. */
    public List<String> faults() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .filter(entry -> entry.getLevel().equals(Level.SEVERE))
                .map(LogEntry::getMessage)
                .filter(message -> !message.contains("Failed to load resource"))
                .toList();
    }

    @Override
    public void close() {
        driver.quit();
    }
}
