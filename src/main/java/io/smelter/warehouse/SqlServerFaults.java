package io.smelter.warehouse;

import static io.smelter.sql.Names.fold;

import java.sql.SQLException;
import java.util.Set;

/** What SQL Server's and its driver's errors mean for whoever has to act on them. */
final class SqlServerFaults {
    private static final int DEADLOCK = 1205;
    /** Failover, throttling and dropped connections: the driver's own list. */
    private static final Set<Integer> CONNECTION_ERRORS = Set.of(
            64, 233, 4221, 10053, 10054, 10928, 10929, 40020, 40143, 40166, 40197, 40501, 40540, 40613, 42108, 42109,
            49918, 49919, 49920);

    private SqlServerFaults() {}

    static boolean isTransient(SQLException error) {
        return error.getErrorCode() == DEADLOCK || isConnectionLost(error);
    }

    static boolean isConnectionLost(SQLException error) {
        String message = fold(String.valueOf(error.getMessage()));
        return CONNECTION_ERRORS.contains(error.getErrorCode())
                || (String.valueOf(error.getSQLState()).startsWith("08") && !isCertificate(message))
                || message.matches("(?s).*(the connection is (closed|broken)|acquisition timeout).*");
    }

    private static boolean isCertificate(String message) {
        return message.matches("(?s).*(pkix|certificate|trustanchors|requires an encrypted|does not support ssl).*");
    }

    /** A sentence to append to the error's own, or nothing. */
    static String remedy(SQLException error) {
        String message = fold(String.valueOf(error.getMessage()));
        int code = error.getErrorCode();
        if (isCertificate(message)) {
            return " Add the server's certificate to a trust store and name it with trustStore= in the URL; for a test"
                    + " server, add trustServerCertificate=true.";
        } else if (code == 4060 || code == 911 || message.matches("(?s).*database \"[^\"]*\" does not exist.*")) {
            return " Check databaseName= in the URL: the database must exist, and the login needs a user in it.";
        } else if (code == 18456 || message.contains("login failed")) {
            return " Check the user and the password.";
        } else if (message.contains("tcp/ip connection to the host")) {
            return " Check the host and port in the URL.";
        } else if (Set.of(229, 230, 262, 297, 300, 916, 2760, 15247).contains(code)
                || message.matches("(?s).*permission (was )?denied.*")) {
            return " Grant the login what the manual's SQL Server page lists.";
        }
        return "";
    }
}
