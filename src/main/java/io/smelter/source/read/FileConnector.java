package io.smelter.source.read;

import io.smelter.control.state.LoadedFile;
import io.smelter.project.Extract;
import io.smelter.source.Extraction;
import io.smelter.source.ReadRequest;
import io.smelter.source.SourceConnector;
import io.smelter.source.Workspace;
import io.smelter.source.file.FileSource;
import io.smelter.source.store.FileSet;
import io.smelter.source.store.FileStore;
import java.time.Instant;
import java.util.List;

/** Reads the files that match a table's pattern. */
record FileConnector(FileSource files, FileStore store, Extract extract) implements SourceConnector {
    @Override
    public FileSet listFiles(List<LoadedFile> loaded, Instant now) {
        return files.find(store, extract, loaded, now);
    }

    @Override
    public Extraction read(ReadRequest request, Workspace workspace) {
        return files.read(request, workspace);
    }
}
