package io.smelter.warehouse.sqlserver;

import static io.smelter.sql.Names.fold;

import com.microsoft.sqlserver.jdbc.SQLServerException;
import java.sql.SQLException;
import java.util.Set;

/** What SQL Server's and its driver's errors mean for whoever has to act on them. */
final class SqlServerFaults {
    private static final int DEADLOCK = 1205;
    /** The server ends the session after an error of this severity. */
    private static final int FATAL_SEVERITY = 20;
    /** Failover, throttling and dropped connections: the driver's own list, and a server that is shutting down. */
    private static final Set<Integer> CONNECTION_ERRORS = Set.of(
            64, 233, 4060, 4221, 6005, 10053, 10054, 10928, 10929, 40020, 40143, 40166, 40197, 40501, 40540, 40613,
            42108, 42109, 49918, 49919, 49920);

    /** A data file, the log, tempdb, or Azure's quota for a database or a pool. */
    private static final Set<Integer> OUT_OF_SPACE = Set.of(1101, 1105, 1132, 3958, 5149, 9002, 40544, 40551, 40552);

    private SqlServerFaults() {}

    /** Azure ends the session of a database that is full, and the same load would only fill it again. */
    static boolean isTransient(SQLException error) {
        return error.getErrorCode() == DEADLOCK
                || (isConnectionLost(error) && !OUT_OF_SPACE.contains(error.getErrorCode()));
    }

    static boolean isConnectionLost(SQLException error) {
        return CONNECTION_ERRORS.contains(error.getErrorCode())
                || isFatal(error)
                || (String.valueOf(error.getSQLState()).startsWith("08") && !isCertificate(error))
                || driverSays(error, "the connection is (closed|broken)|acquisition timeout");
    }

    private static boolean isFatal(SQLException error) {
        return error instanceof SQLServerException server
                && server.getSQLServerError() != null
                && server.getSQLServerError().getErrorSeverity() >= FATAL_SEVERITY;
    }

    private static boolean isCertificate(SQLException error) {
        return driverSays(error, "pkix|certificate|trustanchors|support ssl");
    }

    /** The server's messages are left out: they quote the user's names and values, which may say anything. */
    private static boolean driverSays(SQLException error, String words) {
        return error.getErrorCode() == 0 && says(error, words);
    }

    private static boolean says(SQLException error, String words) {
        return fold(String.valueOf(error.getMessage())).matches("(?s).*(" + words + ").*");
    }

    /** A sentence to append to the error's own, or nothing. */
    static String remedy(SQLException error) {
        int code = error.getErrorCode();
        if (driverSays(error, "support ssl")) {
            return " Give the server a certificate; for a test server, add encrypt=false to the URL.";
        } else if (isCertificate(error)) {
            return " Add the server's certificate to a trust store and name it with trustStore= in the URL; for a test"
                    + " server, add trustServerCertificate=true.";
        } else if (code == 4060 || code == 911) {
            return " Check databaseName= in the URL: the database must exist, and the login needs a user in it.";
        } else if (OUT_OF_SPACE.contains(code)) {
            return " The server's disk is full, or a database or its log may not grow. Make room, and try again.";
        } else if (code == 18456) {
            return " Check the user and the password.";
        } else if (driverSays(error, "connection to the host")) {
            return " Check the host and port in the URL.";
        } else if (Set.of(229, 230, 262, 297, 300, 916, 2760, 15247).contains(code)
                || says(error, "permission (was )?denied|do not have permission")) {
            return " Grant the login what docs/sql-server.md lists.";
        }
        return "";
    }
}
