package io.smelter.source.grid.workbook;

import io.smelter.error.ErrorCode;
import io.smelter.source.input.DataFile;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.util.List;
import org.apache.poi.hssf.record.FilePassRecord;
import org.apache.poi.hssf.record.RecordInputStream;
import org.apache.poi.poifs.crypt.Decryptor;
import org.apache.poi.poifs.crypt.EncryptionInfo;
import org.apache.poi.poifs.filesystem.DirectoryNode;
import org.apache.poi.poifs.filesystem.POIFSFileSystem;
import org.jspecify.annotations.Nullable;

/**
 * Streams the records of an xls file, through the stream that POI's event API reads. Here the caller pulls them, and
 * parses only those that it needs, so a drawing or a formula that POI does not know is no obstacle.
 */
final class XlsRecords implements Closeable {
    static final int END = -1;
    private static final int HEADER_BYTES = 4;
    /** A workbook says that it is encrypted within its first three records. */
    private static final int CLEAR_RECORDS = 3;

    private final DataFile file;
    private final POIFSFileSystem compound;
    private @Nullable RecordInputStream records;
    private final int start;
    private int position;

    /** Opens the records from this position in the workbook's stream. */
    XlsRecords(DataFile file, int start) throws IOException {
        this.file = file;
        this.start = start;
        this.compound = new POIFSFileSystem(file.path().toFile(), true);
    }

    /** Moves to the next record, and gives its type or {@link #END}. */
    int next() throws IOException {
        RecordInputStream in = current();
        while (true) {
            if (in.remaining() > 0) {
                in.readRemainder();
            }
            if (!in.hasNextRecord()) {
                return END;
            }
            in.nextRecord();
            if (position >= start) {
                return in.getSid() & 0xFFFF;
            }
            position += HEADER_BYTES + in.remaining();
        }
    }

    /** Gives the stream, from which the current record's content is read. */
    RecordInputStream current() throws IOException {
        if (records == null) {
            records = open();
        }
        return records;
    }

    private RecordInputStream open() throws IOException {
        InputStream bytes = workbookStream();
        RecordInputStream head = new RecordInputStream(bytes);
        for (int i = 0; i < CLEAR_RECORDS && head.hasNextRecord(); i++) {
            head.nextRecord();
            position += HEADER_BYTES + head.remaining();
            if (head.getSid() == FilePassRecord.sid) {
                // The key depends on the position, so the records up to the start are read and passed over.
                return new RecordInputStream(bytes, key(new FilePassRecord(head).getEncryptionInfo()), position);
            }
            head.readRemainder();
        }
        InputStream clear = workbookStream();
        clear.skipNBytes(start);
        position = start;
        return new RecordInputStream(new BufferedInputStream(clear));
    }

    /** Excel encrypts a workbook whose structure is protected with a fixed password, and opens it without asking. */
    private EncryptionInfo key(EncryptionInfo encryption) {
        try {
            if (encryption.getDecryptor().verifyPassword(Decryptor.DEFAULT_PASSWORD)) {
                return encryption;
            }
        } catch (GeneralSecurityException e) {
            throw Workbooks.locked(file);
        }
        throw Workbooks.locked(file);
    }

    private InputStream workbookStream() throws IOException {
        DirectoryNode root = compound.getRoot();
        for (String name : List.of("Workbook", "Book")) {
            if (root.hasEntryCaseInsensitive(name)) {
                return root.createDocumentInputStream(root.getEntryCaseInsensitive(name));
            }
        }
        throw root.hasEntryCaseInsensitive(Decryptor.DEFAULT_POIFS_ENTRY)
                ? Workbooks.locked(file)
                : file.failure(0, ErrorCode.MALFORMED_INPUT, "This is an Office file, but not a workbook.");
    }

    @Override
    public void close() throws IOException {
        compound.close();
    }
}
