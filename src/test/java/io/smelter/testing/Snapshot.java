package io.smelter.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Text that has been read and found right, kept under {@code src/test/snapshots}. */
public final class Snapshot {
    private static final String UPDATE_VARIABLE = "SMELTER_UPDATE_SNAPSHOTS";

    private Snapshot() {}

    public static void assertMatches(String name, String actual) {
        Path file = Path.of("src/test/snapshots", name);
        try {
            if (System.getenv(UPDATE_VARIABLE) != null) {
                Files.createDirectories(file.getParent());
                Files.writeString(file, actual);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        assertThat(file)
                .as("If the change is meant, run again with %s=1 and review the diff", UPDATE_VARIABLE)
                .usingCharset(StandardCharsets.UTF_8)
                .hasContent(actual);
    }
}
