package io.smelter.source.convert;

import static io.smelter.sql.Names.fold;

import io.smelter.source.Observations;
import java.util.Optional;

/**
 * How earlier loads read one column's text, and where this load notes how it did.
 *
 * @param applies false where the text is not the source's own, or the definition states its spelling
 */
record SpellingMemory(Observations observations, String column, boolean applies) {

    /** It matches neither spelling if the column has had both. */
    Optional<String> recall(String aspect) {
        return Optional.ofNullable(observations.before().spellings().get(fold(column)))
                .filter(aspects -> applies)
                .map(aspects -> aspects.get(aspect));
    }

    void note(String aspect, String spelling) {
        if (applies) {
            observations.noteSpelling(column, aspect, spelling);
        }
    }
}
