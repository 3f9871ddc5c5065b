package io.smelter.cli;

import static java.util.stream.Collectors.joining;

import io.smelter.project.Secrets;
import io.smelter.sql.Json;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jboss.logmanager.ExtLogRecord;

/** Formats a log entry as text or as JSON. */
final class LogLines {
    static final String OWN = "io.smelter";
    static final String QUARTZ = "org.quartz";

    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final List<String> SCOPE = List.of("run", "table");
    private static final int MAX_CAUSES = 10;

    private LogLines() {}

    static String text(ExtLogRecord entry) {
        String scope = scope(entry).entrySet().stream()
                .map(mark -> mark.getKey() + "=" + mark.getValue())
                .collect(joining(" "));
        String text = message(entry) + trace(entry).map(trace -> "\n" + trace).orElse("");
        // Further lines are indented, so that text with a line break cannot be mistaken for a new entry.
        return TIME.format(entry.getInstant()) + " " + entry.getLevel() + (scope.isEmpty() ? " " : " [" + scope + "] ")
                + Secrets.hideInMessage(text).lines().collect(joining("\n  "));
    }

    static String json(ExtLogRecord entry) {
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("time", TIME.format(entry.getInstant()));
        fields.put("level", entry.getLevel().getName());
        fields.put("logger", entry.getLoggerName());
        fields.putAll(scope(entry));
        fields.put("message", message(entry));
        trace(entry).ifPresent(trace -> fields.put("trace", trace));
        fields.replaceAll((name, value) -> Secrets.hideInMessage(value));
        return Json.write(fields);
    }

    private static Map<String, String> scope(ExtLogRecord entry) {
        Map<String, String> marks = new LinkedHashMap<>();
        SCOPE.forEach(key -> Optional.ofNullable(entry.getMdc(key)).ifPresent(value -> marks.put(key, value)));
        return marks;
    }

    @SuppressWarnings("deprecation") // Its successor is a Formatter, which would parse a pattern at every start.
    private static String message(ExtLogRecord entry) {
        return entry.getFormattedMessage()
                + (entry.getThrown() != null && isFrom(QUARTZ, entry)
                        ? " " + entry.getThrown().getMessage()
                        : "");
    }

    /**
     * Formats the stack trace. Quartz's are left out, because it attaches one to every poll that fails in an outage.
     */
    private static Optional<String> trace(ExtLogRecord entry) {
        if (entry.getThrown() == null || isFrom(QUARTZ, entry)) {
            return Optional.empty();
        }
        return Optional.of(Stream.iterate(entry.getThrown(), Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .map(thrown -> heading(thrown, entry)
                        + Arrays.stream(thrown.getStackTrace())
                                .map(frame -> "\n  at " + frame)
                                .collect(joining()))
                .collect(joining("\nCaused by: ")));
    }

    /**
     * Names the exception. Smelter's own entries omit its message, which may quote a value or a secret, unless the JVM
     * wrote it.
     */
    private static String heading(Throwable thrown, ExtLogRecord entry) {
        return !isFrom(OWN, entry) || thrown instanceof Error || thrown instanceof NullPointerException
                ? thrown.toString()
                : thrown.getClass().getName();
    }

    private static boolean isFrom(String logger, ExtLogRecord entry) {
        return String.valueOf(entry.getLoggerName()).startsWith(logger);
    }
}
