package io.smelter.source.read;

import io.smelter.project.Source;
import io.smelter.source.Extraction;
import io.smelter.source.ReadRequest;
import io.smelter.source.SourceConnector;
import io.smelter.source.Untried;
import io.smelter.source.Workspace;
import io.smelter.source.file.FileReader;
import io.smelter.source.input.DataFile;
import java.util.List;
import java.util.Optional;

/** Reads the body that was pushed to a table. Without one it gives the table's columns and no rows. */
record PushConnector(Source.Push source, Optional<Sources.Body> body) implements SourceConnector {
    @Override
    public boolean hasInput() {
        return body.isPresent();
    }

    @Override
    public Extraction read(ReadRequest request, Workspace workspace) {
        if (body.isEmpty()
                && !request.table().declaresItsColumns()
                && request.loadedColumns().isEmpty()) {
            throw new Untried("has had no push yet, and does not declare its columns");
        }
        List<DataFile> files = body.stream()
                .map(sent -> DataFile.spooled("push", sent.file(), Optional.of(sent.format())))
                .toList();
        return Extraction.of(FileReader.read(files, source.options(), request, workspace), request.range());
    }
}
