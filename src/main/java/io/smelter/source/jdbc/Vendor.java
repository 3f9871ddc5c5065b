package io.smelter.source.jdbc;

import static io.smelter.sql.Names.fold;

import io.smelter.project.Settings;
import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.Token;
import io.smelter.warehouse.Column;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.engine.Engines;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** The databases whose drivers need more than JDBC says. */
enum Vendor {
    SQLSERVER,
    POSTGRESQL,
    DUCKDB,
    /** MySQL or MariaDB, through the driver of either. */
    MYSQL,
    SQLITE,
    OTHER;

    private static final int FETCH_SIZE = 10_000;

    /**
     * The settings of the two MySQL drivers, each of which ignores those of the other. A server may not ask for a local
     * file, no value is deserialised, a tinyint(1) and a year stay numbers, and text arrives as UTF-8. Both drivers
     * misread some values of statements that the server has prepared.
     */
    private static final String MYSQL_SETTINGS = String.join(
            "&",
            "allowLocalInfile=false",
            "allowLoadLocalInfile=false",
            "allowUrlInLocalInfile=false",
            "autoDeserialize=false",
            "tinyInt1isBit=false",
            "yearIsDateType=false",
            "characterSetResults=UTF-8",
            "useServerPrepStmts=false",
            "useCursorFetch=false",
            "tcpKeepAlive=true");

    static Vendor of(Settings.Connection connection) {
        if (connection.engine() == Engine.SQLSERVER) {
            return SQLSERVER;
        }
        return switch (scheme(connection)) {
            case "postgresql" -> POSTGRESQL;
            case "duckdb" -> DUCKDB;
            case "mysql", "mariadb" -> MYSQL;
            case "sqlite" -> SQLITE;
            default -> OTHER;
        };
    }

    static String scheme(Settings.Connection connection) {
        return fold(connection.url()).split("\\W", -1)[1];
    }

    /** Gives the driver settings by which rows stream, a mistyped path makes no file, and a lost server is noticed. */
    Map<String, String> properties() {
        return switch (this) {
            case POSTGRESQL -> Map.of("tcpKeepAlive", "true", "defaultRowFetchSize", String.valueOf(FETCH_SIZE));
            case DUCKDB ->
                Map.of(
                        "duckdb.read_only",
                        "true",
                        "jdbc_stream_results",
                        "true",
                        "autoinstall_known_extensions",
                        "false");
            case SQLITE -> Map.of("open_mode", "1");
            // A vector then arrives as JSON text.
            case SQLSERVER -> Map.of("vectorTypeSupport", "off");
            case MYSQL, OTHER -> Map.of();
        };
    }

    /** Adds the settings that must win over the user's. The last in a URL does, whereas a property may not. */
    String url(String given) {
        return this == MYSQL ? given + (given.contains("?") ? "&" : "?") + MYSQL_SETTINGS : given;
    }

    /** Gives the statement that prepares a new session. PostgreSQL's driver takes the JVM's zone, which is UTC. */
    Optional<String> sessionSetup(Duration longestSilence) {
        return switch (this) {
            case DUCKDB -> Optional.of("set TimeZone = 'UTC'");
            // The server must wait while the warehouse is slow, and must not end a result early without an error.
            case MYSQL ->
                Optional.of("set time_zone = '+00:00', sql_select_limit = 18446744073709551615, net_write_timeout = "
                        + longestSilence.toSeconds());
            default -> Optional.empty();
        };
    }

    /** Makes the statement's rows stream, where the connection's settings do not. */
    void stream(Statement statement) throws SQLException {
        if (this == MYSQL) {
            // Connector/J streams only for this value, which MariaDB's driver refuses. The latter holds that many rows.
            boolean isConnectorJ =
                    statement.getConnection().getMetaData().getDriverName().startsWith("MySQL");
            statement.setFetchSize(isConnectorJ ? Integer.MIN_VALUE : 1);
        } else if (this == OTHER) {
            statement.setFetchSize(FETCH_SIZE);
        }
    }

    /** The text with PostgreSQL's ? operators spelt so that its driver does not take them for params. */
    SqlText withOperatorsEscaped(SqlText sql) {
        if (this != POSTGRESQL) {
            return sql;
        }
        StringBuilder text = new StringBuilder(sql.text());
        sql.tokens().stream()
                .filter(token -> token.is("?"))
                .sorted(Comparator.comparing(Token::start).reversed())
                .forEach(token -> text.insert(token.start(), '?'));
        return new SqlText(text.toString(), sql.engine());
    }

    /** Gives the reader of this database's values. */
    SourceTypes types() {
        return switch (this) {
            case DUCKDB -> new DuckDbTypes();
            case MYSQL -> new MySqlTypes();
            case SQLITE -> new SqliteTypes();
            case SQLSERVER, POSTGRESQL, OTHER -> new SourceTypes();
        };
    }

    /** Gives a condition, which an index can serve, that a date is outside the years 1 to 9999, if this database has such. */
    Optional<String> isOutOfRange(Column column, String quoted) {
        String condition =
                switch (this) {
                    case POSTGRESQL, DUCKDB ->
                        column.nativeType().equals("timestamp_ns")
                                ? "%1$s = '-infinity' or %1$s = 'infinity'"
                                : "%1$s < '0001-01-01' or %1$s >= '10000-01-01'";
                    case MYSQL -> "%1$s < '0001-01-01'";
                    case SQLSERVER, SQLITE, OTHER -> null;
                };
        return Optional.ofNullable(condition)
                .filter(known -> column.type().hasDate())
                .map(known -> known.formatted(quoted));
    }

    /** Gives the name by which a cast asks for a whole number of 64 bits. */
    String bigint() {
        return this == MYSQL ? "signed" : "bigint";
    }

    /** What {@link Dialect#asWholeNumber} gives, if this database's SQL is known. */
    Optional<String> asWholeNumber(String value, SqlType type) {
        if (!type.isInteger() && !type.hasDate()) {
            return Optional.empty();
        }
        return switch (this) {
            case SQLSERVER -> Optional.of(Engines.dialect(Engine.SQLSERVER).asWholeNumber(value, type));
            case DUCKDB -> Optional.of(Engines.dialect(Engine.DUCKDB).asWholeNumber(value, type));
            // An infinite time has no number. Like any other difference, that only leads to a survey.
            case POSTGRESQL ->
                Optional.of(
                        type.isInteger()
                                ? value
                                : "case when isfinite(%1$s) then date_part('epoch', %1$s) * 1000000 end"
                                        .formatted(value));
            case MYSQL ->
                Optional.of(type.isInteger() ? value : "timestampdiff(microsecond, '1970-01-01', " + value + ")");
            case SQLITE, OTHER -> Optional.empty();
        };
    }
}
