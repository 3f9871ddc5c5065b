package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Secrets;
import io.smelter.project.Settings;
import io.smelter.sql.Engine;
import io.smelter.warehouse.ErrorClassifier;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.SqlStateErrors;
import io.smelter.warehouse.engine.Engines;
import java.io.IOException;
import java.sql.SQLException;
import java.util.stream.Stream;

/** A source's errors as sentences that name the connection, and never its password. */
record SourceErrors(Settings.Connection connection) {
    /** A shorter one is part of too many words, and hiding it there would give it away. */
    private static final int SHORTEST_HIDDEN = 4;

    private static final int MYSQL_DUPLICATE_COLUMN = 1060;

    Failure unreachable(SQLException error) {
        return failure("cannot be reached", error);
    }

    Failure unreadable(SQLException error) {
        if (Vendor.of(connection) == Vendor.MYSQL && error.getErrorCode() == MYSQL_DUPLICATE_COLUMN) {
            return new Failure(
                    ErrorCode.DUPLICATE_COLUMN.with(
                            "Two columns have the same name, but for letter case at most: {}. Give one another name in the query, with 'as'.",
                            error.getMessage()),
                    error);
        }
        return failure("could not be read", Vendor.of(connection) == Vendor.MYSQL ? asLostConnection(error) : error);
    }

    /** Connector/J reports a connection that is lost among the rows as a general error, with a stack trace for a message. */
    private static SQLException asLostConnection(SQLException error) {
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            if (cause instanceof IOException) {
                return new SQLException(cause.getMessage(), "08S01", error);
            }
        }
        return error;
    }

    private Failure failure(String what, SQLException error) {
        ErrorClassifier errors = Vendor.of(connection) == Vendor.SQLSERVER
                ? Engines.dialect(Engine.SQLSERVER).errors()
                : new SqlStateErrors();
        SqlFailure classified = errors.classify(error);
        return new Failure(
                classified
                        .code()
                        .with(
                                "The connection '{}' {}: {}",
                                safe(connection.name()),
                                safe(what),
                                classified.message().map(this::withoutPasswords)),
                classified);
    }

    /** Hides the passwords, since some drivers quote the URL or a part of it. */
    private String withoutPasswords(String text) {
        return Secrets.hide(
                text.replace(connection.url(), connection.location()),
                Stream.concat(Stream.ofNullable(connection.password()), Secrets.inJdbcUrl(connection.url()))
                        .filter(password -> password.length() >= SHORTEST_HIDDEN));
    }
}
