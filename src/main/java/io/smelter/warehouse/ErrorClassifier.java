package io.smelter.warehouse;

import io.smelter.error.ErrorCode;
import java.sql.SQLException;

/** Turns a driver's exception into a failure with a code, the line of the statement, and whether to try again. */
public interface ErrorClassifier {
    SqlFailure classify(SQLException error);
    /** Says whether a failure is about a table that does not exist. */
    default boolean isMissingTable(SqlFailure failure) {
        return failure.getMessage().contains("does not exist");
    }

    /** Says whether the connection that met the error is of no further use. */
    default boolean isConnectionLost(SQLException error) {
        return classify(error).code() == ErrorCode.CONNECTION_FAILED;
    }
}
