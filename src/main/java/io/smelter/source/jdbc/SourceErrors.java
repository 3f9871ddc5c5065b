package io.smelter.source.jdbc;

import static io.smelter.error.Message.safe;

import io.smelter.error.Failure;
import io.smelter.project.Secrets;
import io.smelter.project.Settings;
import io.smelter.sql.Engine;
import io.smelter.warehouse.ErrorClassifier;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.SqlStateErrors;
import io.smelter.warehouse.engine.Engines;
import java.sql.SQLException;
import java.util.stream.Stream;

/** A source's errors as sentences that name the connection, and never its password. */
record SourceErrors(Settings.Connection connection) {
    /** A shorter one is part of too many words, and hiding it there would give it away. */
    private static final int SHORTEST_HIDDEN = 4;

    Failure unreachable(SQLException error) {
        return failure("cannot be reached", error);
    }

    Failure unreadable(SQLException error) {
        return failure("could not be read", error);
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
