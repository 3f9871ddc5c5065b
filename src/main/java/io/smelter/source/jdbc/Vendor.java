package io.smelter.source.jdbc;

import static io.smelter.sql.Names.fold;

import io.smelter.project.Settings;
import io.smelter.sql.Engine;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.Token;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.engine.Engines;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;

/** The databases whose drivers need more than JDBC says. */
enum Vendor {
    SQLSERVER,
    POSTGRESQL,
    DUCKDB,
    SQLITE,
    OTHER;

    static final int FETCH_SIZE = 10_000;

    static Vendor of(Settings.Connection connection) {
        if (connection.engine() == Engine.SQLSERVER) {
            return SQLSERVER;
        }
        return switch (scheme(connection)) {
            case "postgresql" -> POSTGRESQL;
            case "duckdb" -> DUCKDB;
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
            case SQLSERVER, OTHER -> Map.of();
        };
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

    /** Any column of SQLite may hold any value, and its driver would read a word as 0, and cut or round a number. */
    boolean isLooselyTyped() {
        return this == SQLITE;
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
            case SQLITE, OTHER -> Optional.empty();
        };
    }
}
