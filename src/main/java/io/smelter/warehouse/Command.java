package io.smelter.warehouse;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One statement or batch, whose results and printed messages are taken in turn. */
final class Command implements AutoCloseable {
    private final String sql;
    private final Statement statement;
    private final boolean isPrepared;
    private final Consumer<String> onMessage;
    private boolean started;
    private long changed;

    Command(Connection connection, Dialect dialect, String sql, @Nullable Object[] params, Consumer<String> onMessage)
            throws SQLException {
        List<@Nullable Object> values = BoundStatement.of(sql, params).values();
        // Users' SQL has no params: a ? in it is theirs, and a temporary table must outlive the statement.
        Optional<String> whole = values.isEmpty() ? Optional.of(sql) : dialect.withValues(sql, values);
        this.sql = whole.orElse(sql);
        this.isPrepared = whole.isEmpty();
        this.statement =
                isPrepared ? bound(connection.prepareStatement(sql), values, dialect) : connection.createStatement();
        this.onMessage = onMessage;
    }

    private static Statement bound(PreparedStatement statement, List<@Nullable Object> values, Dialect dialect)
            throws SQLException {
        for (int i = 0; i < values.size(); i++) {
            if (values.get(i) == null) {
                statement.setNull(i + 1, dialect.capabilities().nullBinding());
            } else {
                statement.setObject(i + 1, values.get(i));
            }
        }
        return statement;
    }

    Statement statement() {
        return statement;
    }

    /** Runs on to the next result that has rows; null once there are no more. */
    @Nullable
    ResultSet nextRows() throws SQLException {
        while (!advance()) {
            long count = statement.getLargeUpdateCount();
            if (count == -1) {
                return null;
            }
            changed = count;
        }
        return statement.getResultSet();
    }

    /** How many rows the last statement so far has changed. */
    long changed() {
        return changed;
    }

    private boolean advance() throws SQLException {
        try {
            if (started) {
                return statement.getMoreResults();
            }
            started = true;
            return isPrepared ? ((PreparedStatement) statement).execute() : statement.execute(sql);
        } finally {
            passOnMessages();
        }
    }

    private void passOnMessages() throws SQLException {
        if (!statement.isClosed()) {
            for (SQLWarning message = statement.getWarnings(); message != null; message = message.getNextWarning()) {
                onMessage.accept(String.valueOf(message.getMessage()));
            }
            statement.clearWarnings();
        }
    }

    @Override
    public void close() throws SQLException {
        statement.close();
    }
}
