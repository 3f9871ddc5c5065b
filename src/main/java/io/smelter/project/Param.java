package io.smelter.project;

import static io.smelter.sql.Names.fold;

import io.smelter.sql.SqlType;
import io.smelter.sql.TypedValue;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A typed value that a run may be given, and that SQL names as {@code @name}. */
public record Param(String name, SqlType type, @Nullable String defaultText) {

    /**
     * Reads a value. Dates and times also take {@code today}, {@code yesterday} and {@code now}, in UTC.
     *
     * @throws IllegalArgumentException with a sentence, if the text is no value of the type
     */
    public TypedValue value(String text, Instant now) {
        if (!type.hasDate() || !List.of("today", "yesterday", "now").contains(fold(text))) {
            return TypedValue.parse(type, text);
        }
        OffsetDateTime moment = now.atOffset(ZoneOffset.UTC).truncatedTo(ChronoUnit.MICROS);
        if (!text.equalsIgnoreCase("now")) {
            moment = moment.truncatedTo(ChronoUnit.DAYS).minusDays(text.equalsIgnoreCase("today") ? 0 : 1);
        }
        return new TypedValue(
                type,
                switch (type.kind()) {
                    case DATE -> moment.toLocalDate();
                    case TIMESTAMP -> moment.toLocalDateTime();
                    default -> moment;
                });
    }
}
