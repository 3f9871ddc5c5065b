package io.smelter.suite;

import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.EngineSuite;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

/** The generated SQL in the log. */
class SqlLogTest extends EngineSuite {
    @Test
    void showsTheStatementsWithoutTheMaskKey() {
        List<String> logged = new CopyOnWriteArrayList<>();
        java.util.logging.Logger log = java.util.logging.Logger.getLogger("io.smelter.sql");
        Handler handler = new java.util.logging.StreamHandler() {
            @Override
            public synchronized void publish(LogRecord line) {
                logged.add(new java.util.logging.SimpleFormatter().formatMessage(line));
            }
        };
        log.setLevel(Level.FINE);
        log.setUseParentHandlers(false);
        log.addHandler(handler);
        try {
            sandbox.variable("SMELTER_MASK_KEY", "a-key-that-is-long-enough")
                    .data("cards.csv", "card\n4111\n")
                    .project("bronze/cards.yaml", "source: {file: cards.csv}\ncolumns: {card: {mask: hash}}")
                    .load();
        } finally {
            log.removeHandler(handler);
            log.setUseParentHandlers(true);
            log.setLevel(null);
        }

        // HMAC pads the key with 0x36 and with 0x5c.
        assertThat(String.join("\n", logged))
                .contains("create table \"bronze\".\"cards\"", "sha256(unhex('***')")
                .doesNotContain("36363636", "5c5c5c5c");
    }
}
