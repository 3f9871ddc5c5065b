package io.smelter.source;

import io.smelter.project.FileOptions;
import io.smelter.source.csv.CsvSource;
import io.smelter.source.csv.Headers;
import java.util.List;

/** The one way from files to a batch, be they from the data folder or spooled from elsewhere. */
public final class FileReader {
    private FileReader() {}

    public static Batch read(List<DataFile> files, FileOptions options, Sources.Request request, Workspace workspace) {
        Headers headers = new Headers(request.table().rules(), request.loadedColumns(), request.files());
        return new CsvSource(options, headers, workspace).read(files);
    }
}
