package io.smelter.source.archive;

import static java.util.Objects.requireNonNull;

import io.smelter.control.state.LoadedFile;
import io.smelter.project.Format;
import io.smelter.source.input.DataFile;
import io.smelter.source.spool.Spool;
import io.smelter.source.store.FileListing;
import io.smelter.source.store.FileStore;
import io.smelter.source.store.StoredFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Shows the zip files of another store as folders, so that their entries are files like any other: {@code export.zip/a.csv}.
 *
 * <p>An entry has its zip's modification time and version, and a fingerprint of its own content. So when a zip is replaced,
 * only the entries that differ count as changed. Files are read in the order of their names, so one open zip is enough.
 */
public final class ZipStore implements FileStore {
    private record Member(StoredFile zip, String nameInZip, StoredFile file) {}

    private record OpenZip(StoredFile zip, ZipArchive archive) {}

    private final FileStore outer;
    private final Spool spool;
    private final Map<String, Member> members = new HashMap<>();
    private final Map<String, Set<Entry>> folders = new HashMap<>();
    private @Nullable OpenZip open;
    private @Nullable Path download;

    public ZipStore(FileStore outer, Spool spool) {
        this.outer = outer;
        this.spool = spool;
    }

    /** Gives the entries of a zip that is named by itself, which must hold one kind of file. */
    public List<StoredFile> ofOneKind(StoredFile zip, @Nullable Format stated) {
        return index(zip).namesOfOneKind(stated).stream()
                .map(name -> member(zip.name() + "/" + name).file())
                .toList();
    }

    /** Gives the entries that a glob matches, from the zip's root. */
    public List<StoredFile> matching(StoredFile zip, String glob) {
        index(zip);
        return FileListing.of(this, zip.name(), glob).files();
    }

    /** Says whether a file was loaded from this very version of a zip. */
    public static boolean isFrom(LoadedFile loaded, StoredFile zip) {
        return loaded.name().startsWith(zip.name() + "/") && loaded.stamp().endsWith("@" + zip.stamp());
    }

    private ZipArchive index(StoredFile zip) {
        ZipArchive archive = archive(zip);
        archive.sizes().forEach((name, size) -> {
            StoredFile file = new StoredFile(this, zip.name() + "/" + name, size, zip.modified(), zip.stamp());
            members.put(file.name(), new Member(zip, name, file));
            for (Entry child = file; !child.name().equals(zip.name()); ) {
                String parent = child.name().substring(0, child.name().lastIndexOf('/'));
                folders.computeIfAbsent(parent, key -> new HashSet<>()).add(child);
                child = new Folder(parent, false);
            }
        });
        return archive;
    }

    private ZipArchive archive(StoredFile zip) {
        if (open == null || !open.zip().equals(zip)) {
            release();
            try {
                open = new OpenZip(zip, new ZipArchive(DataFile.of(zip, () -> download = spool.newFile())));
            } catch (IOException e) {
                throw StoredFile.unreadable(zip.name(), e);
            }
        }
        return open.archive();
    }

    private Member member(String name) {
        return requireNonNull(members.get(name));
    }

    @Override
    public String location() {
        return outer.location();
    }

    @Override
    public List<Entry> list(String folder, Predicate<String> isWanted) {
        return folders.getOrDefault(folder, Set.of()).stream()
                .filter(entry -> isWanted.test(entry.baseName()))
                .toList();
    }

    @Override
    public Optional<StoredFile> find(String name) throws IOException {
        Member member = members.get(name);
        return member == null
                ? Optional.empty()
                : outer.find(member.zip().name()).filter(member.zip()::equals).map(zip -> member.file());
    }

    @Override
    public InputStream open(String name) {
        Member member = member(name);
        return archive(member.zip()).open(member.nameInZip());
    }

    @Override
    public void release() {
        if (open != null) {
            IOUtils.closeQuietly(open.archive());
        }
        if (download != null) {
            Spool.remove(download);
        }
        open = null;
        download = null;
    }
}
