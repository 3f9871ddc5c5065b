package io.smelter.source.file;

import io.smelter.source.Workspace;
import io.smelter.source.archive.Compression;
import io.smelter.source.input.DataFile;

/** Unpacks a downloaded page. */
public final class Gzip {
    private Gzip() {}

    public static DataFile unpacked(DataFile file, Workspace workspace) {
        return Compression.unpacked(file, workspace);
    }
}
