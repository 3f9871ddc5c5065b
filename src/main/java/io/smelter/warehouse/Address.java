package io.smelter.warehouse;

import static io.smelter.sql.Names.fold;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.Secrets;
import io.smelter.sql.Engine;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where a warehouse is. Its {@code toString} is safe to show. */
public sealed interface Address {
    String EXAMPLE_URL = "jdbc:sqlserver://host:1433;databaseName=dw";
    String EXAMPLE_POSTGRES_URL = "jdbc:postgresql://host:5432/dw";

    /**
     * Reads {@code --warehouse}.
     *
     * @throws Failure if it is neither a file nor a server's URL
     */
    static Address parse(String location, @Nullable String user, @Nullable String password) {
        if (fold(location).startsWith("jdbc:sqlserver:")) {
            SqlServer server = new SqlServer(location, user, password);
            // The driver would quote what it takes for a host or port, even if a password is in it.
            if (!location.matches("(?si)jdbc:sqlserver://[^;:@?/=]*(:\\d+)?\\s*(;.*)?")) {
                throw new Failure(
                        ErrorCode.INVALID_SETTING,
                        "A SQL Server URL has its settings after semicolons, as in " + EXAMPLE_URL + ";user=etl.");
            }
            // The login's default is usually master, and three-part names could not be matched to the project's tables.
            if (server.database() == null) {
                throw new Failure(
                        ErrorCode.INVALID_SETTING,
                        "Name the warehouse's database in the URL, as in " + EXAMPLE_URL + ".");
            }
            return server;
        }
        if (location.startsWith("jdbc:postgresql:")) {
            // The driver would quote a URL that it cannot read, even if a password is in it.
            if (!Postgres.URL.matcher(location).matches()) {
                throw new Failure(
                        ErrorCode.INVALID_SETTING,
                        "A PostgreSQL URL names the host and the database, and has its settings after a question mark, as in "
                                + EXAMPLE_POSTGRES_URL + "?user=etl.");
            }
            return new Postgres(location, user, password);
        }
        String file = location.replaceFirst("^jdbc:duckdb:", "");
        if (file.isBlank() || file.matches("(?s)(jdbc:|\\w{2,}://).*|.*;.*")) {
            throw new Failure(
                    ErrorCode.INVALID_SETTING,
                    "The warehouse is a DuckDB file, or a URL like " + EXAMPLE_URL + " or " + EXAMPLE_POSTGRES_URL
                            + ".");
        }
        return new DuckDb(Path.of(file).toAbsolutePath().normalize());
    }

    Engine engine();

    /** The database's name, if the address has it. */
    @Nullable
    String database();

    record DuckDb(Path file) implements Address {
        @Override
        public Engine engine() {
            return Engine.DUCKDB;
        }

        @Override
        public String database() {
            return file.getFileName().toString().replaceFirst("\\..*", "");
        }

        @Override
        public String toString() {
            return file.toString();
        }
    }

    /** A server, with the login that is given beside its URL. */
    sealed interface Server extends Address {
        String url();

        @Nullable
        String user();

        @Nullable
        String password();
    }

    record Postgres(
            String url, @Nullable String user, @Nullable String password) implements Server {
        private static final Pattern URL = Pattern.compile(
                "(?s)jdbc:postgresql://(?:(?:[\\w.-]+|\\[[\\w:.%]+])(?::\\d{1,5})?,?)++/((?:[^/?;@%]|%\\p{XDigit}{2})++)(\\?.*)?");

        @Override
        public Engine engine() {
            return Engine.POSTGRES;
        }

        @Override
        public String database() {
            return URLDecoder.decode(URL.matcher(url).replaceFirst("$1"), StandardCharsets.UTF_8);
        }

        @Override
        public String toString() {
            return Secrets.withoutSettings(url);
        }
    }

    record SqlServer(
            String url, @Nullable String user, @Nullable String password) implements Server {
        private static final Pattern DATABASE = Pattern.compile("(?i);\\s*database(?:name)?\\s*=\\s*\\{?([^;}]+)");

        @Override
        public Engine engine() {
            return Engine.SQLSERVER;
        }

        @Override
        public @Nullable String database() {
            Matcher name = DATABASE.matcher(url);
            return name.find() ? name.group(1).strip() : null;
        }

        @Override
        public String toString() {
            return Secrets.withoutSettings(url) + (database() == null ? "" : ";databaseName=" + database());
        }
    }
}
