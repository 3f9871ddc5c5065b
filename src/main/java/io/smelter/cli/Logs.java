package io.smelter.cli;

import java.util.function.Function;
import java.util.logging.Handler;
import java.util.logging.Level;
import org.jboss.logmanager.ExtHandler;
import org.jboss.logmanager.ExtLogRecord;
import org.jboss.logmanager.LogContext;
import org.slf4j.LoggerFactory;

/** Sets up the log on standard error for every command, whether it boots Quarkus or not. */
final class Logs {
    private static final String FORMAT = "SMELTER_LOG_FORMAT";
    private static final String SQL = "SMELTER_LOG_SQL";

    private Logs() {}

    static void toStandardError() {
        System.setProperty("java.util.logging.manager", "org.jboss.logmanager.LogManager");
        String format = System.getenv().getOrDefault(FORMAT, "").strip();
        Lines lines = new Lines(format.equalsIgnoreCase("json") ? LogLines::json : LogLines::text);
        LogContext.getLogContext().getLogger("").setHandlers(new Handler[] {lines});
        setLevel("", Level.WARNING);
        setLevel(LogLines.OWN, Level.INFO);
        setLevel(LogLines.QUARTZ, Level.SEVERE);
        // The driver logs the errors that it also throws.
        setLevel("com.microsoft.sqlserver", Level.OFF);
        // This one logs a URL that it cannot parse, password and all.
        setLevel("org.postgresql", Level.OFF);
        // These log the errors that they also throw, which may quote data.
        setLevel("org.mariadb", Level.OFF);
        setLevel("com.azure", Level.OFF);
        setLevel("com.microsoft.aad", Level.OFF);
        if (!format.matches("(?i)json|text|")) {
            LoggerFactory.getLogger(Logs.class).warn("{} is text or json, not '{}'. The log is text.", FORMAT, format);
        }
        String sql = System.getenv().getOrDefault(SQL, "").strip();
        if (sql.equalsIgnoreCase("true")) {
            setLevel("io.smelter.sql", Level.FINE);
        } else if (!sql.matches("(?i)false|")) {
            LoggerFactory.getLogger(Logs.class).warn("{} is true or false, not '{}'. No SQL is logged.", SQL, sql);
        }
    }

    static void showFrom(Level level) {
        setLevel(LogLines.OWN, level);
    }

    private static void setLevel(String logger, Level level) {
        LogContext.getLogContext().getLogger(logger).setLevel(level);
    }

    private static final class Lines extends ExtHandler {
        private final Function<ExtLogRecord, String> form;

        Lines(Function<ExtLogRecord, String> form) {
            this.form = form;
        }

        @Override
        protected void doPublish(ExtLogRecord entry) {
            Terminal.log(form.apply(entry));
        }
    }
}
