package io.smelter.source.file;

import io.smelter.control.state.LoadedFile;
import io.smelter.error.Failure;
import io.smelter.error.PlacedFailure;
import io.smelter.project.Extract;
import io.smelter.project.Source;
import io.smelter.source.Batch;
import io.smelter.source.Extraction;
import io.smelter.source.Range;
import io.smelter.source.ReadRequest;
import io.smelter.source.Untried;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.FileListing;
import io.smelter.source.store.FileSet;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The files in the data folder that a definition's glob matches. */
public record FileSource(Source.File source) {

    /** With their fingerprints. Only {@code new_files} may find none. */
    public FileSet find(Path dataFolder, Extract extract, List<LoadedFile> loaded) {
        try {
            FileListing listing = FileListing.of(dataFolder, source.glob());

            Readiness readiness = new Readiness(source.ready(), dataFolder);
            List<DataFile> data = listing.files().stream()
                    .filter(file -> !readiness.isMarker(file))
                    .toList();
            FileSet files = FileSet.of(new FileListing(data, listing.unfinished()), readiness::obstacle, loaded);
            if (files.present().isEmpty() && files.unready().isEmpty() && !(extract instanceof Extract.NewFiles)) {
                throw new Failure("No file matches '" + source.glob() + "' in " + dataFolder
                        + ". Put it there, correct 'file', or name another folder with --data.");
            }
            return files;
        } catch (Failure e) {
            throw PlacedFailure.at(source.place(), e);
        }
    }

    public Extraction read(ReadRequest request, Workspace workspace) {
        FileSet files = request.files();
        if (!files.unready().isEmpty()) {
            workspace.warn("Some files are not ready, and were passed over: " + files.describeUnready() + ".");
        }
        if (!(request.table().extract() instanceof Extract.NewFiles)) {
            return readAll(request, workspace);
        }
        FileChoice choice = request.table().isKeylessAppend()
                ? new AppendedFiles(files, request.table(), file -> hasRows(file, request, workspace)).choose()
                : FileChoice.byKey(source, request, workspace);
        Batch batch = FileReader.read(choice.read(), source.options(), request, workspace);
        // Files that were loaded once may be gone, so the present ones never stand for all.
        return new Extraction(batch, Extraction.Scope.PARTIAL, Optional.empty(), choice.recorded());
    }

    private Extraction readAll(ReadRequest request, Workspace workspace) {
        List<DataFile> files = List.copyOf(request.files().present().keySet());
        if (files.isEmpty()) {
            throw request.range() instanceof Range.None
                    ? new Untried("has no file that is ready")
                    : new PlacedFailure(
                            source.place(),
                            "No file is ready: " + request.files().describeUnready() + ". Run again once one is.");
        }
        workspace.observations().noteFiles(files.stream().map(DataFile::name).toList());
        return Extraction.of(FileReader.read(files, source.options(), request, workspace), request.range());
    }

    private boolean hasRows(DataFile file, ReadRequest request, Workspace workspace) {
        return FileReader.read(List.of(file), source.options(), request, workspace)
                        .size()
                        .orElseThrow()
                > 0;
    }
}
