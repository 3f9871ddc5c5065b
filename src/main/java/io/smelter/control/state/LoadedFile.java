package io.smelter.control.state;

import org.jspecify.annotations.Nullable;

/**
 * A file as it was loaded.
 *
 * @param stamp its size, modification time and change time. If they are unchanged, the file need not be read again
 * @param formerName in the load that finds it renamed, the name that its rows and its record have had until then
 */
public record LoadedFile(
        String name,
        String stamp,
        String fingerprint,
        @Nullable String formerName) {

    public LoadedFile(String name, String stamp, String fingerprint) {
        this(name, stamp, fingerprint, null);
    }

    /** Gives the record of a path whose rows were taken out of the table, with none in their place. */
    public static LoadedFile emptied(String name) {
        return new LoadedFile(name, "", "");
    }

    public LoadedFile renamedFrom(String former) {
        return new LoadedFile(name, stamp, fingerprint, former);
    }

    public boolean hasContentOf(@Nullable LoadedFile other) {
        return other != null && fingerprint.equals(other.fingerprint);
    }

    /**
     * Identifies the file by its content and modification time. Renaming a file keeps both, and delivering the same
     * content again does not.
     */
    public String identity() {
        return fingerprint + "@" + stamp.replaceFirst("^[^@]*@([^@]*).*", "$1");
    }
}
