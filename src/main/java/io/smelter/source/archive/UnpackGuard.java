package io.smelter.source.archive;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.source.input.DataFile;
import io.smelter.source.input.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.ProxyInputStream;

/** Counts all that is unpacked from one file against the limit, since the sizes that it states need not be true. */
final class UnpackGuard {
    private final DataFile file;
    private final String kind;
    private final long packed;
    private long unpacked;

    UnpackGuard(DataFile file, String kind) throws IOException {
        this.file = file;
        this.kind = kind;
        this.packed = Files.size(file.path());
    }

    /** Opens a stream of unpacked bytes, which fails past the limit and says so if the file is damaged. */
    InputStream guard(IOSupplier<InputStream> opener) {
        try {
            return new ProxyInputStream(opener.get()) {
                @Override
                protected void afterRead(int count) {
                    unpacked += Math.max(count, 0);
                    Limits.requireUnpackable(file, packed, unpacked);
                }

                @Override
                protected void handleIOException(IOException e) {
                    throw damaged();
                }
            };
        } catch (IOException e) {
            throw damaged();
        }
    }

    Failure damaged() {
        return file.failure(
                0, ErrorCode.MALFORMED_INPUT, "The {} file is damaged or cut short. Fetch it again.", safe(kind));
    }
}
