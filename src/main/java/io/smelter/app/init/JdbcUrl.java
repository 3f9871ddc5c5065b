package io.smelter.app.init;

import static io.smelter.sql.Names.fold;

import java.util.Optional;
import java.util.regex.Pattern;

/** A JDBC URL as it was typed, and what of it may be written down. */
public record JdbcUrl(String text) {

    private static final Pattern PASSWORD_PROPERTY =
            Pattern.compile("(?i);\\s*password\\s*=\\s*(\\{(?:[^}]|}})*+}\\s*|[^;]*)");
    private static final Pattern PASSWORD_PARAMETER = Pattern.compile("(?i)(?<=[?&])password=[^&]*&?");

    /** Drivers have many more ways to take a secret, so the mere look of one counts. */
    private static final Pattern SECRET =
            Pattern.compile("(?i)@|(pass|pw|secret|token|key|credential|auth|sig)\\w*\\s*=");

    public static boolean isOne(String text) {
        return fold(text).startsWith("jdbc:");
    }

    public boolean hasPassword() {
        return !withoutPassword().equals(text);
    }

    private String withoutPassword() {
        // Where settings follow a ?, a semicolon may be part of one.
        return text.matches("(?s)[^;]*\\?.*")
                ? PASSWORD_PARAMETER.matcher(text).replaceAll("").replaceFirst("[?&]$", "")
                : PASSWORD_PROPERTY.matcher(text).replaceAll("");
    }

    /** Without its password; empty if it may hold another secret. */
    public Optional<String> harmless() {
        // A password with an unescaped separator in it would leave its tail behind.
        boolean hasTail = text.matches("(?is).*password\\s*=[^{;&]*[;&][^=;&]+([;&].*)?");
        return Optional.of(withoutPassword())
                .filter(url -> !hasTail && !SECRET.matcher(url).find());
    }

    @Override
    public String toString() {
        return harmless().orElse("a JDBC URL");
    }
}
