package io.smelter.project;

import static io.smelter.sql.Names.fold;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code extract:}. */
final class ExtractReader {
    private static final Pattern DURATION = Pattern.compile("(\\d{1,9}) ?([smhd])");

    private ExtractReader() {}

    static Extract read(Setting extract, Source source, Write write) {
        if (!extract.isPresent()) {
            boolean appendsFiles = source instanceof Source.File && write instanceof Write.Append;
            return appendsFiles ? new Extract.NewFiles() : new Extract.Everything();
        }
        if (!extract.isMap()) {
            return switch (extract.oneOf("new_files", "change_tracking").orElse("")) {
                case "new_files" -> new Extract.NewFiles();
                case "change_tracking" -> new Extract.ChangeTracking();
                default -> new Extract.Everything();
            };
        }
        extract.allowing("cursor", "lookback", "cdc");
        if (extract.get("cdc").isPresent()) {
            if (extract.entries().size() > 1) {
                extract.problem("'cdc' goes alone: the changes need no cursor or lookback. Remove the rest.");
            }
            return new Extract.Cdc(extract.get("cdc").text().orElse(""));
        }
        return new Extract.Cursor(
                extract.get("cursor").required("modified_at").text().orElse(""),
                extract.get("lookback").as(ExtractReader::lookback).orElse(null));
    }

    private static Extract.Lookback lookback(String text) {
        if (text.matches("\\d{1,18}(\\.\\d{1,9})?")) {
            return new Extract.Lookback.Amount(new BigDecimal(text));
        }
        Matcher parts = DURATION.matcher(fold(text));
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "'" + text + "' is not a lookback. Write 30s, 5m, 2h or 3d, or a number for a numeric cursor.");
        }
        ChronoUnit unit =
                switch (parts.group(2)) {
                    case "s" -> ChronoUnit.SECONDS;
                    case "m" -> ChronoUnit.MINUTES;
                    case "h" -> ChronoUnit.HOURS;
                    default -> ChronoUnit.DAYS;
                };
        return new Extract.Lookback.Time(Duration.of(Long.parseLong(parts.group(1)), unit));
    }
}
