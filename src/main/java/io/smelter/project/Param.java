package io.smelter.project;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A typed value that a run may be given, and that SQL names as {@code @name}. */
public record Param(String name, SqlType type, @Nullable String defaultText) {

    /**
     * Reads a value. Dates and times also take {@code today}, {@code yesterday} and {@code now}. The day is that of the
     * given zone, and the moment is in UTC.
     *
     * @throws IllegalArgumentException with a sentence, if the text is no value of the type
     */
    public TypedValue value(String text, ZonedDateTime now) {
        if (!type.hasDate() || !List.of("today", "yesterday", "now").contains(fold(text))) {
            return TypedValue.parse(type, text);
        }
        ZonedDateTime moment = text.equalsIgnoreCase("now")
                ? now.withZoneSameInstant(ZoneOffset.UTC).truncatedTo(ChronoUnit.MICROS)
                : now.toLocalDate()
                        .minusDays(text.equalsIgnoreCase("today") ? 0 : 1)
                        .atStartOfDay(now.getZone());
        return new TypedValue(
                type,
                switch (type.kind()) {
                    case DATE -> moment.toLocalDate();
                    case TIMESTAMP -> moment.toLocalDateTime();
                    default -> moment.toOffsetDateTime();
                });
    }

    public TypedValue value(String text, Instant now) {
        return value(text, now.atZone(ZoneOffset.UTC));
    }
}
