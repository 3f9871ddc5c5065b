package io.smelter.source.jdbc;

import io.smelter.error.Failure;
import io.smelter.project.Secrets;
import io.smelter.project.Settings;
import io.smelter.sql.Engine;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.engine.Engines;
import java.io.IOException;
import java.sql.SQLException;
import java.util.stream.Stream;

/** A source's errors as sentences that name the connection, and never its password. */
record SourceFaults(Settings.Connection connection) {
    /** A shorter one is part of too many words, and hiding it there would give it away. */
    private static final int SHORTEST_HIDDEN = 4;

    Failure unreachable(SQLException error) {
        return failure("cannot be reached", error);
    }

    Failure unreadable(SQLException error) {
        return failure("could not be read", error);
    }

    private Failure failure(String what, SQLException error) {
        SqlFailure explained = connection.engine() == Engine.SQLSERVER
                ? Engines.dialect(Engine.SQLSERVER).explain(error)
                : standard(error);
        // Some drivers quote the URL, or a part of it.
        String message = Secrets.hide(
                explained.getMessage().replace(connection.url(), connection.location()),
                Stream.concat(Stream.ofNullable(connection.password()), Secrets.inJdbcUrl(connection.url()))
                        .filter(password -> password.length() >= SHORTEST_HIDDEN));
        return new Failure("The connection '" + connection.name() + "' " + what + ": " + message, explained);
    }

    /** By the standard's codes: a lost connection, a deadlock, a server that is shutting down or full. */
    private static SqlFailure standard(SQLException error) {
        boolean isTransient = String.valueOf(error.getSQLState()).matches("08(?!004).*|40.*|57P0.*|53300");
        String cause = error.getCause() instanceof IOException io && io.getMessage() != null
                ? " (" + io.getMessage() + ")"
                : "";
        return new SqlFailure(
                String.valueOf(error.getMessage()).strip().replaceAll("\\s*\\n\\s*", " ") + cause,
                0,
                isTransient,
                error);
    }
}
