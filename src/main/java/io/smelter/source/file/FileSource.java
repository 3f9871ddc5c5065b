package io.smelter.source.file;

import static io.smelter.error.Message.safe;

import io.smelter.control.state.LoadedFile;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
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
import io.smelter.source.store.FileListing;
import io.smelter.source.store.FileSet;
import io.smelter.source.store.FileStore;
import io.smelter.source.store.StoredFile;
import java.time.Instant;
import java.util.List;

/** Finds and reads the files that a definition's glob matches in a store. */
public record FileSource(Source.File source) {

    /** Lists and fingerprints the files. Finding none is an error, except under {@code new_files}. */
    public FileSet find(FileStore store, Extract extract, List<LoadedFile> loaded, Instant now) {
        try {
            FileListing listing = FileListing.of(store, source.glob());
            Readiness readiness = new Readiness(source.ready(), now);
            List<StoredFile> data = listing.files().stream()
                    .filter(file -> !readiness.isMarker(file))
                    .toList();
            FileSet files = FileSet.of(new FileListing(data, listing.unfinished()), readiness::whyNotReady, loaded);
            if (files.present().isEmpty() && files.unready().isEmpty() && !(extract instanceof Extract.NewFiles)) {
                throw new Failure(
                        ErrorCode.FILE_NOT_FOUND,
                        "No file matches '{}' in {}. Put it there, correct 'file', or name another folder with --data.",
                        safe(source.glob()),
                        safe(store.location()));
            }
            return files;
        } catch (Failure e) {
            throw PlacedFailure.at(source.place(), e);
        }
    }

    public Extraction read(ReadRequest request, Workspace workspace) {
        FileSet files = request.files();
        if (!files.unready().isEmpty()) {
            workspace.warn(
                    Message.of("Some files are not ready, and were passed over: {}.", safe(files.describeUnready())));
        }
        if (!(request.table().extract() instanceof Extract.NewFiles)) {
            return readAll(request, workspace);
        }
        FileChoice choice = request.table().isKeylessAppend()
                ? new AppendedFiles(files, request.table(), file -> hasRows(file, request, workspace)).choose()
                : FileChoice.byKey(source, request, workspace);
        Batch batch = batch(choice.read(), request, workspace);
        // Files that were loaded once may be gone, so the batch is never the whole source.
        return Extraction.of(batch, Extraction.Scope.PARTIAL).withFiles(choice.recorded());
    }

    private Extraction readAll(ReadRequest request, Workspace workspace) {
        List<StoredFile> files = List.copyOf(request.files().present().keySet());
        if (files.isEmpty()) {
            throw request.range() instanceof Range.None
                    ? new Untried("has no file that is ready")
                    : new PlacedFailure(
                            source.place(),
                            ErrorCode.FILE_NOT_READY,
                            "No file is ready: {}. Run again once one is.",
                            safe(request.files().describeUnready()));
        }
        workspace.observations().noteFiles(files.stream().map(StoredFile::name).toList());
        return Extraction.of(batch(files, request, workspace), request.range());
    }

    private boolean hasRows(StoredFile file, ReadRequest request, Workspace workspace) {
        return batch(List.of(file), request, workspace).size().orElseThrow() > 0;
    }

    private Batch batch(List<StoredFile> files, ReadRequest request, Workspace workspace) {
        workspace.checkAtEnd(() -> files.forEach(StoredFile::requireUnchanged));
        List<DataFile> local = files.stream()
                .map(file -> DataFile.of(file, workspace::temporaryFile))
                .toList();
        return FileReader.read(local, source.options(), request, workspace);
    }
}
