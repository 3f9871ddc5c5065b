package io.smelter.warehouse.postgres;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Lends files for rows on their way to the server, in a folder that intake may write to. */
record ScratchFiles(@Nullable Path folder) {
    interface Work {
        long with(Path file) throws IOException, SQLException;
    }

    /** Runs work that copies rows through an empty file, which is deleted afterwards. */
    long through(Session session, Work work) {
        try {
            Path file = folder == null
                    ? Files.createTempFile("smelter", ".copy")
                    : Files.createTempFile(Files.createDirectories(folder), "rows", ".copy");
            try {
                return work.with(file);
            } finally {
                Files.deleteIfExists(file);
            }
        } catch (SQLException e) {
            throw session.failure(e);
        } catch (IOException e) {
            throw new Failure(
                    (Failure.saysDiskFull(e.getMessage()) ? ErrorCode.DISK_FULL : ErrorCode.FILE_UNREADABLE)
                            .with("Rows cannot be passed through a temporary file: {}", safe(e.getMessage())),
                    e);
        }
    }
}
