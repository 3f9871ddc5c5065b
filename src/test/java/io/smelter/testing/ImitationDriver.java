package io.smelter.testing;

import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import java.util.logging.Logger;

/** Passes for SQL Server, and sends its queries to the objects of {@code sqlserver-imitation.sql} in PostgreSQL. */
public final class ImitationDriver implements Driver {
    static final String PREFIX = "jdbc:imitation:sqlserver:";

    /** Only what PostgreSQL cannot parse. */
    private static final Map<String, String> RESPELLINGS = Map.of(
            "changetable\\(changes (.+?), \\?\\)", "sys.changetable(null::$1, ?)",
            "^exec (\\S+) \\?$", "select * from $1(?)",
            "datediff\\(minute,", "datediff_minutes(");

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(PREFIX);
    }

    @Override
    public Connection connect(String url, Properties properties) throws SQLException {
        return imitating(
                Connection.class,
                DriverManager.getConnection("jdbc:postgresql:" + url.substring(PREFIX.length()), properties));
    }

    @Override
    public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
        return new DriverPropertyInfo[0];
    }

    @Override
    public int getMajorVersion() {
        return 1;
    }

    @Override
    public int getMinorVersion() {
        return 0;
    }

    @Override
    public boolean jdbcCompliant() {
        return false;
    }

    @Override
    public Logger getParentLogger() {
        return Logger.getGlobal();
    }

    private static <T> T imitating(Class<T> type, Object real) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        return call(real, method, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }

    private static Object call(Object real, Method method, Object[] arguments)
            throws ReflectiveOperationException, SQLException {
        switch (method.getName()) {
            case "prepareStatement" -> {
                RESPELLINGS.forEach((from, to) -> arguments[0] = ((String) arguments[0]).replaceAll(from, to));
                return imitating(PreparedStatement.class, method.invoke(real, arguments));
            }
            case "setTransactionIsolation" -> {
                return arguments[0].equals(SQLServerConnection.TRANSACTION_SNAPSHOT)
                        ? method.invoke(real, Connection.TRANSACTION_REPEATABLE_READ)
                        : method.invoke(real, arguments);
            }
            case "getColumnTypeName" -> {
                // To SQL Server, a timestamp is a rowversion.
                return ((ResultSetMetaData) real)
                                .getColumnLabel((int) arguments[0])
                                .equals("rv")
                        ? "timestamp"
                        : ((String) method.invoke(real, arguments)).replaceAll("^timestamp$", "datetime2");
            }
            default -> {
                Class<?> type = method.getReturnType();
                Object result = method.invoke(real, arguments);
                return type == ResultSet.class || type == ResultSetMetaData.class ? imitating(type, result) : result;
            }
        }
    }
}
