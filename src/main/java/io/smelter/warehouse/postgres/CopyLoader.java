package io.smelter.warehouse.postgres;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.Engine;
import io.smelter.sql.SqlType;
import io.smelter.sql.Values;
import io.smelter.warehouse.BulkLoader;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Relation;
import io.smelter.warehouse.Rows;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.slf4j.LoggerFactory;

/**
 * Loads by {@code COPY}, as CSV, inside the session's transaction.
 *
 * <p>Rows from intake do not pass through JDBC. DuckDB writes them to a file on its own threads, and the file is sent while
 * it grows, so that both engines work at once.
 */
record CopyLoader(Session session, ScratchFiles scratch) implements BulkLoader {
    private static final int CHUNK = 1 << 17;

    private interface Sender {
        void sendTo(CopyIn copy) throws IOException, SQLException;
    }

    @Override
    public long load(String table, List<Column> columns, Rows rows) {
        try {
            return copy(table, columns, copy -> {
                StringBuilder lines = new StringBuilder();
                for (Object[] row; (row = rows.next()) != null; ) {
                    for (int i = 0; i < row.length; i++) {
                        append(lines, columns.get(i), row[i]).append(i == row.length - 1 ? '\n' : ',');
                    }
                    if (lines.length() > CHUNK) {
                        send(lines, copy);
                    }
                }
                send(lines, copy);
            });
        } catch (SQLException e) {
            throw session.failure(e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void send(StringBuilder lines, CopyIn copy) throws SQLException {
        session.requireNotCancelled();
        byte[] bytes = lines.toString().getBytes(StandardCharsets.UTF_8);
        copy.writeToCopy(bytes, 0, bytes.length);
        lines.setLength(0);
    }

    /** Writes a value. Text is always quoted, because an empty field stands for null. */
    private static StringBuilder append(StringBuilder line, Column column, @Nullable Object value) {
        if (value == null) {
            return line;
        }
        SqlType type = column.type();
        return switch (type.kind()) {
            case TEXT, JSON, OTHER ->
                line.append('"')
                        .append(PostgresDialect.withoutNul(Values.format(value)).replace("\"", "\"\""))
                        .append('"');
            case BINARY -> line.append("\\x").append(HexFormat.of().formatHex((byte[]) value));
            // The server would round without a word.
            case DECIMAL ->
                line.append(Values.format(
                        value instanceof BigDecimal number && number.scale() > type.scale()
                                ? number.setScale(type.scale(), RoundingMode.UNNECESSARY)
                                : value));
            // The digits of a double are those of the very same number, whichever of the two types the column has.
            case REAL -> line.append(((Number) value).doubleValue());
            default -> line.append(Values.format(value));
        };
    }

    @Override
    public long load(String table, Relation rows) {
        Session intake = rows.session();
        if (intake.dialect().engine() != Engine.DUCKDB) {
            return BulkLoader.super.load(table, rows);
        }
        String select = rows.query()
                .select(rows.columns().stream().map(CopyLoader::exported).collect(joining(", ")))
                .sql();
        // Quoting keeps an empty text apart from a null, and a lone backslash and dot from the end of the data.
        String quoted = rows.columns().size() == 1 ? ", force_quote *" : "";
        return scratch.through(session, file -> {
            String export = "copy (" + select + ") to " + intake.dialect().text(file.toString())
                    + " (format csv, header false, use_tmp_file false, compression none" + quoted + ")";
            CompletableFuture<Long> written = CompletableFuture.supplyAsync(
                    () -> intake.execute(export), task -> new Thread(task, "smelter-export").start());
            try (FileChannel growing = FileChannel.open(file)) {
                long copied = copy(table, rows.columns(), copy -> follow(growing, written, copy));
                if (copied != written.join()) {
                    throw new IllegalStateException("The server took " + copied + " of " + written.join() + " rows");
                }
                return copied;
            } finally {
                stop(intake, written);
            }
        });
    }

    private static String exported(Column column) {
        String value = column.quoted();
        return switch (column.type().kind()) {
                    case TEXT ->
                        "case when contains(cast(%1$s as varchar), chr(0)) then replace(cast(%1$s as varchar), chr(0), '%2$s') else cast(%1$s as varchar) end"
                                .formatted(value, PostgresDialect.withoutNul("\0"));
                    case BINARY -> "'\\x' || hex(" + value + ")";
                    case REAL -> "cast(" + value + " as double)";
                    default -> value;
                }
                + " as " + value;
    }

    /**
     * Sends what the file has until its writer is done, and then throws the writer's failure if it had one. The writer may
     * fill a later block before an earlier one. The gap reads as zero bytes, which no row has, so sending waits there.
     */
    private void follow(FileChannel file, CompletableFuture<Long> written, CopyIn copy)
            throws IOException, SQLException {
        byte[] chunk = new byte[CHUNK];
        long position = 0;
        while (true) {
            session.requireNotCancelled();
            boolean wasDone = written.isDone();
            int read = file.read(ByteBuffer.wrap(chunk), position);
            int length = wasDone ? read : beforeZero(chunk, read);
            if (length > 0) {
                copy.writeToCopy(chunk, 0, length);
                position += length;
            } else if (wasDone) {
                break;
            } else {
                LockSupport.parkNanos(500_000);
            }
        }
        try {
            written.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    private static int beforeZero(byte[] bytes, int length) {
        int end = 0;
        while (end < length && bytes[end] != 0) {
            end++;
        }
        return end;
    }

    /** Waits for the writer, cancelling it if it is still at work, since its session is about to be used or closed. */
    private static void stop(Session intake, CompletableFuture<Long> written) {
        while (!written.isDone()) {
            intake.cancel();
            LockSupport.parkNanos(10_000_000);
        }
    }

    /** Runs a copy. One that its sender gives up is cancelled, so that the connection can still roll back. */
    private long copy(String table, List<Column> columns, Sender sender) throws IOException, SQLException {
        String sql = "copy " + table + " (" + Column.list(columns) + ") from stdin (format csv)";
        CopyIn copy = session.unwrap(PGConnection.class, sql).getCopyAPI().copyIn(sql);
        long rows;
        try {
            sender.sendTo(copy);
            rows = copy.endCopy();
        } finally {
            cancelIfActive(copy);
        }
        ((PostgresCatalog) session.catalog()).afterInsert(table, rows);
        return rows;
    }

    private void cancelIfActive(CopyIn copy) {
        if (copy.isActive()) {
            session.markFailed();
            try {
                copy.cancelCopy();
            } catch (SQLException e) {
                LoggerFactory.getLogger(CopyLoader.class).debug("The copy had failed already", e);
            }
        }
    }
}
