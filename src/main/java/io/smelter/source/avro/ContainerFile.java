package io.smelter.source.avro;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.PlacedFailure;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import io.smelter.source.record.ItemReader;
import io.smelter.warehouse.Session;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.NoSuchElementException;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.SystemLimitException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * An Avro container file: a header with the schema, and then blocks of records.
 *
 * <p>Avro's reader takes a file that is cut short, or a block without records, for the file's end. So the blocks are
 * first walked, without unpacking them, to count the records that must then arrive.
 */
record ContainerFile(DataFile file, Schema schema, long blocks, long records) {
    private static final int MAX_BLOCK_BYTES = 64_000_000;
    private static final Set<String> CODECS = Set.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz");

    static {
        // This property is Avro's only way to limit an unpacked block. Its default is a quarter of the heap.
        System.getProperties()
                .putIfAbsent(SystemLimitException.MAX_DECOMPRESS_LENGTH_PROPERTY, Integer.toString(MAX_BLOCK_BYTES));
    }

    @FunctionalInterface
    interface RecordDecoder<T> {
        T decode(Decoder in) throws IOException;
    }

    static ContainerFile inspect(DataFile file, Session cancellable) {
        try (InputStream bytes = new BufferedInputStream(Files.newInputStream(file.path()))) {
            if (!Arrays.equals(bytes.readNBytes(DataFileConstants.MAGIC.length), DataFileConstants.MAGIC)) {
                throw file.failure(
                        0,
                        ErrorCode.MALFORMED_INPUT,
                        "This is not an Avro container file, which has its schema in its header. Fetch it again, or set 'format'.");
            }
            BinaryDecoder in = DecoderFactory.get().binaryDecoder(bytes, null);
            readHeader(file, in);
            byte[] marker = fixed(in, DataFileConstants.SYNC_SIZE);
            long blocks = 0;
            long records = 0;
            for (; !in.isEnd(); blocks++) {
                cancellable.requireNotCancelled();
                long count = in.readLong();
                long size = in.readLong();
                if (size > MAX_BLOCK_BYTES && size < Files.size(file.path())) {
                    throw blockTooLarge(file, records + 1);
                }
                in.skipFixed(Math.toIntExact(size));
                if (count < 0 || size < 0 || !Arrays.equals(fixed(in, marker.length), marker)) {
                    throw new EOFException();
                }
                records += count;
            }
            try (DataFileStream<?> header = open(file, decoder -> decoder)) {
                return new ContainerFile(file, header.getSchema(), blocks, records);
            }
        } catch (IOException | RuntimeException e) {
            throw explained(file, 0, e);
        }
    }

    private static void readHeader(DataFile file, BinaryDecoder in) throws IOException {
        long size = 0;
        for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
            String key = "";
            // Keys and values come in turn, each as a length and its bytes.
            for (long i = 0; i < 2 * block; i++) {
                int length = in.readInt();
                size += (long) length + Long.SIZE;
                if (size > Limits.RECORD_CHARS) {
                    throw file.failure(
                            0, ErrorCode.TOO_LARGE, "The file's header has more than 8 MB, which is the limit.");
                }
                String text = new String(fixed(in, length), StandardCharsets.UTF_8);
                if (key.equals(DataFileConstants.CODEC) && !CODECS.contains(text)) {
                    throw file.failure(
                            0,
                            ErrorCode.MALFORMED_INPUT,
                            "The file's codec '{}' is not one of Avro's. Export it with deflate, snappy or zstandard.",
                            text);
                }
                key = i % 2 == 0 ? text : "";
            }
        }
    }

    private static byte[] fixed(Decoder in, int length) throws IOException {
        byte[] bytes = new byte[length];
        in.readFixed(bytes);
        return bytes;
    }

    private static <T> DataFileStream<T> open(DataFile file, RecordDecoder<T> records) throws IOException {
        InputStream bytes = Files.newInputStream(file.path());
        try {
            return new DataFileStream<>(bytes, new DatumReader<>() {
                @Override
                public void setSchema(Schema unused) {}

                @Override
                public T read(T reuse, Decoder in) throws IOException {
                    return records.decode(in);
                }
            });
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(bytes);
            throw e;
        }
    }

    /** Streams what the decoder makes of each record. */
    <T> ItemReader<T> read(RecordDecoder<T> decoder) throws IOException {
        DataFileStream<T> stream = open(file, decoder);
        return new ItemReader<>() {
            private long read;

            @Override
            public @Nullable T next() {
                try {
                    // Asking again passes over an empty block. After the last record, it finds any bytes that are left.
                    for (long empty = 0; !stream.hasNext(); empty++) {
                        if (read == records) {
                            return null;
                        } else if (empty > blocks) {
                            throw new NoSuchElementException();
                        }
                    }
                    T item = stream.next();
                    read++;
                    return item;
                } catch (RuntimeException e) {
                    throw explained(file, read + 1, e);
                }
            }

            @Override
            public void close() throws IOException {
                stream.close();
            }
        };
    }

    /** Places a failure in the file. Avro reports damage by many kinds of exception, which may quote data. */
    private static Failure explained(DataFile file, long record, Exception cause) {
        if (cause instanceof Failure failure) {
            return failure instanceof PlacedFailure || failure.code() != ErrorCode.TOO_LARGE
                    ? failure
                    : file.failure(record, failure.code(), "{}", failure.message());
        } else if (cause instanceof FileSystemException) {
            return file.unreadable(cause);
        }
        return cause instanceof SystemLimitException
                ? blockTooLarge(file, record)
                : file.failure(
                        record, ErrorCode.MALFORMED_INPUT, "The Avro file is damaged or cut short. Fetch it again.");
    }

    private static Failure blockTooLarge(DataFile file, long record) {
        return file.failure(
                record,
                ErrorCode.TOO_LARGE,
                "A block of the file has more than 64 MB, which is the limit. Export it with a smaller sync interval.");
    }
}
