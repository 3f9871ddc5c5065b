package io.smelter.warehouse.sqlserver;

import static io.smelter.error.Message.safe;
import static io.smelter.sql.Names.fold;

import com.microsoft.sqlserver.jdbc.SQLServerError;
import com.microsoft.sqlserver.jdbc.SQLServerException;
import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.warehouse.ErrorClassifier;
import io.smelter.warehouse.SqlFailure;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;

/** Classifies SQL Server's errors by their numbers, which are the same in every language, and its driver's by their words. */
final class SqlServerErrors implements ErrorClassifier {
    private static final int DEADLOCK = 1205;
    private static final int LOCK_TIMEOUT = 1222;
    private static final int INVALID_OBJECT = 208;
    /** Babelfish gives this number, and PostgreSQL's words, for an error that it has no number of SQL Server's for. */
    private static final int BABELFISH_UNNUMBERED = 33557097;

    /** The server ends the session after an error of this severity. */
    private static final int FATAL_SEVERITY = 20;
    /** Failover, throttling and dropped connections: the driver's own list, a server that is shutting down, a database that is recovering (922), and an availability group that has no primary here yet (976, 983). */
    private static final Set<Integer> CONNECTION_ERRORS = Set.of(
            64, 233, 922, 976, 983, 4060, 4221, 6005, 10053, 10054, 10928, 10929, 40020, 40143, 40166, 40197, 40501,
            40540, 40613, 42108, 42109, 49918, 49919, 49920);

    /** A data file, the log, tempdb, or Azure's quota for a database or a pool. */
    private static final Set<Integer> OUT_OF_SPACE = Set.of(1101, 1105, 1132, 3958, 5149, 9002, 40544, 40551, 40552);

    @Override
    public SqlFailure classify(SQLException error) {
        SQLServerError detail = error instanceof SQLServerException server ? server.getSQLServerError() : null;
        String procedure = detail == null ? "" : Objects.toString(detail.getProcedureName(), "");
        int line = detail == null ? 0 : (int) detail.getLineNumber();
        ErrorCode code = code(error);
        Message where = procedure.isEmpty() ? Message.EMPTY : Message.of("In {}, line {}: ", safe(procedure), line);
        CodedMessage coded = SqlFailure.quoting(code, String.valueOf(error.getMessage()))
                .map(words -> where.plus(words).plus(safe(remedy(code, error))));
        return new SqlFailure(coded, procedure.isEmpty() ? line : 0, isTransient(error), error);
    }

    @Override
    public boolean isMissingTable(SqlFailure failure) {
        return ErrorClassifier.super.isMissingTable(failure)
                || (failure.getCause() instanceof SQLException error && error.getErrorCode() == INVALID_OBJECT);
    }

    private ErrorCode code(SQLException error) {
        if (isCertificate(error)) {
            return ErrorCode.CERTIFICATE_UNTRUSTED;
        } else if (isLockTimeout(error)) {
            return ErrorCode.LOCK_TIMEOUT;
        } else if (OUT_OF_SPACE.contains(error.getErrorCode())) {
            return ErrorCode.DISK_FULL;
        } else if (error.getErrorCode() == BABELFISH_UNNUMBERED
                && says(error, "^(column|function) .* does not exist")) {
            return ErrorCode.UNKNOWN_OBJECT;
        }
        return switch (error.getErrorCode()) {
            case DEADLOCK -> ErrorCode.DEADLOCK;

            case 911, 4060, 18456 -> ErrorCode.LOGIN_FAILED;
            case 229, 230, 262, 297, 300, 916, 2760, 15247 -> ErrorCode.PERMISSION_DENIED;
            case 102, 105, 156 -> ErrorCode.SQL_SYNTAX;
            case 195, 207, INVALID_OBJECT, 209, 2812, 4104, 4121 -> ErrorCode.UNKNOWN_OBJECT;
            case 220, 232, 241, 242, 245, 248, 2628, 8114, 8115, 8134, 8152, 8169 -> ErrorCode.INVALID_VALUE;
            case 515, 547, 2601, 2627 -> ErrorCode.CONSTRAINT_VIOLATED;
            case 511, 1701 -> ErrorCode.TOO_LARGE;
            case 701, 8645 -> ErrorCode.OUT_OF_MEMORY;
            default ->
                isConnectionLost(error)
                        ? ErrorCode.CONNECTION_FAILED
                        : says(error, "permission (was )?denied|do not have permission")
                                ? ErrorCode.PERMISSION_DENIED
                                : ErrorCode.SQL_ERROR;
        };
    }

    /** Says whether to try again. Azure ends the session of a full database, but the same load would only fill it again. */
    private boolean isTransient(SQLException error) {
        return error.getErrorCode() == DEADLOCK
                || isLockTimeout(error)
                || (isConnectionLost(error) && !OUT_OF_SPACE.contains(error.getErrorCode()));
    }

    @Override
    public boolean isConnectionLost(SQLException error) {
        return CONNECTION_ERRORS.contains(error.getErrorCode())
                || isFatal(error)
                || (String.valueOf(error.getSQLState()).startsWith("08") && !isCertificate(error))
                || driverSays(error, "the connection is (closed|broken)|acquisition timeout");
    }

    /** Says whether a login reached a server that cannot take it yet. A host that refuses or stays silent is more likely a wrong one. */
    boolean isOutage(SQLException error) {
        boolean reachedNoServer = driverSays(error, "timed out")
                || (driverSays(error, "connection to the host") && !driverSays(error, "pre-?login"));
        return code(error) == ErrorCode.CONNECTION_FAILED && !reachedNoServer;
    }

    /** Babelfish has no number for it, and gives PostgreSQL's words. */
    private static boolean isLockTimeout(SQLException error) {
        return error.getErrorCode() == LOCK_TIMEOUT
                || "canceling statement due to lock timeout".equals(error.getMessage());
    }

    private static boolean isFatal(SQLException error) {
        return error instanceof SQLServerException server
                && server.getSQLServerError() != null
                && server.getSQLServerError().getErrorSeverity() >= FATAL_SEVERITY;
    }

    private static boolean isCertificate(SQLException error) {
        return driverSays(error, "pkix|certificate|trustanchors|support ssl");
    }

    /** Matches only the driver's own messages. The server's quote the user's names and values, which may say anything. */
    private static boolean driverSays(SQLException error, String words) {
        return error.getErrorCode() == 0 && says(error, words);
    }

    private static boolean says(SQLException error, String words) {
        return fold(String.valueOf(error.getMessage())).matches("(?s).*(" + words + ").*");
    }

    /** Gives a sentence to append to the error's own, or nothing. */
    private static String remedy(ErrorCode code, SQLException error) {
        return switch (code) {
            case CERTIFICATE_UNTRUSTED ->
                driverSays(error, "support ssl")
                        ? " Give the server a certificate; for a test server, add encrypt=false to the URL."
                        : " Add the server's certificate to a trust store and name it with trustStore= in the URL; for a test server, add trustServerCertificate=true.";
            case LOGIN_FAILED ->
                error.getErrorCode() == 18456
                        ? " Check the user and the password."
                        : " Check databaseName= in the URL: the database must exist, and the login needs a user in it.";
            case DISK_FULL ->
                " The server's disk is full, or a database or its log may not grow. Make room, and try again.";
            case CONNECTION_FAILED ->
                driverSays(error, "connection to the host") ? " Check the host and port in the URL." : "";
            case PERMISSION_DENIED -> " Grant the login what docs/sql-server.md lists.";
            case TOO_LARGE ->
                " A row has 8,060 bytes, and each long text takes 24 of them. Declare the columns that hold numbers or dates, load fewer columns, or split the table in two.";
            default -> "";
        };
    }

    /** Puts an explanation before the server's words, unless the error is one to try again after. */
    static Failure explained(SqlFailure failure, Message explanation) {
        return failure.isTransient()
                ? failure
                : new Failure(failure.error().map(words -> Message.of("{} {}", explanation, words)), failure);
    }
}
