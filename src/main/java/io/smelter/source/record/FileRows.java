package io.smelter.source.record;

import io.smelter.source.Batch;
import io.smelter.source.TextShape;
import io.smelter.source.Trace;
import io.smelter.source.Workspace;
import io.smelter.source.input.DataFile;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Query;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Streams the rows of files that Java parses, one file after another, as their columns followed by the trace. */
public final class FileRows implements Rows {
    private static final int REASON = Trace.ALL.indexOf(Trace.REASON);
    private static final int RECORD = Trace.ALL.indexOf(Trace.RECORD);
    private static final int FILE = Trace.ALL.indexOf(Trace.FILE);
    private static final int LINE = Trace.ALL.indexOf(Trace.LINE);

    /** A row that its reader fills in. */
    public static final class Row {
        private final @Nullable Object[] cells;
        private final int width;

        public Row(int width, long line) {
            this.cells = new Object[width + Trace.ALL.size()];
            this.width = width;
            cells[width + LINE] = line;
        }

        public void set(int column, @Nullable Object value) {
            cells[column] = value;
        }

        public void reject(String reason, String whole) {
            cells[width + REASON] = reason;
            cells[width + RECORD] = whole;
        }
    }

    private record OpenFile(DataFile file, ItemReader<Row> rows) {}

    private final List<Column> columns;
    private final Iterator<FileContents<Row>> files;
    private @Nullable OpenFile current;
    private long count;

    public FileRows(List<FileContents<Row>> files, List<Column> values, Dialect dialect) {
        this.columns =
                Stream.concat(values.stream(), Trace.columns(dialect).stream()).toList();
        this.files = files.iterator();
    }

    /** Streams the files' rows into intake, as a batch of these text columns. */
    public static Batch batch(
            List<FileContents<Row>> files, List<Column> columns, Map<String, TextShape> shapes, Workspace workspace) {
        Session intake = workspace.intake();
        try (FileRows rows = new FileRows(files, columns, intake.dialect())) {
            Query received = workspace.receive(intake, rows.columns(), rows).query();
            return new Batch(new Relation(intake, received, columns), received, OptionalLong.of(rows.count()), shapes);
        }
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    /** Gives the number of rows read so far. */
    public long count() {
        return count;
    }

    @Override
    public @Nullable Object @Nullable [] next() {
        while (current != null || files.hasNext()) {
            OpenFile open = current != null ? current : open(files.next());
            current = open;
            try {
                Row row = open.rows().next();
                if (row != null) {
                    count++;
                    row.cells[row.width + FILE] = open.file().name();
                    return row.cells;
                }
            } catch (IOException e) {
                throw open.file().unreadable(e);
            }
            close();
        }
        return null;
    }

    private static OpenFile open(FileContents<Row> contents) {
        try {
            return new OpenFile(contents.file(), contents.opener().open());
        } catch (IOException e) {
            throw contents.file().unreadable(e);
        }
    }

    @Override
    public void close() {
        OpenFile open = current;
        current = null;
        if (open != null) {
            try {
                open.rows().close();
            } catch (IOException e) {
                throw open.file().unreadable(e);
            }
        }
    }
}
