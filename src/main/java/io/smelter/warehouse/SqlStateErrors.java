package io.smelter.warehouse;

import io.smelter.error.ErrorCode;
import java.io.IOException;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** Classifies errors by the SQLSTATE codes of the standard, and those that PostgreSQL adds. */
public final class SqlStateErrors implements ErrorClassifier {
    /** A lost connection, a deadlock, and a server that is shutting down or has no free connection. */
    private static final Pattern TRANSIENT = Pattern.compile("08(?!004).*|40.*|57P0.*|53300");

    @Override
    public SqlFailure classify(SQLException error) {
        String cause = error.getCause() instanceof IOException io && io.getMessage() != null
                ? " (" + io.getMessage() + ")"
                : "";
        return new SqlFailure(
                SqlFailure.quoting(code(error), oneLine(error.getMessage() + cause)), 0, isTransient(error), error);
    }

    public static String oneLine(String words) {
        return words.strip().replaceAll("\\s*\\n\\s*", " ");
    }

    private static boolean isTransient(SQLException error) {
        return TRANSIENT.matcher(String.valueOf(error.getSQLState())).matches();
    }

    public static ErrorCode code(SQLException error) {
        String state = String.valueOf(error.getSQLState());
        return switch (state) {
            case "42501" -> ErrorCode.PERMISSION_DENIED;
            case "42601", "42000" -> ErrorCode.SQL_SYNTAX;
            case "53100" -> ErrorCode.DISK_FULL;
            case "53200" -> ErrorCode.OUT_OF_MEMORY;
            case "53300", "57P01", "57P02", "57P03" -> ErrorCode.CONNECTION_FAILED;
            default ->
                switch (state.length() < 2 ? "" : state.substring(0, 2)) {
                    case "08" -> ErrorCode.CONNECTION_FAILED;
                    case "22" -> ErrorCode.INVALID_VALUE;
                    case "23" -> ErrorCode.CONSTRAINT_VIOLATED;
                    case "28" -> ErrorCode.LOGIN_FAILED;
                    case "3D", "3F", "42" -> ErrorCode.UNKNOWN_OBJECT;
                    case "40" -> ErrorCode.DEADLOCK;
                    default -> ErrorCode.SQL_ERROR;
                };
        };
    }
}
