package io.smelter.app.init;

import static io.smelter.sql.Names.fold;

import io.smelter.project.Secrets;
import java.util.Optional;

/** A JDBC URL as it was typed, and what of it may be written down. */
public record JdbcUrl(String text) {

    public static boolean isOne(String text) {
        return fold(text).startsWith("jdbc:");
    }

    public boolean hasPassword() {
        return !Secrets.withoutPassword(text).equals(text);
    }

    /** Without its password; empty if it may hold another secret. */
    public Optional<String> harmless() {
        return Secrets.ifSafeToShow(text);
    }

    @Override
    public String toString() {
        return harmless().orElse("a JDBC URL");
    }
}
