package io.smelter.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;

/** The public data sets, which are kept beside the checkout and not in it. */
public final class PublicData {
    private PublicData() {}

    /** Skips the test if the set is absent. */
    public static Path folder(String set) {
        Path folder = Path.of("../shared/data", set).toAbsolutePath().normalize();
        assumeTrue(Files.isDirectory(folder), "The public data set " + set + " is not in ../shared/data");
        return folder;
    }
}
