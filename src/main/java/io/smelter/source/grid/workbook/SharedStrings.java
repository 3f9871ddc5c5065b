package io.smelter.source.grid.workbook;

import io.smelter.error.ErrorCode;
import io.smelter.source.grid.table.Cell;
import io.smelter.source.input.DataFile;
import io.smelter.source.record.Field.Kind;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a workbook's distinct texts in two temporary files: their UTF-8, and where each one starts. They are written
 * when a cell first needs one. The heap could not hold those of several large workbooks that load at once.
 */
final class SharedStrings {
    private static final int MAX_BYTES = 1_000_000_000;
    /** A smaller file is read and not mapped, because Windows cannot delete a file while it is mapped. */
    private static final int MAPPED_BYTES = 16_000_000;

    @FunctionalInterface
    interface Loader {
        void addAll(Consumer<String> texts) throws IOException;
    }

    private record Spooled(Path texts, Path starts, BitSet errors) {}

    private final DataFile file;
    private final Supplier<Path> temporaryFile;
    private final Loader loader;
    private @Nullable Spooled spooled;

    SharedStrings(DataFile file, Supplier<Path> temporaryFile, Loader loader) {
        this.file = file;
        this.temporaryFile = temporaryFile;
        this.loader = loader;
    }

    /** Gives a function from a text's index to its cell. */
    IntFunction<Cell> open() throws IOException {
        if (spooled == null) {
            spooled = spool();
        }
        ByteBuffer texts = contents(spooled.texts());
        IntBuffer starts = contents(spooled.starts()).asIntBuffer();
        BitSet errors = spooled.errors();
        return index -> {
            byte[] bytes = new byte[starts.get(index + 1) - starts.get(index)];
            texts.get(starts.get(index), bytes);
            return Cell.of(errors.get(index) ? Kind.ERROR : Kind.TEXT, new String(bytes, StandardCharsets.UTF_8));
        };
    }

    private Spooled spool() throws IOException {
        Spooled to = new Spooled(temporaryFile.get(), temporaryFile.get(), new BitSet());
        try (DataOutputStream texts = output(to.texts());
                DataOutputStream starts = output(to.starts())) {
            loader.addAll(text -> {
                Cell cell = StoredCell.text(text);
                to.errors().set(starts.size() / Integer.BYTES, cell.kind() == Kind.ERROR);
                try {
                    starts.writeInt(texts.size());
                    texts.write(cell.text().getBytes(StandardCharsets.UTF_8));
                } catch (IOException e) {
                    // A full disk must not pass for a damaged workbook.
                    throw file.unreadable(e);
                }
                if (texts.size() + starts.size() > MAX_BYTES) {
                    throw file.failure(
                            0,
                            ErrorCode.TOO_LARGE,
                            "The workbook has more than 1 GB of distinct text, which is the limit. Save it as CSV.");
                }
            });
            starts.writeInt(texts.size());
        }
        return to;
    }

    private static DataOutputStream output(Path path) throws IOException {
        return new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(path)));
    }

    private static ByteBuffer contents(Path path) throws IOException {
        if (Files.size(path) < MAPPED_BYTES) {
            return ByteBuffer.wrap(Files.readAllBytes(path));
        }
        try (FileChannel channel = FileChannel.open(path)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
        }
    }
}
