package io.smelter.cli;

import com.azure.core.http.HttpClient;
import com.microsoft.sqlserver.jdbc.SQLServerConnection;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.logging.Logger;
import javax.net.SocketFactory;

/** Goes into the drivers folder, and reports through its errors what it can see there. It opens no connection. */
public final class ProbeDriver implements Driver {

    /** Lets a built-in driver show that it has found a class of the drivers folder. */
    public static final class Sockets extends SocketFactory {
        @Override
        public Socket createSocket() throws IOException {
            throw new IOException("The probe was asked for a socket");
        }

        @Override
        public Socket createSocket(String host, int port) throws IOException {
            return createSocket();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress local, int localPort) throws IOException {
            return createSocket();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) throws IOException {
            return createSocket();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) throws IOException {
            return createSocket();
        }
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith("jdbc:probe:");
    }

    /** Asks SQL Server's driver the question that it asks itself before an Entra ID login. No token is requested. */
    @Override
    public Connection connect(String url, Properties properties) throws SQLException {
        try {
            var constructor = SQLServerConnection.class.getDeclaredConstructor(String.class);
            Method hasMsal = SQLServerConnection.class.getDeclaredMethod("msalContextExists");
            constructor.setAccessible(true);
            hasMsal.setAccessible(true);
            ClassLoader ofDriver = SQLServerConnection.class.getClassLoader();
            for (String user : List.of("SQLServerMSAL4JUtils", "SQLServerSecurityUtility")) {
                Class.forName("com.microsoft.sqlserver.jdbc." + user, true, ofDriver);
            }
            throw new SQLException("MSAL4J " + hasMsal.invoke(constructor.newInstance("probe")) + ", "
                    + HttpClient.createDefault().getClass().getSimpleName());
        } catch (ReflectiveOperationException e) {
            throw new SQLException(e);
        }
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
}
