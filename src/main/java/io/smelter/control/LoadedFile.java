package io.smelter.control;

import org.jspecify.annotations.Nullable;

/**
 * A file as it was loaded.
 *
 * @param stamp its size and times, which spare reading it again to see that its content is the same
 */
public record LoadedFile(String name, String stamp, String fingerprint) {

    public boolean hasContentOf(@Nullable LoadedFile other) {
        return other != null && fingerprint.equals(other.fingerprint);
    }
}
