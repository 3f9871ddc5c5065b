package io.smelter.cli;

import static java.util.stream.Collectors.joining;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.jboss.logmanager.ExtHandler;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.logmanager.LogContext;

/** The log of every command, whether it boots Quarkus or not: lines on standard error. */
final class Logs {
    private static final String OWN = "io.smelter";
    private static final String QUARTZ = "org.quartz";

    private Logs() {}

    static void toStandardError() {
        System.setProperty("java.util.logging.manager", "org.jboss.logmanager.LogManager");
        LogContext.getLogContext().getLogger("").setHandlers(new Handler[] {new Lines()});
        setLevel("", Level.WARNING);
        setLevel(OWN, Level.INFO);
        setLevel(QUARTZ, Level.SEVERE);
        // The driver logs the errors that it also throws.
        setLevel("com.microsoft.sqlserver", Level.OFF);
        // This one logs a URL that it cannot parse, password and all.
        setLevel("org.postgresql", Level.OFF);
    }

    static void showFrom(Level level) {
        setLevel(OWN, level);
    }

    private static void setLevel(String logger, Level level) {
        LogContext.getLogContext().getLogger(logger).setLevel(level);
    }

    private static final class Lines extends ExtHandler {
        private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern(
                        "uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
                .withZone(ZoneOffset.UTC);

        @Override
        @SuppressWarnings("deprecation") // Its successor is a Formatter, which would parse a pattern at every start.
        protected void doPublish(ExtLogRecord entry) {
            // Indented, a value with a line break cannot pass for an entry of its own.
            String text = (entry.getFormattedMessage() + cause(entry)).lines().collect(joining("\n  "));
            Terminal.complain(TIME.format(entry.getInstant()) + " " + entry.getLevel() + " " + text);
        }

        /** Quartz attaches a stack trace to each poll that an outage fails, and that is no bug to trace. */
        private static String cause(LogRecord entry) {
            if (entry.getThrown() == null) {
                return "";
            }
            if (entry.getLoggerName().startsWith(QUARTZ)) {
                return " " + entry.getThrown().getMessage();
            }
            StringWriter trace = new StringWriter();
            entry.getThrown().printStackTrace(new PrintWriter(trace));
            return "\n" + trace;
        }
    }
}
