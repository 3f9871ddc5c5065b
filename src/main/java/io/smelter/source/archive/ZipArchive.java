package io.smelter.source.archive;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Format;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.source.store.FileListing;
import io.smelter.source.store.FileOrder;
import io.smelter.sql.Names;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.apache.commons.io.input.ChecksumInputStream;
import org.jspecify.annotations.Nullable;

/** An open zip file. Its entries' names are only ever labels: nothing is written under them. */
public final class ZipArchive implements Closeable {
    private static final Pattern SIGNATURE = Pattern.compile("PK\\x03\\x04|PK\\x05\\x06");
    private static final Set<ZipMethod> METHODS = EnumSet.of(
            ZipMethod.STORED, ZipMethod.DEFLATED, ZipMethod.ENHANCED_DEFLATED, ZipMethod.BZIP2, ZipMethod.ZSTD);

    private static final int MAX_NAME_CHARS = 1000;

    /** What operating systems, Office and Spark leave in a folder. */
    private static final Pattern NOT_DATA =
            Pattern.compile("(?i)(^|/)(\\.|~\\$|__MACOSX/|(_SUCCESS|Thumbs\\.db|desktop\\.ini)$)");

    private final DataFile file;
    private final UnpackGuard guard;
    private final ZipFile zip;
    private final Map<String, ZipArchiveEntry> entries = new TreeMap<>(FileOrder::compare);

    ZipArchive(DataFile file) throws IOException {
        this.file = file;
        this.guard = new UnpackGuard(file, "zip");
        this.zip = openDirectory();
        for (ZipArchiveEntry entry : Collections.list(zip.getEntries())) {
            String name = entry.getName()
                    .replace('\\', '/')
                    .replaceAll("\\p{Cntrl}", "?")
                    .replaceAll("(?<![^/])\\.?/", "");
            if (name.length() > MAX_NAME_CHARS) {
                zip.close();
                throw file.failure(
                        0,
                        ErrorCode.TOO_LARGE,
                        "A path in the zip file has over {} characters, which is the limit. Pack it again.",
                        MAX_NAME_CHARS);
            }
            if (!name.isEmpty() && !name.endsWith("/") && entries.put(name, entry) != null) {
                zip.close();
                throw file.failure(
                        0, ErrorCode.DUPLICATE_FILE, "The zip file holds {} twice. Pack it again.", safe(name));
            }
        }
    }

    private ZipFile openDirectory() throws IOException {
        DirectoryLimit channel = new DirectoryLimit(file, Files.newByteChannel(file.path()));
        try {
            ZipFile opened = ZipFile.builder()
                    .setSeekableByteChannel(channel)
                    .setIgnoreLocalFileHeader(true)
                    .get();
            channel.lift();
            return opened;
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e instanceof Failure tooLarge ? tooLarge : guard.damaged();
        }
    }

    public static boolean isZipName(String name) {
        return fold(name).endsWith(".zip");
    }

    /**
     * Gives the files that a zip from a URL or a push holds, in the spool. Any other file comes back as it is, and so does a
     * workbook, which is a zip too.
     *
     * @param stated the source's {@code format}, if it has one
     */
    public static List<DataFile> expanded(DataFile file, @Nullable Format stated, Workspace workspace) {
        if (file.format() == Format.XLSX
                || !SIGNATURE.matcher(file.head(Compression.HEAD_BYTES)).lookingAt()) {
            return List.of(file);
        }
        try (ZipArchive zip = new ZipArchive(file)) {
            if (zip.entries.keySet().stream()
                    .anyMatch(name -> name.matches("\\[Content_Types]\\.xml|xl/workbook\\.xml|mimetype"))) {
                return List.of(file);
            }
            List<DataFile> files = new ArrayList<>();
            for (String name : zip.namesOfOneKind(stated)) {
                try (InputStream bytes = zip.open(name)) {
                    files.add(DataFile.spooled(
                            file.name() + "/" + name,
                            Compression.spool(bytes, workspace),
                            Format.ofFileName(name).or(() -> Optional.ofNullable(file.format()))));
                }
            }
            return files;
        } catch (IOException e) {
            throw file.unreadable(e);
        }
    }

    /** Gives the size of each file, by its name, in {@link FileOrder}. */
    Map<String, Long> sizes() {
        Map<String, Long> sizes = new LinkedHashMap<>();
        entries.forEach((name, entry) -> sizes.put(name, entry.getSize()));
        return sizes;
    }

    /** Gives all the files if they have one extension, or else those of the stated format. Otherwise it asks. */
    List<String> namesOfOneKind(@Nullable Format stated) {
        List<String> names = entries.keySet().stream()
                .filter(name -> !NOT_DATA.matcher(name).find() && !FileListing.isInUnfinishedFolder(name))
                .toList();
        if (names.isEmpty()) {
            throw file.failure(0, ErrorCode.EMPTY_INPUT, "The zip file holds no files. Export it again.");
        }
        List<String> kinds =
                names.stream().map(ZipArchive::kind).distinct().sorted().toList();
        if (kinds.size() == 1) {
            return names;
        }
        List<String> ofFormat = names.stream()
                .filter(name -> stated != null && Format.ofFileName(name).equals(Optional.of(stated)))
                .toList();
        if (ofFormat.isEmpty()) {
            String likely = names.stream()
                    .filter(name -> Format.ofFileName(name).isPresent())
                    .findFirst()
                    .orElse(names.get(0));
            throw file.failure(
                    0,
                    ErrorCode.AMBIGUOUS_LAYOUT,
                    "The zip file holds several kinds of file: {}. Say which to read: {}.",
                    safe(Names.abridge(kinds)),
                    safe(
                            isZipName(file.name())
                                    ? "file: \"" + file.name() + (likely.contains("/") ? "/**/" : "/") + kind(likely)
                                            + "\""
                                    : "set 'format' in the source"));
        }
        return ofFormat;
    }

    /** Gives a pattern for the name's extension, or the name itself if it has none. */
    private static String kind(String name) {
        return fold(name).replaceFirst(".*/", "").replaceFirst("^.*?(\\.[^.]+(\\.(gz|bz2|zst))?)$", "*$1");
    }

    /** Opens an entry, whose checksum is verified at its end. One that is itself compressed is unpacked under the same limit. */
    InputStream open(String name) {
        ZipArchiveEntry entry = entries.get(name);
        if (entry == null) {
            throw file.failure(
                    0, ErrorCode.FILE_CHANGED, "The file changed while it was read. Run again once it is complete.");
        }
        if (entry.getGeneralPurposeBit().usesEncryption()
                || !METHODS.contains(ZipMethod.getMethodByCode(entry.getMethod()))) {
            throw file.failure(
                    0,
                    ErrorCode.MALFORMED_INPUT,
                    "{} has a password, or is packed by a rare method. Pack it again as a plain zip.",
                    safe(name));
        }
        return guard.guard(() -> {
            InputStream bytes = buffered(ChecksumInputStream.builder()
                    .setChecksum(new CRC32())
                    .setExpectedChecksumValue(entry.getCrc())
                    .setInputStream(zip.getInputStream(entry))
                    .get());
            Optional<Compression> inner = Compression.of(head(bytes));
            InputStream plain = inner.isPresent() ? buffered(inner.get().open(bytes)) : bytes;
            String head = head(plain);
            // Each level would multiply the limit.
            if (Compression.of(head).isPresent()
                    || (SIGNATURE.matcher(head).lookingAt()
                            && !Format.ofFileName(name).equals(Optional.of(Format.XLSX)))) {
                plain.close();
                throw file.failure(
                        0,
                        ErrorCode.MALFORMED_INPUT,
                        "{} is an archive within an archive. Unpack the outer one.",
                        safe(name));
            }
            return plain;
        });
    }

    private static InputStream buffered(InputStream bytes) {
        return new BufferedInputStream(bytes, Compression.CHUNK_BYTES);
    }

    private static String head(InputStream bytes) throws IOException {
        bytes.mark(Compression.HEAD_BYTES);
        String head = new String(bytes.readNBytes(Compression.HEAD_BYTES), StandardCharsets.ISO_8859_1);
        bytes.reset();
        return head;
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
