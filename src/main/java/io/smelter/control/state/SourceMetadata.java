package io.smelter.control.state;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a table's loads have found out about its source, which later loads must agree with. A rebuild discards it.
 *
 * @param spellings the decimal marks and date orders that were inferred, by column in lower case and then by aspect
 * @param cutColumns the columns, in lower case, that have lost digits of a second
 * @param jsonKeys the hash codes of the JSON keys that have been met, since a key can be data; absent before the first
 * @param files the names of the files that the last complete read consisted of; absent if they are not known
 * @param fullNames by column in lower case, the source's name where it was shortened or its letter case matters
 */
public record SourceMetadata(
        Map<String, Map<String, String>> spellings,
        Set<String> cutColumns,
        @Nullable Set<Integer> jsonKeys,
        @Nullable List<String> files,
        Map<String, String> fullNames) {

    public static final SourceMetadata NONE = new SourceMetadata(Map.of(), Set.of(), null, null, Map.of());

    /** What was stored before names were shortened has no {@code fullNames}. */
    public SourceMetadata {
        fullNames = Objects.requireNonNullElse(fullNames, Map.of());
    }
}
