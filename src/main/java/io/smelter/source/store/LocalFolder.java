package io.smelter.source.store;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A folder on the local disk, such as the data folder. No link may lead to a file outside it. */
public record LocalFolder(Path root) implements FileStore {
    @Override
    public String location() {
        return root.toString();
    }

    @Override
    public List<Entry> list(String folder, Predicate<String> isWanted) throws IOException {
        if (!Files.isDirectory(root)) {
            throw new Failure(
                    ErrorCode.FILE_NOT_FOUND, "The data folder {} does not exist. Name it with --data.", safe(root));
        }
        List<Entry> entries = new ArrayList<>();
        try (Stream<Path> children = Files.list(root.resolve(folder))) {
            for (Path child : children.toList()) {
                String baseName = child.getFileName().toString();
                if (isWanted.test(baseName)) {
                    entries.add(entry(folder.isEmpty() ? baseName : folder + "/" + baseName, child));
                }
            }
        }
        return entries;
    }

    private Entry entry(String name, Path path) throws IOException {
        if (Files.isDirectory(path)) {
            return new Folder(name, Files.isSymbolicLink(path));
        }
        Optional<StoredFile> file = Files.isRegularFile(path) ? version(name, path) : Optional.empty();
        return file.isPresent() ? file.get() : new Other(name);
    }

    @Override
    public Optional<StoredFile> find(String name) throws IOException {
        return version(name, root.resolve(name));
    }

    private Optional<StoredFile> version(String name, Path path) throws IOException {
        try {
            BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
            // Copying can set a file's modification time, but not its change time.
            boolean hasChangeTime =
                    path.getFileSystem().supportedFileAttributeViews().contains("unix");
            String changed =
                    hasChangeTime ? Files.getAttribute(path, "unix:ctime").toString() : "";
            return Optional.of(new StoredFile(this, name, attributes.size(), attributes.lastModifiedTime(), changed));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public InputStream open(String name) throws IOException {
        return Files.newInputStream(realPath(name));
    }

    @Override
    public Path localFile(String name, Supplier<Path> temporaryFile) throws IOException {
        return realPath(name);
    }

    private Path realPath(String name) throws IOException {
        Path real = root.resolve(name).toRealPath();
        if (!real.startsWith(root.toRealPath())) {
            throw new Failure(
                    ErrorCode.PERMISSION_DENIED,
                    "{} is a link to outside the data folder. Copy it in, or name a folder that holds it with --data.",
                    safe(name));
        }
        return real;
    }
}
