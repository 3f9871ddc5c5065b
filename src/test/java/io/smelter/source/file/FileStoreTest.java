package io.smelter.source.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.smelter.control.state.LoadedFile;
import io.smelter.error.Place;
import io.smelter.project.Extract;
import io.smelter.project.FileOptions;
import io.smelter.project.Source;
import io.smelter.source.input.DataFile;
import io.smelter.source.spool.Spool;
import io.smelter.source.store.FileListing;
import io.smelter.source.store.FileSet;
import io.smelter.source.store.FileStore;
import io.smelter.source.store.LocalFolder;
import io.smelter.source.store.StoredFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finding files needs only the methods of {@link FileStore}, as a store without a local disk shows. */
class FileStoreTest {
    private static final Instant NOON = Instant.parse("2026-01-31T12:00:00Z");
    private final MemoryStore store = new MemoryStore();

    private static final class MemoryStore implements FileStore {
        final Map<String, String> contents = new TreeMap<>();
        final List<String> opened = new ArrayList<>();

        @Override
        public String location() {
            return "memory";
        }

        @Override
        public List<Entry> list(String folder, Predicate<String> isWanted) {
            String prefix = folder.isEmpty() ? "" : folder + "/";
            return contents.keySet().stream()
                    .filter(name -> name.startsWith(prefix))
                    .map(name -> prefix + name.substring(prefix.length()).replaceFirst("/.*", ""))
                    .distinct()
                    .map(name -> find(name).map(Entry.class::cast).orElse(new Folder(name, false)))
                    .filter(entry -> isWanted.test(entry.baseName()))
                    .toList();
        }

        @Override
        public Optional<StoredFile> find(String name) {
            return Optional.ofNullable(contents.get(name))
                    .map(text -> new StoredFile(this, name, text.length(), FileTime.from(NOON), "v" + text.hashCode()));
        }

        @Override
        public InputStream open(String name) {
            opened.add(name);
            return new ByteArrayInputStream(contents.get(name).getBytes(UTF_8));
        }
    }

    private FileSet find(Source.Ready ready, List<LoadedFile> loaded, Instant now) {
        FileOptions options =
                new FileOptions(null, UTF_8, null, null, null, null, false, List.of(), null, null, null, null, false);
        try (Spool spool = Spool.open()) {
            return new FileSource(new Source.File(new Place("t.yaml", 1), "in/**/*.csv", ready, false, options), spool)
                    .find(store, new Extract.NewFiles(), loaded, now);
        }
    }

    @Test
    void onlyAFileWithANewVersionIsOpened() {
        store.contents.putAll(Map.of("in/a/day10.csv", "1", "in/a/day9.csv", "2", "in/b.csv.part", "3", "c.csv", "4"));
        Source.Ready always = new Source.Ready(null, null);
        FileSet first = find(always, List.of(), NOON);
        assertThat(first.present().keySet())
                .extracting(StoredFile::name)
                .containsExactly("in/a/day9.csv", "in/a/day10.csv");
        assertThat(first.unready()).containsOnlyKeys("in/b.csv.part");

        store.opened.clear();
        store.contents.put("in/a/day9.csv", "5");
        assertThat(find(always, List.copyOf(first.present().values()), NOON).summary())
                .isNotEqualTo(first.summary());
        assertThat(store.opened).containsExactly("in/a/day9.csv");
    }

    @Test
    void aFileIsReadyByTheGivenTimeAndItsMarker() {
        store.contents.putAll(Map.of("in/a.csv", "1", "in/a.csv.done", "", "in/b.csv", "2"));
        Source.Ready ready = new Source.Ready(Duration.ofMinutes(5), "{file}.done");
        assertThat(find(ready, List.of(), NOON.plusSeconds(299)).present()).isEmpty();
        FileSet later = find(ready, List.of(), NOON.plusSeconds(300));
        assertThat(later.presentByName()).containsOnlyKeys("in/a.csv");
        assertThat(later.unready()).isEqualTo(Map.of("in/b.csv", "no marker"));
    }

    @Test
    void aReaderGetsACopyAndALaterChangeIsNoticed(@TempDir Path folder) {
        store.contents.put("a.csv", "1");
        StoredFile file = store.find("a.csv").orElseThrow();
        assertThat(DataFile.of(file, () -> folder.resolve("copy")).path()).hasContent("1");
        file.requireUnchanged();
        store.contents.put("a.csv", "2");
        assertThatThrownBy(file::requireUnchanged).hasMessageStartingWith("a.csv: The file changed");
    }

    @Test
    void aLocalFileKeepsItsStoredStampAndFingerprint(@TempDir Path folder) throws IOException {
        Path path =
                Files.setLastModifiedTime(Files.writeString(folder.resolve("a.csv"), "123456789"), FileTime.from(NOON));
        FileSet files =
                FileSet.of(FileListing.of(new LocalFolder(folder), "a.csv"), file -> Optional.empty(), List.of());
        assertThat(files.present().values())
                .containsExactly(new LoadedFile(
                        "a.csv",
                        "9@2026-01-31T12:00:00Z@" + Files.getAttribute(path, "unix:ctime"),
                        "9-e3069283cbf43926"));
    }
}
