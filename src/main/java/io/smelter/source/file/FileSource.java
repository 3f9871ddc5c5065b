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
import io.smelter.source.archive.Compression;
import io.smelter.source.archive.ZipArchive;
import io.smelter.source.archive.ZipStore;
import io.smelter.source.input.DataFile;
import io.smelter.source.spool.Spool;
import io.smelter.source.store.FileListing;
import io.smelter.source.store.FileOrder;
import io.smelter.source.store.FileSet;
import io.smelter.source.store.FileStore;
import io.smelter.source.store.StoredFile;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds and reads the files that a definition's glob matches in a store. */
public record FileSource(Source.File source, Spool spool) {
    /** Splits a glob such as {@code export.zip/day?.csv} into one for the zip files and one for their entries. */
    private static final Pattern INTO_ZIP = Pattern.compile("(?is)(.*?\\.zip)/+(.+)");

    /** Lists and fingerprints the files. Finding none is an error, except under {@code new_files}. */
    public FileSet find(FileStore store, Extract extract, List<LoadedFile> loaded, Instant now) {
        ZipStore zips = new ZipStore(store, spool);
        try {
            Readiness readiness = new Readiness(source.ready(), now);
            // An entry is as ready as its zip, which is opened only once that is.
            FileSet files = FileSet.of(
                    list(store, zips, readiness, loaded),
                    file -> file.store() instanceof ZipStore ? Optional.empty() : readiness.whyNotReady(file),
                    loaded);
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
        } finally {
            zips.release();
        }
    }

    /** Lists what the glob matches, with each zip file that is ready replaced by its entries. */
    private FileListing list(FileStore store, ZipStore zips, Readiness readiness, List<LoadedFile> loaded) {
        Matcher intoZip = INTO_ZIP.matcher(source.glob());
        FileListing plain = FileListing.of(store, source.glob());
        FileListing outer =
                intoZip.matches() ? FileListing.of(store, intoZip.group(1)) : new FileListing(List.of(), List.of());
        Predicate<StoredFile> isOpenable = file -> ZipArchive.isZipName(file.name())
                && (readiness.whyNotReady(file).isEmpty()
                        || loaded.stream().anyMatch(entry -> ZipStore.isFrom(entry, file)));
        Stream<StoredFile> named = plain.files().stream()
                .filter(file -> !readiness.isMarker(file))
                .flatMap(file -> isOpenable.test(file)
                        ? zips.ofOneKind(file, source.options().format()).stream()
                        : Stream.of(file));
        Stream<StoredFile> inZips = outer.files().stream()
                .flatMap(zip -> isOpenable.test(zip) ? zips.matching(zip, intoZip.group(2)).stream() : Stream.of(zip));
        return new FileListing(
                Stream.concat(named, inZips)
                        .sorted(Comparator.comparing(StoredFile::name, FileOrder::compare))
                        .toList(),
                Stream.concat(plain.unfinished().stream(), outer.unfinished().stream())
                        .toList());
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
                ? new AppendedFiles(
                                files,
                                request.table(),
                                file -> hasRows(file, request, workspace),
                                file -> unpackedFingerprint(file, workspace))
                        .choose()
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

    private static String unpackedFingerprint(StoredFile file, Workspace workspace) {
        try {
            DataFile packed = DataFile.of(file, workspace::temporaryFile);
            DataFile plain = Compression.unpacked(packed, workspace);
            String fingerprint = plain.fingerprint();
            if (!plain.path().equals(packed.path())) {
                Spool.remove(plain.path());
            }
            return fingerprint;
        } finally {
            file.store().release();
        }
    }

    private boolean hasRows(StoredFile file, ReadRequest request, Workspace workspace) {
        return batch(List.of(file), request, workspace).size().orElseThrow() > 0;
    }

    private Batch batch(List<StoredFile> files, ReadRequest request, Workspace workspace) {
        workspace.checkAtEnd(() -> files.forEach(StoredFile::requireUnchanged));
        try {
            List<DataFile> local = files.stream()
                    .map(file -> DataFile.of(file, workspace::temporaryFile))
                    .toList();
            return FileReader.read(local, source.options(), request, workspace);
        } finally {
            files.forEach(file -> file.store().release());
        }
    }
}
