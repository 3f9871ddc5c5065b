package io.smelter.source.archive;

import io.smelter.error.ErrorCode;
import io.smelter.source.input.DataFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/** Limits what is read while a zip file is opened. That is its list of entries, which is held in memory at ten times its size. */
final class DirectoryLimit implements SeekableByteChannel {
    private static final long MAX_BYTES = 10_000_000;

    private final DataFile file;
    private final SeekableByteChannel channel;
    private long remaining = MAX_BYTES;

    DirectoryLimit(DataFile file, SeekableByteChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    /** Ends the limit, once the list has been read. */
    void lift() {
        remaining = Long.MAX_VALUE;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        int count = channel.read(target);
        remaining -= Math.max(count, 0);
        if (remaining < 0) {
            throw file.failure(
                    0,
                    ErrorCode.TOO_LARGE,
                    "The zip file's list of entries is over the limit of 10 MB, or about 100,000 files. Split it.");
        }
        return count;
    }

    @Override
    public long position() throws IOException {
        return channel.position();
    }

    @Override
    public SeekableByteChannel position(long position) throws IOException {
        channel.position(position);
        return this;
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public int write(ByteBuffer source) {
        throw new NonWritableChannelException();
    }

    @Override
    public SeekableByteChannel truncate(long size) {
        throw new NonWritableChannelException();
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
