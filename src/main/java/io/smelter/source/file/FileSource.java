package io.smelter.source.file;

import io.smelter.control.LoadedFile;
import io.smelter.project.Extract;
import io.smelter.project.Source;
import io.smelter.source.Batch;
import io.smelter.source.DataFile;
import io.smelter.source.Extraction;
import io.smelter.source.FileSet;
import io.smelter.source.PlacedFailure;
import io.smelter.source.ReadRequest;
import io.smelter.source.Workspace;
import io.smelter.warehouse.Failure;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The files in the data folder that a definition's glob matches. */
public record FileSource(Source.File source) {

    /** With their fingerprints. Only {@code new_files} may find none. */
    public FileSet find(Path dataFolder, Extract extract, List<LoadedFile> loaded) {
        try {
            List<DataFile> files = DataFile.matching(dataFolder, source.glob());
            if (files.isEmpty() && !(extract instanceof Extract.NewFiles)) {
                throw new Failure("No file matches '" + source.glob() + "' in " + dataFolder
                        + ". Put it there, correct 'file', or name another folder with --data.");
            }
            return FileSet.of(files, loaded);
        } catch (Failure e) {
            throw PlacedFailure.at(source.place(), e);
        }
    }

    public Extraction read(ReadRequest request, Workspace workspace) {
        FileChoice choice = FileChoice.of(request.files(), request.table(), request.range(), workspace::warn);
        Batch batch = FileReader.read(choice.read(), source.options(), request, workspace);
        // Files that were loaded once may be gone, so the present ones never stand for all.
        return request.table().extract() instanceof Extract.NewFiles
                ? new Extraction(batch, Extraction.Scope.PARTIAL, Optional.empty(), choice.recorded())
                : Extraction.of(batch, request.range());
    }
}
