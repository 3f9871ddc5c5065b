package io.smelter.app.init;

import static io.smelter.sql.Names.fold;

import io.smelter.project.Secrets;
import java.util.Optional;

/** A JDBC URL from the command line, which may hold secrets. */
public record JdbcUrl(String text) {

    public static boolean isJdbcUrl(String text) {
        return fold(text).startsWith("jdbc:");
    }

    public boolean hasPassword() {
        return !Secrets.withoutPassword(text).equals(text);
    }

    /** Gives the URL without its password, or nothing if it may hold another secret. */
    public Optional<String> ifSafeToShow() {
        return Secrets.ifSafeToShow(text);
    }

    @Override
    public String toString() {
        return ifSafeToShow().orElse("a JDBC URL");
    }
}
