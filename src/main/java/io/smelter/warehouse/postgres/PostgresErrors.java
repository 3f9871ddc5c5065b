package io.smelter.warehouse.postgres;

import static io.smelter.error.Message.safe;
import static java.util.stream.Collectors.joining;

import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.warehouse.ErrorClassifier;
import io.smelter.warehouse.SqlFailure;
import io.smelter.warehouse.SqlStateErrors;
import java.io.EOFException;
import java.net.SocketException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Classifies PostgreSQL's errors by their SQLSTATE, and adds the remedy where there is a usual one. */
record PostgresErrors(boolean hasCitus) implements ErrorClassifier {
    private static final String UNDEFINED_TABLE = "42P01";

    @Override
    public SqlFailure classify(SQLException error) {
        ServerErrorMessage server = error instanceof PSQLException driver ? driver.getServerErrorMessage() : null;
        ErrorCode code = code(error);
        String words = server == null
                ? String.valueOf(error.getMessage())
                : Stream.of(server.getMessage(), server.getDetail(), server.getHint())
                        .filter(Objects::nonNull)
                        .map(part -> part.endsWith(".") ? part : part + ".")
                        .collect(joining(" "));
        CodedMessage coded = SqlFailure.quoting(code, SqlStateErrors.oneLine(words))
                .map(message -> message.plus(
                        safe(remedy(code, error) + (hasCitus && server != null ? CitusErrors.remedy(server) : ""))));
        boolean isTransient =
                code == ErrorCode.CONNECTION_FAILED || code == ErrorCode.DEADLOCK || code == ErrorCode.LOCK_TIMEOUT;
        return new SqlFailure(coded, 0, isTransient, error).atCharacter(server == null ? 0 : server.getPosition());
    }

    private static ErrorCode code(SQLException error) {
        String state = String.valueOf(error.getSQLState());
        boolean isTls = Stream.<Throwable>iterate(error, Objects::nonNull, Throwable::getCause)
                .anyMatch(CertificateException.class::isInstance);
        if (isTls) {
            return ErrorCode.CERTIFICATE_UNTRUSTED;
        } else if (state.equals("3D000") || state.equals("08004")) {
            return ErrorCode.LOGIN_FAILED;
        } else if (state.equals("55P03")) {
            return ErrorCode.LOCK_TIMEOUT;
        } else if (state.equals("25006")) {
            return ErrorCode.PERMISSION_DENIED;
        }
        // The pool's own errors have no state.
        return error.getSQLState() == null ? ErrorCode.CONNECTION_FAILED : SqlStateErrors.code(error);
    }

    /**
     * Says whether a login reached a server that cannot take it yet, or a proxy that dropped it. A host that refuses or stays silent is more likely a wrong one.
     */
    static boolean isOutage(SQLException error) {
        Throwable cause = error.getCause();
        boolean dropped = cause instanceof EOFException
                || (cause instanceof SocketException
                        && String.valueOf(cause.getMessage()).matches("(Connection reset|Broken pipe).*"));
        return dropped || String.valueOf(error.getSQLState()).matches("57P0[123]|53300");
    }

    private static String remedy(ErrorCode code, SQLException error) {
        return switch (String.valueOf(error.getSQLState())) {
            case "08001" -> " Check the host and port in the URL.";
            case "3D000" -> " Check the database's name in the URL, or create the database.";
            case "28000" -> " Check the user, and that pg_hba.conf lets it connect from here.";
            case "28P01", "08004" -> " Check the user and the password.";
            case "42501" -> " Grant the login what docs/postgresql.md lists.";
            case "25006" -> " Point the URL at the primary server, and not at a standby.";
            case "53100" -> " The server's disk is full. Make room, and try again.";
            default ->
                code == ErrorCode.CERTIFICATE_UNTRUSTED
                        ? " Name the server's root certificate with sslrootcert= in the URL."
                        : "";
        };
    }

    @Override
    public boolean isMissingTable(SqlFailure failure) {
        return hasState(failure, UNDEFINED_TABLE);
    }

    static boolean hasState(SqlFailure failure, String pattern) {
        return failure.getCause() instanceof SQLException error
                && String.valueOf(error.getSQLState()).matches(pattern);
    }
}
