package io.smelter.source.parquet;

import io.smelter.error.ErrorCode;
import io.smelter.source.input.DataFile;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/**
 * Changes the types in the footer of a file's copy, so that DuckDB hands over what it would otherwise round. The pages
 * stay as they are, since each new type is stored just as the old one.
 */
final class Footer {
    /** The footer is held in memory, at many times its size. */
    private static final int MAX_BYTES = 16_000_000;
    /** A file ends with its footer's length and the letters PAR1. */
    private static final int TAIL_BYTES = 8;

    private static final int INT96_BYTES = 12;

    private Footer() {}

    /** Makes bytes of these decimals and INT96 timestamps, and local times of these times. */
    static void retype(DataFile file, Path copy, List<SchemaNode> nodes) throws IOException {
        try (FileChannel channel = FileChannel.open(copy, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            ByteBuffer tail = ByteBuffer.allocate(TAIL_BYTES).order(ByteOrder.LITTLE_ENDIAN);
            channel.read(tail, channel.size() - TAIL_BYTES);
            int length = tail.getInt(0);
            if (length > MAX_BYTES) {
                throw file.failure(
                        0,
                        ErrorCode.TOO_LARGE,
                        "To read column '{}' exactly, the file's metadata may have at most 16 MB. Split the file.",
                        nodes.get(0).name());
            }
            long start = channel.size() - TAIL_BYTES - length;
            FileMetaData metadata =
                    Util.readFileMetaData(new BufferedInputStream(Channels.newInputStream(channel.position(start))));
            nodes.forEach(node -> retype(node, metadata.getSchema().get(node.index())));
            OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel.truncate(start)));
            Util.writeFileMetaData(metadata, out);
            out.flush();
            out.write(tail.putInt(0, Math.toIntExact(channel.size() - start)).array());
            out.flush();
        }
    }

    private static void retype(SchemaNode node, SchemaElement element) {
        if (node.isInt96()) {
            element.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(INT96_BYTES);
        } else if (node.isWideDecimal()) {
            element.unsetLogicalType();
            element.unsetConverted_type();
            element.unsetPrecision();
            element.unsetScale();
        } else {
            element.getLogicalType().getTIME().setIsAdjustedToUTC(false);
        }
    }
}
