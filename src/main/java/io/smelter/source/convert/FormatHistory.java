package io.smelter.source.convert;

import static io.smelter.sql.Names.fold;

import io.smelter.source.Observations;
import java.util.Optional;

/**
 * Gives the formats that earlier loads detected in one column, and records those of this load.
 *
 * @param applies false if the source does not have the column as text, or the definition declares its format
 */
record FormatHistory(Observations observations, String column, boolean applies) {

    /** Gives the earlier format. If the column has had both formats, the result equals neither. */
    Optional<String> earlier(String key) {
        return Optional.ofNullable(observations.before().spellings().get(fold(column)))
                .filter(formats -> applies)
                .map(formats -> formats.get(key));
    }

    void note(String key, String format) {
        if (applies) {
            observations.noteFormat(column, key, format);
        }
    }
}
